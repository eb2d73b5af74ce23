"""Read the two ends of a CSV file, past any number of blank lines, and name a line in an error."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cksmote_cli.errors import DataError
from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import BLANKS, BOM, MAX_RECORD_BYTES, TOO_LONG, Dialect
from cksmote_cli.tables.input_file import InputFile

_BUFFER_BYTES = 1 << 16
# Counting lines may cross a whole file, so it reads more at a time.
_COUNT_BYTES = 1 << 22
# The head is enough once it has this many bytes and lines, comments and blank lines aside...
_HEAD_BYTES = 1 << 16
_BRIEF_HEAD_BYTES = 1 << 11
_HEAD_LINES = 30
# ...or this many bytes and two lines, or this many lines of any kind.
_MAX_HEAD_BYTES = 4 << 20
_MAX_HEAD_LINES = 50_000
# A line, or a run of 16 or more lines without cells, which are not kept one by one.
_LINE = re.compile(
    rb"(?P<run>(?=(?:[ \t,;|\x1a]*+(?:\r\n?+|\n)){16})[ \t,;|\x1a\r\n]*[\r\n])"
    rb"|[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+"
)


@dataclass(frozen=True)
class Head:
    """A file's first lines after any `--skip-lines`, without the byte order mark.

    A long run of blank lines is a single entry of `lines`. `offsets` and `numbers` give the byte
    and the line (from 0) at which each entry starts, and have one more entry for the end.
    """

    lines: list[str]
    offsets: list[int]
    numbers: list[int]
    has_bom: bool

    @property
    def is_blank(self) -> bool:
        return not any(line.strip(BLANKS) for line in self.lines)


def read_head(
    file: InputFile, encoding: str, n_lines_to_skip: int, *, is_brief: bool = False
) -> Head:
    """Return enough lines to show the file's dialect, its header and what its columns hold.

    A brief head is enough for a later part of a table, of which there may be thousands.
    """
    enough_bytes = _BRIEF_HEAD_BYTES if is_brief else _HEAD_BYTES
    dialect = Dialect(encoding)
    bom = BOM.encode(encoding, "ignore")
    has_bom = bool(bom) and file.read(0, len(bom)) == bom
    lines: list[str] = []
    offsets, numbers = [len(bom) if has_bom else 0], [0]
    n_bytes = n_filled = 0
    for raw, n_lines, is_run in _lines(file, dialect, offsets[0]):
        if len(raw) > MAX_RECORD_BYTES and not is_run:
            raise error_at(file, dialect, offsets[-1], TOO_LONG)
        if numbers[-1] < n_lines_to_skip:
            n_passed = min(n_lines, n_lines_to_skip - numbers[-1])
            ends_inside_run = n_passed < n_lines
            size = _bytes_of_lines(raw, n_passed, dialect) if ends_inside_run else len(raw)
            offsets[-1] += size
            numbers[-1] += n_passed
            raw, n_lines = raw[size:], n_lines - n_passed
            if not n_lines:
                continue
        # A run is kept as one CRLF, which cannot merge with the line end before it.
        line = "\r\n" if is_run else decode(raw, file, dialect, offsets[-1])
        lines.append(line)
        offsets.append(offsets[-1] + len(raw))
        numbers.append(numbers[-1] + n_lines)
        n_bytes += len(line)
        n_filled += bool(line.strip(BLANKS + ",;|")) and not line.startswith("#")
        if (
            (n_bytes >= enough_bytes and n_filled >= _HEAD_LINES)
            or (n_bytes >= _MAX_HEAD_BYTES and n_filled > 1)
            or (len(lines) >= _MAX_HEAD_LINES and n_filled > 1)
        ):
            break
    return Head(lines, offsets, numbers, has_bom)


def _bytes_of_lines(raw: bytes, n_lines: int, dialect: Dialect) -> int:
    """Return the length of the first `n_lines` lines of `raw`."""
    units = dialect.units(raw)
    return (int(records.line_ends(units)[n_lines - 1]) + 1) * units.itemsize


def _lines(file: InputFile, dialect: Dialect, start: int) -> Iterator[tuple[bytes, int, bool]]:
    """Yield each line or run of blank lines: its bytes, its count of lines, and if it is a run."""
    pending = b""
    with file.stream(start) as stream:
        while len(pending) <= MAX_RECORD_BYTES:
            # Reading as much again as is pending keeps the work linear on a long line.
            buffer = stream.read(max(_BUFFER_BYTES, len(pending)))
            raw = pending + buffer
            units = dialect.units(raw)
            # One pattern then serves every encoding, as it looks only for ASCII characters.
            one_byte_units = np.minimum(units, 255).astype(np.uint8).tobytes()
            stop = len(one_byte_units)
            if buffer:  # the last line may go on, and a last CR may be half of a CRLF
                stop = (
                    max(one_byte_units.rfind(b"\n"), one_byte_units.rfind(b"\r", 0, stop - 1)) + 1
                )
            for match in _LINE.finditer(one_byte_units, 0, stop):
                first, last = match.span()
                is_run = match.lastgroup == "run"
                n_lines = records.count_line_ends(units[first:last]) if is_run else 1
                yield raw[first * units.itemsize : last * units.itemsize], n_lines, is_run
            pending = raw[stop * units.itemsize :]
            if not buffer:
                break
    if pending:
        yield pending, 1, False


def end_of_filled_lines(file: InputFile, dialect: Dialect, span: range, blanks: str) -> int:
    """Return the offset after the last line in `span` that holds more than `blanks`."""
    unit_bytes = len(dialect.encode("\n"))
    if len(span) % unit_bytes:
        return span.stop  # cut in the middle of a character, which parsing reports
    line_stop = stop = span.stop
    while stop > span.start:
        start = max(span.start, stop - _BUFFER_BYTES)
        # One unit more shows whether a last CR is half of a CRLF.
        units = dialect.units(file.read(start, min(stop + unit_bytes, span.stop)))
        filled = np.flatnonzero(records.is_filled(units, blanks))
        after_filled = int(filled[-1]) + 1 if len(filled) else 0
        ends = after_filled + records.line_ends(units[after_filled:])
        ends = ends[ends < (stop - start) // unit_bytes]
        if len(ends):
            line_stop = start + (int(ends[0]) + 1) * unit_bytes
        if len(filled):
            return line_stop
        stop = start
    return span.start


def count_lines(file: InputFile, dialect: Dialect, span: range) -> int:
    """Return how many lines `span` has, counting a last one without a line end."""
    if not span:
        return 0
    unit_bytes = len(dialect.encode("\n"))
    last = file.read(span.stop - unit_bytes, span.stop)
    is_ended = last in (dialect.encode("\n"), dialect.encode("\r"))
    return _count_line_ends(file, dialect, span) + (not is_ended)


def _count_line_ends(file: InputFile, dialect: Dialect, span: range) -> int:
    n_ends, last_unit = 0, 0
    with file.stream(span.start) as stream:
        for start in span[::_COUNT_BYTES]:
            units = dialect.units(stream.read(min(span.stop - start, _COUNT_BYTES)))
            if not len(units):
                break
            is_split_crlf = last_unit == ord("\r") and units[0] == ord("\n")
            n_ends += records.count_line_ends(units) - int(is_split_crlf)
            last_unit = units[-1]
    return n_ends


def decode(raw: bytes, file: InputFile, dialect: Dialect, offset: int) -> str:
    """Return the text of `raw`, which lies at `offset` in `file`, or name its first bad line."""
    try:
        return raw.decode(dialect.encoding)
    except UnicodeDecodeError as error:
        problem = (
            f"the bytes are not {dialect.encoding}. Mend the line, or give the right --encoding"
        )
        raise error_at(file, dialect, offset + error.start, problem) from None


def error_at(
    file: InputFile, dialect: Dialect, offset: int, problem: str, *, lines_below: int = 0
) -> DataError:
    """Return an error that names the line of byte `offset`, or the one `lines_below` it."""
    line = 1 + _count_line_ends(file, dialect, range(offset)) + lines_below
    return DataError(f"{file.name}, line {line}: {problem}.")
