"""List a local folder and its subfolders, following links but never in a loop."""

import os


def is_hidden(path: str) -> bool:
    """Return whether Spark would skip a path. A folder such as `_year=2024` is not hidden."""
    *folders, name = path.split("/")
    return name.startswith((".", "_")) or any(
        step.startswith(".") or (step.startswith("_") and "=" not in step) for step in folders
    )


def walk_local_folder(root: str) -> tuple[list[str], list[str]]:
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
        if not is_hidden(prefix):
            entered.add(real)
        for entry in _entries(real, is_optional=is_hidden(prefix)):
            is_folder = os.path.isdir(entry.path)
            path = f"{prefix}{entry.name}/" if is_folder else prefix + entry.name
            paths.append(path)
            if is_folder and not entry.is_symlink():
                pending.append(path)
            elif is_folder and not is_hidden(path):
                pending.insert(0, path)
    return paths, repeated


def _contains(outer: str, inner: str) -> bool:
    """Return whether `inner` is the folder `outer`, or lies in it."""
    return os.path.join(inner, "").startswith(os.path.join(outer, ""))


def _entries(path: str, *, is_optional: bool) -> list[os.DirEntry[str]]:
    """Return a folder's entries by name. An optional one that cannot be read has none."""
    try:
        with os.scandir(path) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        if is_optional:
            return []
        raise
