"""Open CSV files as one table: settle the dialect and header, then cut each file into pieces."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from cksmote_cli.errors import DataError, quoted
from cksmote_cli.settings import ReadOptions
from cksmote_cli.tables import records, sniffing
from cksmote_cli.tables.csv_piece import BLANKS, CsvPiece
from cksmote_cli.tables.dialect import BOM, MAX_COLUMNS, MAX_RECORD_BYTES, Dialect, codec_for
from cksmote_cli.tables.header import Layout, find_layout, is_totals, split_rows
from cksmote_cli.tables.inputs import InputFile
from cksmote_cli.tables.location import failing_as
from cksmote_cli.tables.table import Table, piece_bytes, unique_names
from cksmote_cli.tasks import Mapper

_HEAD_BYTES = 1 << 16
_HEAD_LINES = 30
_TOO_LONG = f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MB, or a quote is never closed"
_DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
_LINE_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


@dataclass(frozen=True, kw_only=True)
class CsvTable(Table):
    """`preamble` is the first file up to its data.

    An added column puts a cell at each of its `openings`: an offset, the empty cells that must
    come first, and whether this is the header.
    """

    dialect: Dialect
    preamble: bytes
    openings: list[tuple[int, int, bool]]


@dataclass(frozen=True)
class _Head:
    """A file's first lines, without the byte order mark."""

    mark: str
    lines: list[str]
    encoding: str

    def offset(self, line: int, strip: str = "") -> int:
        return len(
            (self.mark + "".join(self.lines[:line])).rstrip(strip).encode(self.encoding, "replace")
        )


