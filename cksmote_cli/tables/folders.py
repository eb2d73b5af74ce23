"""Decide which files of an input folder are parts of the table."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from cksmote_cli.errors import DataError
from cksmote_cli.tables.lakes import LOG_FOLDERS, refuse_lake
from cksmote_cli.tables.location import Location
from cksmote_cli.tables.output_folder import PART_NAME, SUCCESS

Partition = tuple[tuple[str, str | None], ...]

# Hadoop gives a file this ending until it has been copied whole.
STILL_COPYING = "._COPYING_"
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_DATA_NAME = re.compile(
    r"\.(csv|tsv|psv|tab|txt|dat|data|parquet|parq|pq|gz|gzip|bz2|zst|zstd)(\.|$)|^[._]*part-\d",
    re.IGNORECASE,
)
# Checksums, editors' swap and lock files, and macOS resource forks borrow a data file's name.
_COMPANION_NAME = re.compile(r"\.(crc|md5|sha\d*|sw[op]|lock)$|^\._|^\.#|^\.~lock\.", re.IGNORECASE)
_LISTED_NAMES = 3

_HIDDEN = "a name in the path starts with '.' or '_'"
_COPYING = "still being copied"
_REPEATED = "linked to data that is read under another name"


@dataclass(frozen=True)
class Folder:
    """The parts, as relative paths in natural order, and warnings about what was skipped."""

    parts: list[str]
    warnings: list[str]


def read_folder(folder: Location) -> Folder:
    """List the parts of `folder`, or fail if it is not a whole, plain table."""
    paths, repeated = _walk(folder.path) if folder.uri is None else (folder.walk_store(), [])
    _refuse_lakes(folder, paths)
    skipped: dict[str, list[str]] = {_HIDDEN: [], _COPYING: [], _REPEATED: repeated}
    parts = []
    for path in sorted(sorted(paths), key=_natural_order):
        if path.endswith("/"):
            continue
        if _is_hidden(path):
            if _looks_like_data(path):
                skipped[_HIDDEN].append(path)
        elif folder.child(path).resolved().path.endswith(STILL_COPYING):
            skipped[_COPYING].append(path)
        else:
            parts.append(path)
    if folder.uri is None:
        parts, links = _without_links(folder, parts)
        skipped[_REPEATED] += links
    _refuse_unfinished(folder, parts, set(paths))
    warnings = [_warning(folder, names, reason) for reason, names in skipped.items() if names]
    if not parts:
        raise DataError(" ".join([f"{folder.name} holds no data files.", *warnings]))
    return Folder(parts, warnings)


def partition_of(path: str) -> Partition:
    """Return the `key=value` folders in a relative path."""
    pairs = (step.split("=", 1) for step in path.split("/")[:-1] if "=" in step)
    return tuple((unquote(k), None if v == _HIVE_NULL else unquote(v)) for k, v in pairs)


def _natural_order(path: str) -> list[int | str]:
    """Return a sort key that puts part-2 before part-10."""
    return [int(run) if run.isdecimal() else run for run in re.split(r"(\d+)", path)]


def _is_hidden(path: str) -> bool:
    """Apply Spark's rule, by which a folder such as `_year=2024` is not hidden."""
    *folders, name = path.split("/")
    return name.startswith((".", "_")) or any(
        step.startswith(".") or (step.startswith("_") and "=" not in step) for step in folders
    )


def _looks_like_data(path: str) -> bool:
    name = path.rpartition("/")[2]
    if name.startswith(SUCCESS) or _COMPANION_NAME.search(name):
        return False
    return name.endswith(STILL_COPYING) or _DATA_NAME.search(name) is not None


def _walk(root: str) -> tuple[list[str], list[str]]:
    """Return every path below a local folder, and the linked folders that were not entered.

    A folder's path ends in `/`. Links are followed last, so that a folder is found under its own
    name first. A link to a folder above it is a loop, and would also pull in the neighbours.
    """
    paths: list[str] = []
    repeated: list[str] = []
    entered: set[str] = set()
    pending = [""]
    while pending:
        prefix = pending.pop()
        real = os.path.realpath(os.path.join(root, prefix))
        above = [root, os.path.dirname(os.path.join(root, prefix.rstrip("/")))] if prefix else []
        if real in entered or any(_contains(real, os.path.realpath(each)) for each in above):
            repeated.append(prefix)
            continue
        if not _is_hidden(prefix):
            entered.add(real)
        for entry in _entries(real, is_optional=_is_hidden(prefix)):
            is_folder = os.path.isdir(entry.path)
            path = f"{prefix}{entry.name}/" if is_folder else prefix + entry.name
            paths.append(path)
            if is_folder and not entry.is_symlink():
                pending.append(path)
            elif is_folder and not _is_hidden(path):
                pending.insert(0, path)
    return paths, repeated


def _contains(outer: str, inner: str) -> bool:
    return os.path.join(inner, "").startswith(os.path.join(outer, ""))


def _entries(path: str, *, is_optional: bool) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        if is_optional:
            return []
        raise


def _without_links(folder: Location, parts: list[str]) -> tuple[list[str], list[str]]:
    """Return the parts with each file under one name, and the other names."""
    root = folder.resolved()

    def is_symbolic(path: str) -> bool:
        return folder.child(path).resolved().path != os.path.normpath(root.child(path).path)

    first_names: dict[object, str] = {}
    for path in sorted(parts, key=is_symbolic):
        first = first_names.setdefault(folder.child(path).identity(), path)
        if partition_of(first) != partition_of(path) and is_symbolic(first) == is_symbolic(path):
            raise DataError(
                f"{folder.child(first).name} and {folder.child(path).name} are links to one file, "
                "under different key=value folders. Remove one, or make it a copy."
            )
    kept = set(first_names.values())
    return [path for path in parts if path in kept], [path for path in parts if path not in kept]


def _refuse_lakes(folder: Location, paths: list[str]) -> None:
    refuse_lake(folder)
    for root in folder.resolved().parents():
        refuse_lake(root, inside=folder)
    for path in paths:
        parent, _, name = path.rstrip("/").rpartition("/")
        if parent and name in LOG_FOLDERS and not _is_hidden(f"{parent}/"):
            refuse_lake(folder.child(parent))


def _refuse_unfinished(folder: Location, parts: list[str], paths: set[str]) -> None:
    for parent in _folders_of_ours(parts):
        if f"{parent}/{SUCCESS}".lstrip("/") not in paths:
            name = folder.child(parent).name if parent else folder.name
            raise DataError(
                f"{name} holds parts that cksmote wrote but no {SUCCESS} file, so some may be "
                f"missing. Write it again, or create an empty {SUCCESS} if you know it is whole."
            )


def _folders_of_ours(parts: list[str]) -> Iterator[str]:
    for path in parts:
        parent, _, name = path.rpartition("/")
        if PART_NAME.fullmatch(name):
            yield parent


def _warning(folder: Location, paths: list[str], reason: str) -> str:
    listed = ", ".join(paths[:_LISTED_NAMES])
    if len(paths) > _LISTED_NAMES:
        listed += f" and {len(paths) - _LISTED_NAMES:,} more"
    return f"Skipped in {folder.name} ({reason}): {listed}."
