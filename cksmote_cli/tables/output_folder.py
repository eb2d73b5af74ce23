"""The files of an output folder, and how to tell them from the user's own."""

import re

from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.compression import COMPRESSIONS, Compression
from cksmote_cli.tables.format import TableFormat
from cksmote_cli.tables.location import Location
from cksmote_cli.tables.registry import FORMATS

# An empty file that is written last, as Spark does, to show that a folder is whole.
SUCCESS = "_SUCCESS"


def part_extension(table_format: TableFormat, compression: Compression | None) -> str:
    """Return the ending of each part's name, such as `.csv.gz`."""
    return table_format.extensions[0] + (compression.extensions[0] if compression else "")


_PART_EXTENSIONS = [
    re.escape(part_extension(table_format, compression))
    for table_format in FORMATS
    for compression in (None, *COMPRESSIONS)
    if compression is None or not table_format.compresses_itself
]
# Matches exactly the names that `part_name` can give.
PART_NAME = re.compile(
    r"part-(?:[0-9]{5}|[1-9][0-9]{5,})-cksmote" + f"(?P<extension>{'|'.join(_PART_EXTENSIONS)})"
)


def part_name(number: int, extension: str) -> str:
    return f"part-{number:05d}-cksmote{extension}"


def files_to_replace(folder: Location) -> list[str]:
    """Return the names in `folder`, or fail if it holds anything that one run would not leave."""
    sizes = folder.entry_sizes()
    ours = _names_of_one_run(sizes)
    if foreign := sorted(sizes.keys() - ours):
        raise DataError(
            f"{folder.name} holds {quoted(foreign[0])}, which cksmote did not write, "
            "so it is not replaced. Name a new or empty folder."
        )
    return sorted(ours)


def _names_of_one_run(sizes: dict[str, int | None]) -> set[str]:
    """Return the names that one run leaves: an empty `_SUCCESS`, and like parts counted from 0."""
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
