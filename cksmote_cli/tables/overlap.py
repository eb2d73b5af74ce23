"""Refuse an output that would overwrite an input or another output, under any of their names."""

import os
import stat
import sys

from cksmote_cli.errors import UsageError
from cksmote_cli.tables.location import STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_STREAM, Location


def check_apart(target: Location, inputs: list[Location], other_targets: list[Location]) -> None:
    """Raise `UsageError` unless `target` is a place of its own."""
    for source in inputs:
        if _lies_in(source, target):
            raise UsageError(f"{target.name} holds the input. Name another output.")
        if _is_same_file(target, source):
            raise UsageError(
                f"{target.name} is the input, which is never overwritten. Name another output."
            )
        if _lies_in(target, source):
            raise UsageError(
                f"{target.name} is inside the input, so the next run would read it. "
                "Name another output."
            )
    if target.is_local and _real_path(target) == _real_path(Location.parse(".")):
        raise UsageError(f"{target.name} is the current folder. Name a file, or a folder in it.")
    if target.path == os.devnull:
        return
    for other in other_targets:
        if _is_same_file(target, other) or _lies_in(target, other) or _lies_in(other, target):
            raise UsageError(f"Two outputs go to {other.name}. Give each its own place.")


def _is_same_file(first: Location, second: Location) -> bool:
    if first == second:
        return True
    if not (first.is_local and second.is_local):
        return first.is_local == second.is_local and first.path == second.path
    first_status, second_status = _status(first), _status(second)
    if first_status is None or second_status is None:
        return first.path != STANDARD_STREAM and _real_path(first) == _real_path(second)
    # What is written to a terminal or a socket does not replace what is read from it.
    is_two_way = stat.S_ISCHR(first_status.st_mode) or stat.S_ISSOCK(first_status.st_mode)
    return os.path.samestat(first_status, second_status) and not is_two_way


def _status(location: Location) -> os.stat_result | None:
    """Return the status, or None if there is no inode number to know the file by."""
    try:
        if location == STANDARD_INPUT:
            status = os.fstat(sys.stdin.fileno())
        elif location == STANDARD_OUTPUT:
            status = os.fstat(sys.stdout.fileno())
        else:
            status = os.stat(location.path)
    except (OSError, ValueError):  # it does not exist yet, or is a closed stream
        return None
    # Windows gives every pipe the number 0, as some network file systems do every file.
    return status if status.st_ino else None


def _real_path(location: Location) -> str:
    return location.resolved().path.replace(os.sep, "/")


def _lies_in(inner: Location, folder: Location) -> bool:
    if STANDARD_STREAM in (inner.path, folder.path):
        return False
    return _real_path(inner).startswith(_real_path(folder).rstrip("/") + "/")
