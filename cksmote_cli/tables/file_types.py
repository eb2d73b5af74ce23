"""Tell a file's format: an input's from its first bytes, and an output's from its name."""

import re
from dataclasses import dataclass, replace

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.archives import ZIP_SIGNATURE, find_table
from cksmote_cli.tables.compression import COMPRESSIONS
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.format import Suffixes, TableFormat
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.other_formats import refuse_other_format
from cksmote_cli.tables.registry import DEFAULT_FORMAT, FORMATS
from cksmote_cli.tables.table import Table

_SIGNATURE_BYTES = 16  # enough for that of any compression
# Enough for a few long lines, or for the comments above a header.
_START_BYTES = 1 << 18
_UNSUPPORTED_EXTENSION = re.compile(
    r"\.(xlsx?|zip|xz|lz4|7z|tar|jsonl?|ndjson|avro|feather|arrow|orc)"
)
# KEEL files end in this, but so do many others.
_ANY_DATA_EXTENSION = ".dat"
_LAST_TWO_SUFFIXES = re.compile(r"(\.\w+)?(\.\w+)$")


@dataclass(frozen=True)
class RecognisedFile:
    """An input whose size, compression and format are known, with notes for the report."""

    file: InputFile
    format: TableFormat
    notes: tuple[str, ...] = ()


def recognise(file: InputFile) -> RecognisedFile:
    """Tell the format and compression from the first bytes, whatever the extension."""
    with failing_as(f"read {file.name}"), file.location.open_input() as stored:
        signature, size = stored.read(_SIGNATURE_BYTES), stored.size()
    compression = next((each for each in COMPRESSIONS if each.signature.match(signature)), None)
    file = replace(file, compression=compression, size=size)
    notes: list[str] = []
    if signature.startswith(ZIP_SIGNATURE):
        with failing_as(f"read {file.name}"):
            member, notes = find_table(file.location)
        file = replace(file, member=member)
    start = file.read(0, _START_BYTES)
    for table_format in FORMATS:
        if table_format.recognises(start, file.name):
            return RecognisedFile(file, table_format, tuple(notes))
    refuse_other_format(file.name, start, is_whole=len(start) < _START_BYTES)
    return RecognisedFile(file, DEFAULT_FORMAT, tuple(notes))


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
        if source_format and source_format.compresses_itself and self.suffixes.compression:
            source_format = None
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
        choices = ", ".join(by_name)
        raise UsageError(f"--output-format must be one of {choices}, not {quoted(format_name)}.")
    return by_name[format_name]


def _format_of(suffixes: Suffixes) -> TableFormat | None:
    if suffixes.extension == _ANY_DATA_EXTENSION:
        return None
    for table_format in FORMATS:
        if suffixes.extension in table_format.extensions:
            return table_format
    if _UNSUPPORTED_EXTENSION.fullmatch(suffixes.extension):
        raise UsageError(
            f"Cannot write {suffixes.extension} files. End the name in .csv or .parquet."
        )
    return None
