"""Tell a file's format: an input's from its first bytes, and an output's from its name."""

import re
from dataclasses import dataclass, replace

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.compression import COMPRESSIONS
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.format import Suffixes, TableFormat
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.registry import DEFAULT_FORMAT, FORMATS
from cksmote_cli.tables.table import Table

_SIGNATURE_BYTES = 16  # enough for the longest signature
# Formats that users may expect. They are refused by name, unless the registry has them.
_ADVICE_BY_SIGNATURE = {
    b"PK\x03\x04": "an Excel workbook (xlsx) or a zip archive. Save or unpack it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (xls). Save it as CSV",
    b"\xfd7zXZ\x00": "xz-compressed. Pipe it in: xzcat FILE | cksmote ... -",
    b"ARROW1": "an Arrow (Feather) file. Save it as Parquet",
    b"SQLite format 3": "an SQLite database. Export the table as CSV",
    b"%PDF-": "a PDF document, not a table",
}
_UNSUPPORTED_EXTENSION = re.compile(
    r"\.(xlsx?|zip|xz|lz4|7z|tar|jsonl?|ndjson|avro|feather|arrow|orc)"
)
_LAST_TWO_SUFFIXES = re.compile(r"(\.\w+)?(\.\w+)$")


@dataclass(frozen=True)
class RecognisedFile:
    """An input whose size, compression and format are known."""

    file: InputFile
    format: TableFormat


def recognise(file: InputFile) -> RecognisedFile:
    """Tell the format and compression from the first bytes, whatever the extension."""
    with failing_as(f"read {file.name}"), file.location.open_input() as stored:
        start, size = stored.read(_SIGNATURE_BYTES), stored.size()
    compression = next((each for each in COMPRESSIONS if each.signature.match(start)), None)
    file = replace(file, compression=compression, size=size)
    for table_format in FORMATS:
        if table_format.signature and table_format.signature.match(start):
            return RecognisedFile(file, table_format)
    for signature, advice in _ADVICE_BY_SIGNATURE.items():
        if start.startswith(signature):
            raise DataError(f"{file.name} is {advice}.")
    return RecognisedFile(file, DEFAULT_FORMAT)


@dataclass(frozen=True)
class OutputType:
    """What an output's name and `--output-format` ask for. They may leave the format open."""

    requested_format: TableFormat | None
    suffixes: Suffixes

    @classmethod
    def of(cls, name: str, format_name: str | None) -> "OutputType":
        """Raise `UsageError` if no such file can be written. `format_name` outranks `name`."""
        suffixes, last_suffix = _split_suffixes(name)
        requested = _format_of(suffixes) if format_name is None else _format_named(format_name)
        if requested and requested.compresses_itself and suffixes.compression:
            raise UsageError(f"{requested.name} compresses itself. Drop {last_suffix} from {name}.")
        return cls(requested, suffixes)

    def format_for(self, source: Table | None) -> TableFormat:
        """Return the requested format, or else that of the table that the rows come from."""
        source_format = source.format if source else None
        return self.requested_format or source_format or DEFAULT_FORMAT


def _split_suffixes(name: str) -> tuple[Suffixes, str]:
    """Return the meaning of a name's suffixes, and the last one as it is spelled."""
    match = _LAST_TWO_SUFFIXES.search(name.lower().rstrip("/"))
    previous, last = match.groups("") if match else ("", "")
    compression = next((each for each in COMPRESSIONS if last in each.extensions), None)
    return Suffixes(previous if compression else last, compression), last


def _format_named(format_name: str) -> TableFormat:
    by_name = {each.name.lower(): each for each in FORMATS}
    if format_name not in by_name:
        choices = " or ".join(by_name)
        raise UsageError(f"--output-format must be {choices}, not {quoted(format_name)}.")
    return by_name[format_name]


def _format_of(suffixes: Suffixes) -> TableFormat | None:
    for table_format in FORMATS:
        if suffixes.extension in table_format.extensions:
            return table_format
    if _UNSUPPORTED_EXTENSION.fullmatch(suffixes.extension):
        choices = " or ".join(each.extensions[0] for each in FORMATS)
        raise UsageError(f"Cannot write {suffixes.extension} files. End the name in {choices}.")
    return DEFAULT_FORMAT if suffixes.compression else None
