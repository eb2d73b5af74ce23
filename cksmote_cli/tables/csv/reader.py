"""Open CSV files as one table: settle the dialect and the columns, then examine each file."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.messages import quoted
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.csv import sniffing, totals
from cksmote_cli.tables.csv.common_dialect import common_dialect, delimiter_name, quote_name
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.encoding import choose_encoding
from cksmote_cli.tables.csv.escapes import LateEscapesError
from cksmote_cli.tables.csv.header import UNITS, Preamble, find_preamble, split_rows, table_width
from cksmote_cli.tables.csv.lines import Head, read_head
from cksmote_cli.tables.csv.parts import FirstPart, Part, examine_part, split_at_last_row
from cksmote_cli.tables.csv.piece import CsvPiece
from cksmote_cli.tables.csv.trailing_separators import filler_columns
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Table, check_width, unique_names

_LINE_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


class RowEnd(NamedTuple):
    """The byte at which a row above the data takes added cells, and that at which it starts."""

    row_start: int
    offset: int
    lacks_last_cell: bool
    is_header: bool


@dataclass(frozen=True, kw_only=True)
class CsvTable(Table):
    """`preamble_bytes` is the first file up to its data, and `row_ends` point into it."""

    dialect: Dialect
    preamble_bytes: bytes
    row_ends: list[RowEnd]


def open_csv(name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper) -> CsvTable:
    """Return the table that the files hold together."""
    encoding = choose_encoding(files, options.encoding, mapper)
    first, dialect = common_dialect(files, encoding, options, mapper)
    open_in = partial(_open_in_dialect, name, files, first, options, mapper)
    try:
        return open_in(dialect)
    except LateEscapesError:
        return open_in(replace(dialect, backslash_escapes=True))


def _open_in_dialect(
    name: str,
    files: list[InputFile],
    first: InputFile,
    options: ReadOptions,
    mapper: Mapper,
    dialect: Dialect,
) -> CsvTable:
    """Return the table in `files`, of which `first` is the first that is not blank."""
    head = read_head(first, dialect.encoding, options.skip_lines or 0)
    rows = split_rows(head.lines, dialect)
    if not rows:
        raise DataError(f"{first.name} holds nothing but separators.")
    check_width(first.name, table_width(rows))
    preamble = find_preamble(rows, table_width(rows), options)
    width = len(preamble.names)
    check_width(first.name, width)
    dialect = sniffing.with_quoting_habits(
        dialect, "".join(head.lines[preamble.data_line :]), width
    )

    files = [file.without_keys(preamble.names) for file in files]
    first = first.without_keys(preamble.names)
    names = preamble.names + first.partition_keys
    schema = pa.schema([(name, pa.string()) for name in unique_names(names)])
    template = CsvPiece(first, dialect, schema, _header_rows(preamble))
    examine = partial(examine_part, FirstPart(template, preamble), options)
    pieces, notes = _all_pieces(list(mapper(examine, files)), mapper)
    return CsvTable(
        name=name,
        schema=schema,
        pieces=pieces,
        given_names=names if preamble.header else None,
        is_comma_delimited=dialect.delimiter == ",",
        partition_columns=frozenset(range(width, len(names))),
        filler_columns=filler_columns(preamble, pieces, mapper),
        description=_describe(dialect, preamble, head),
        notes=tuple(notes),
        warnings=_header_warnings(first, preamble, head),
        dialect=dialect,
        preamble_bytes=first.read(0, head.offsets[preamble.data_line]),
        row_ends=list(_row_ends(head, dialect, preamble)),
    )


def _header_warnings(file: InputFile, preamble: Preamble, head: Head) -> tuple[str, ...]:
    """Return a warning if the row that was taken for the header could be data."""
    header = preamble.header
    if header is None or not preamble.is_header_doubtful:
        return ()
    return (
        f"Line {head.numbers[header.first_line] + 1} of {file.name}, "
        f"{quoted(', '.join(header.cells))}, is read as the header, but could be data. "
        "Give --header or --no-header.",
    )


def _header_rows(preamble: Preamble) -> tuple[tuple[str, ...], ...]:
    """Return the header and its units rows, which files joined end to end repeat."""
    if preamble.header is None:
        return ()
    units = [row.cells for row, reason in preamble.skipped if reason == UNITS]
    rows = [preamble.names, *units]
    return tuple(tuple(cells) for cells in rows if len(cells) == len(preamble.names))


def _all_pieces(parts: list[Part], mapper: Mapper) -> tuple[list[CsvPiece], list[str]]:
    """Return the table's pieces with each totals row set apart, and notes for the report."""
    pieces: list[CsvPiece] = []
    notes = []
    skipped: Counter[str] = Counter()
    for part in parts:
        skipped += part.skipped
        own = part.pieces
        row = part.last_row
        if row:
            above, rest = split_at_last_row(part)
            # The last part may end in the totals of all parts.
            scopes = [above, pieces + above] if pieces and part is parts[-1] else [above]
            if any(totals.holds_sums(row, scope, mapper) for scope in scopes):
                own = above + rest
                skipped[totals.TOTALS_ROWS] += 1
            elif row.word:
                notes.append(
                    f"The last row of {rest[0].file.name} says {quoted(row.word)} but does not "
                    "hold the sums of its columns, so it is data."
                )
        pieces += own
    if pieces:
        pieces[0] = replace(pieces[0], also_skipped=skipped)
    return pieces, notes


def _row_ends(head: Head, dialect: Dialect, preamble: Preamble) -> Iterator[RowEnd]:
    """Yield the end of the header and of each other full row above the data, in order."""
    width = len(preamble.names)
    above = [row for row, _ in preamble.skipped if len(row.cells) == width]
    if preamble.header:
        above.append(preamble.header)
    for row in sorted(above, key=lambda row: row.first_line):
        # A separator may end the header and not the rows, or the rows and not the header.
        is_long = len(row.cells) > width and not row.cells[-1].strip()
        is_short = len(row.cells) < width and not preamble.names[-1]
        line = head.lines[row.stop_line - 1]
        cells = line.rstrip("\r\n" + (dialect.separator if is_long else ""))
        offset = head.offsets[row.stop_line] - len(dialect.encode(line[len(cells) :]))
        start = head.offsets[row.first_line]
        yield RowEnd(start, offset, lacks_last_cell=is_short, is_header=row is preamble.header)


def _describe(dialect: Dialect, preamble: Preamble, head: Head) -> dict[str, str]:
    """Return what the report says of how the file is spelled."""
    header = preamble.header
    described = {
        "format": "CSV",
        "encoding": f"{dialect.encoding} with BOM" if head.has_bom else dialect.encoding,
        "delimiter": delimiter_name(dialect),
        "quote": quote_name(dialect),
        "line end": _LINE_END_NAMES[dialect.line_end],
        "header": f"line {head.numbers[header.first_line] + 1}" if header else "none",
    }
    n_skipped = head.numbers[0] + len(preamble.skipped)
    if n_skipped:
        described["lines skipped above the data"] = str(n_skipped)
    return described
