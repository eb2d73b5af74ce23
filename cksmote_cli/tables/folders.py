"""Decide which files of an input folder are parts of the table."""

import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from cksmote_cli.errors import DataError
from cksmote_cli.tables.compression import COMPRESSIONS
from cksmote_cli.tables.input_file import Partition
from cksmote_cli.tables.lakes import LOG_FOLDERS, refuse_lake
from cksmote_cli.tables.local_walk import is_hidden, walk_local_folder
from cksmote_cli.tables.location import Location, StoreLocation
from cksmote_cli.tables.output_folder import PART_NAME, SUCCESS
from cksmote_cli.tables.registry import FORMATS

# Hadoop gives a file this ending until it has been copied whole.
STILL_COPYING = "._COPYING_"
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# A skipped file is worth a warning if its name has one of these endings, or is like Spark's.
_DATA_EXTENSIONS = [
    *(extension for each in FORMATS for extension in each.extensions),
    *(extension for each in COMPRESSIONS for extension in each.extensions),
    *(".psv", ".tab", ".data", ".zip"),
]
_DATA_NAME = re.compile(
    rf"({'|'.join(map(re.escape, _DATA_EXTENSIONS))})(\.|$)|^[._]*part-\d", re.IGNORECASE
)
# Checksums, editors' swap and lock files, and macOS resource forks borrow a data file's name.
_COMPANION_NAME = re.compile(r"\.(crc|md5|sha\d*|sw[op]|lock)$|^\._|^\.#|^\.~lock\.", re.IGNORECASE)
_MAX_NAMES_IN_WARNING = 3

_REASON_HIDDEN = "a name in the path starts with '.' or '_'"
_REASON_COPYING = "still being copied"
_REASON_REPEATED = "linked to data that is read under another name"


@dataclass(frozen=True)
class Folder:
    """The parts, as relative paths in natural order, and warnings about what was skipped."""

    parts: list[str]
    warnings: list[str]


def read_folder(folder: Location) -> Folder:
    """List the parts of `folder`, or fail if it is not a whole, plain table."""
    repeated: list[str] = []
    if isinstance(folder, StoreLocation):
        paths = folder.walk()
    else:
        paths, repeated = walk_local_folder(folder.path)
    _refuse_lakes(folder, paths)
    skipped: dict[str, list[str]] = {
        _REASON_HIDDEN: [],
        _REASON_COPYING: [],
        _REASON_REPEATED: repeated,
    }
    parts = []
    # The inner sort settles ties, such as part-1 and part-01.
    for path in sorted(sorted(paths), key=_natural_order):
        if path.endswith("/"):
            continue
        if is_hidden(path):
            if _looks_like_data(path):
                skipped[_REASON_HIDDEN].append(path)
        elif folder.child(path).resolved().path.endswith(STILL_COPYING):
            skipped[_REASON_COPYING].append(path)
        else:
            parts.append(path)
    if folder.is_local:
        parts, links = _without_links(folder, parts)
        skipped[_REASON_REPEATED] += links
    _refuse_unfinished(folder, parts, set(paths))
    warnings = [_warning(folder, names, reason) for reason, names in skipped.items() if names]
    if not parts:
        raise DataError(" ".join([f"{folder.name} holds no data files.", *warnings]))
    return Folder(parts, warnings)


def partition_of(path: str) -> Partition:
    """Return the `key=value` folders in a relative path."""
    pairs = (step.split("=", 1) for step in path.split("/")[:-1] if "=" in step)
    return tuple(
        (unquote(key), None if value == _HIVE_NULL else unquote(value)) for key, value in pairs
    )


def _natural_order(path: str) -> list[int | str]:
    """Return a sort key that puts part-2 before part-10."""
    return [int(run) if run.isdecimal() else run for run in re.split(r"(\d+)", path)]


def _looks_like_data(path: str) -> bool:
    name = path.rpartition("/")[2]
    if name.startswith(SUCCESS) or _COMPANION_NAME.search(name):
        return False
    return name.endswith(STILL_COPYING) or _DATA_NAME.search(name) is not None


def _without_links(folder: Location, parts: list[str]) -> tuple[list[str], list[str]]:
    """Return the parts with each file under one name, and the other names."""
    root = folder.resolved()

    def is_symbolic(path: str) -> bool:
        return folder.child(path).resolved().path != os.path.normpath(root.child(path).path)

    first_names: dict[Hashable, str] = {}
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
    """Refuse a folder that is a lake table, lies in one, or holds one."""
    refuse_lake(folder)
    for root in folder.resolved().parents():
        refuse_lake(root, inside=folder)
    for path in paths:
        parent, _, name = path.rstrip("/").rpartition("/")
        if parent and name in LOG_FOLDERS and not is_hidden(f"{parent}/"):
            refuse_lake(folder.child(parent))


def _refuse_unfinished(folder: Location, parts: list[str], paths: set[str]) -> None:
    """Refuse parts that a killed run may have left behind."""
    for parent in _folders_with_our_parts(parts):
        if f"{parent}/{SUCCESS}".lstrip("/") not in paths:
            name = folder.child(parent).name if parent else folder.name
            raise DataError(
                f"{name} holds parts that cksmote wrote but no {SUCCESS} file, so some may be "
                f"missing. Write it again, or create an empty {SUCCESS} if you know it is whole."
            )


def _folders_with_our_parts(parts: list[str]) -> Iterator[str]:
    for path in parts:
        parent, _, name = path.rpartition("/")
        if PART_NAME.fullmatch(name):
            yield parent


def _warning(folder: Location, paths: list[str], reason: str) -> str:
    listed = ", ".join(paths[:_MAX_NAMES_IN_WARNING])
    if len(paths) > _MAX_NAMES_IN_WARNING:
        listed += f" and {len(paths) - _MAX_NAMES_IN_WARNING:,} more"
    return f"Skipped in {folder.name} ({reason}): {listed}."
