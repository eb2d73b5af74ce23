"""The files of an output folder, and how to tell them from the user's own."""

import os
import re

from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.location import Location

SUCCESS = "_SUCCESS"
PART_NAME = re.compile(
    r"part-(?:[0-9]{5}|[1-9][0-9]{5,})-cksmote(?P<extension>\.parquet|\.csv(\.gz|\.bz2|\.zst)?)"
)


def part_name(number: int, extension: str) -> str:
    return f"part-{number:05d}-cksmote{extension}"


def files_to_replace(folder: Location) -> list[str]:
    """Return the names in `folder`, or fail if it holds anything that one run would not leave."""
    sizes = _file_sizes(folder)
    ours = _names_of_one_run(sizes)
    if foreign := sorted(sizes.keys() - ours):
        raise DataError(
            f"{folder.name} holds {quoted(foreign[0])}, which cksmote did not write, "
            "so it is not replaced. Name a new or empty folder."
        )
    return sorted(ours)


def _file_sizes(folder: Location) -> dict[str, int | None]:
    """Return the size of each entry, or None for a subfolder, a link or a device."""
    if folder.uri is not None:
        return {info.base_name: info.size for info in folder.store_entries()}
    with os.scandir(folder.path) as entries:
        return {
            entry.name: entry.stat().st_size if entry.is_file(follow_symlinks=False) else None
            for entry in entries
        }


def _names_of_one_run(sizes: dict[str, int | None]) -> set[str]:
    """A run leaves an empty `_SUCCESS`, and parts with one extension that count up from 0."""
    matches = [PART_NAME.fullmatch(name) for name in sorted(sizes) if sizes[name] is not None]
    parts = [match for match in matches if match]
    extension = parts[0]["extension"] if parts else ""
    names = {part[0] for part in parts if part["extension"] == extension}
    if sizes.get(SUCCESS) != 0:
        return names  # a run that was killed while it changed a store leaves gaps
    in_sequence = {SUCCESS}
    for number in range(len(names)):
        if part_name(number, extension) not in names:
            break
        in_sequence.add(part_name(number, extension))
    return in_sequence