def open_csv(name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper) -> CsvTable:
    first = files[0]
    encoding = options.encoding or sniffing.guess_encoding(
        mapper(sniffing.encoding_evidence, files)
    )
    if encoding is None:
        raise DataError(
            f"{first.name} is neither Parquet nor text. If it is text, give --encoding."
        )
    head = _read_head(first, codec_for(encoding, first.read(0, 4)), options.skip_lines or 0)
    if not "".join(head.lines[options.skip_lines :]).strip(BLANKS):
        raise DataError(
            f"{first.name} is empty" + " below --skip-lines" * bool(options.skip_lines) + "."
        )
    dialect = sniffing.sniff_dialect(
        head.lines[options.skip_lines :], head.encoding, options.delimiter
    )
    layout = find_layout(head.lines, dialect, options)
    if layout is None:
        raise DataError(f"{first.name} holds nothing but separators.")
    width = len(layout.names)
    if width > MAX_COLUMNS:
        raise DataError(f"{first.name} has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    body = "".join(head.lines[layout.data_line :])
    dialect = replace(dialect, quoted=sniffing.quoted_columns(body, dialect, width))

    names = layout.names + [key for key, _ in first.partition]
    schema = pa.schema([(name, pa.string()) for name in unique_names(names)])
    blank = CsvPiece(
        first, dialect, schema, tuple(layout.names) if layout.header else None, 0, 0, 0
    )
    if layout.header:
        start = head.offset(layout.header.first_line)
        replace(blank, start=start).check_quotes(first.read(start, head.offset(layout.data_line)))
    cuts = mapper(partial(_cut, blank, layout), files)
    return CsvTable(
        name=name,
        schema=schema,
        pieces=[piece for pieces in cuts for piece in pieces],
        given_names=names if layout.header else None,
        untyped=True,
        partition_columns=frozenset(range(width, len(names))),
        description=_describe(dialect, layout, head),
        dialect=dialect,
        preamble=first.read(0, head.offset(layout.data_line)),
        openings=list(_openings(head, dialect, layout)),
    )


def _openings(head: _Head, dialect: Dialect, layout: Layout) -> Iterator[tuple[int, int, bool]]:
    width = len(layout.names)
    for row in layout.above:
        if row is layout.header:
            # A separator may end the header and not the rows, or the rows and not the header.
            is_long = len(row.cells) > width and not row.cells[-1].strip()
            is_short = len(row.cells) < width and not layout.names[-1]
            yield (
                head.offset(row.stop_line, "\r\n" + dialect.separator * is_long),
                int(is_short),
                True,
            )
        elif len(row.cells) == width:
            yield head.offset(row.stop_line, "\r\n"), 0, False


def _read_head(file: InputFile, encoding: str, n_skipped: int) -> _Head:
    size = _HEAD_BYTES
    while True:
        raw = file.read(0, size)
        text = raw.decode(encoding, "replace")
        lines = io.StringIO(text.removeprefix(BOM), newline="").readlines()
        if len(raw) == size:
            lines.pop()  # cut short
        if (
            len(raw) < size
            or len(lines) >= n_skipped + _HEAD_LINES
            or (size >= 4 << 20 and lines[n_skipped + 1 :])
        ):
            return _Head(BOM * text.startswith(BOM), lines, encoding)
        if size > 2 * MAX_RECORD_BYTES:
            raise DataError(f"{file.name}, line {len(lines) + 1}: {_TOO_LONG}.")
        size *= 4


def _cut(blank: CsvPiece, layout: Layout, file: InputFile) -> list[CsvPiece]:
    """The pieces of one file. A compressed one cannot be entered midway, so it is one piece."""
    dialect, blank = blank.dialect, replace(blank, file=file)
    head = _read_head(file, dialect.encoding, layout.data_line)
    data_line = _data_line(head, dialect, layout, file)
    start = head.offset(data_line)
    cuts, tail = [start], b""
    size = piece_bytes(len(blank.schema))
    with failing_as(f"read {file.name}"), file.stream() as stream:
        stream.read(start)
        while block := stream.read(size):
            # The last records stay in `tail`, to be searched for a totals row.
            if len(tail) >= size and (n_bytes := records.whole_records(tail, dialect)):
                if block.strip(BLANKS.encode() + b"\0" + dialect.delimiter.encode()):
                    cuts.append(cuts[-1] + n_bytes)
                    tail = tail[n_bytes:]
            elif len(tail) > MAX_RECORD_BYTES:
                raise blank.error_at(cuts[-1], _TOO_LONG)
            tail += block
    if file.compression:
        cuts, tail = cuts[:1], file.read(start, cuts[-1] + len(tail))
    rows_stop, stop = _tail_stops(tail, dialect, head.lines[data_line:])
    stops = [(cut, cut) for cut in cuts[1:]] + [(cuts[-1] + rows_stop, cuts[-1] + stop)]
    return [
        replace(blank, start=start, rows_stop=rows_stop, stop=stop)
        for start, (rows_stop, stop) in zip(cuts, stops, strict=True)
        if stop > start
    ]


def _data_line(head: _Head, dialect: Dialect, layout: Layout, file: InputFile) -> int:
    """Every part begins as the first one does."""
    if layout.header is None or not head.lines:
        return layout.data_line
    found = split_rows(head.lines[: layout.header.stop_line], dialect, layout.header.first_line)
    cells = [cell.strip() for row in found for cell in row.cells]
    if cells != [cell.strip() for cell in layout.header.cells]:
        raise DataError(
            f"{file.name} has other columns than the first part: {quoted(', '.join(cells))}. "
            "All parts need the same header."
        )
    return layout.data_line


def _tail_stops(tail: bytes, dialect: Dialect, first_lines: list[str]) -> tuple[int, int]:
    """Where, in a file's last bytes, the data rows stop, and where all but blank lines stop."""
    unit = len(dialect.encode("\n"))
    if len(tail) % unit:
        return len(tail), len(tail)  # cut in the middle of a character, which parsing reports
    window = tail[-_HEAD_BYTES:]
    text = window.decode(dialect.encoding, "replace")

    def from_end(rest: str) -> int:
        return len(tail) - len(rest.encode(dialect.encoding, "replace"))

    filled = text.rstrip(BLANKS)
    blank_lines = io.StringIO(text[len(filled) :], newline="").readlines()[bool(filled) :]
    stop = from_end("".join(blank_lines))
    lines = io.StringIO(text.rstrip(BLANKS + dialect.delimiter), newline="").readlines()
    if (
        not lines
        or lines[-1].count(dialect.quote) % 2
        or not is_totals(next(dialect.split_lines(lines[-1:])))
    ):
        return stop, stop
    # Where other rows begin with that word too, it is a value like any other.
    word = next(cell.strip() for cell in next(dialect.split_lines(lines[-1:])) if cell.strip())
    others = (first_lines if len(window) < len(tail) else []) + lines[:-1]
    if any(word in map(str.strip, cells) for cells in dialect.split_lines(others)):
        return stop, stop
    return from_end(text[len("".join(lines[:-1])) :]), stop


def _describe(dialect: Dialect, layout: Layout, head: _Head) -> dict[str, str]:
    delimiter = _DELIMITER_NAMES.get(dialect.delimiter, repr(dialect.delimiter))
    described = {
        "format": "CSV",
        "encoding": dialect.encoding + " with BOM" * bool(head.mark),
        "delimiter": "spaces" if dialect.runs else delimiter + " and space" * dialect.padded,
        "quote": dialect.quote + " with backslash escapes" * dialect.backslash,
        "line end": _LINE_END_NAMES[dialect.line_end],
        "header": f"line {layout.header.first_line + 1}" if layout.header else "none",
    }
    if layout.n_skipped:
        described["lines skipped above the data"] = str(layout.n_skipped)
    return described
