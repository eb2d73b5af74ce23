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
from cksmote_cli.tables import csv_parts, sniffing, totals
from cksmote_cli.tables.csv_lines import Head, read_head
from cksmote_cli.tables.csv_piece import CsvPiece
from cksmote_cli.tables.dialect import MAX_COLUMNS, Dialect
from cksmote_cli.tables.encoding import choose_encoding
from cksmote_cli.tables.header import UNITS, Layout, find_layout, split_rows, table_width
from cksmote_cli.tables.inputs import InputFile
from cksmote_cli.tables.table import Table, unique_names

_DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
_LINE_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
# A part with fewer rows says too little about its delimiter to contradict the others.
_MIN_ROWS_TO_DISAGREE = 3
_ESCAPE_SEARCH_BYTES = 1 << 16


class Opening(NamedTuple):
    """Where a row above the data takes the cell of an added column, after `n_empty` others."""

    offset: int
    n_empty: int
    is_header: bool


@dataclass(frozen=True, kw_only=True)
class CsvTable(Table):
    """`preamble` is the first file up to its data, and `openings` are offsets into it."""

    dialect: Dialect
    preamble: bytes
    openings: list[Opening]


def open_csv(name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper) -> CsvTable:
    """Return the table that the files hold together."""
    encoding = choose_encoding(files, options.encoding, mapper)
    first, dialect = _common_dialect(files, encoding, options, mapper)
    head = read_head(first, encoding, options.skip_lines or 0)
    rows = split_rows(head.lines, dialect)
    if not rows:
        raise DataError(f"{first.name} holds nothing but separators.")
    _check_width(first, table_width(rows))
    layout = find_layout(rows, table_width(rows), options)
    width = len(layout.names)
    _check_width(first, width)
    dialect = sniffing.with_quoting_habits(dialect, "".join(head.lines[layout.data_line :]), width)

    names = layout.names + [key for key, _ in first.partition]
    schema = pa.schema([(name, pa.string()) for name in unique_names(names)])
    template = CsvPiece(first, dialect, schema, _header_rows(layout))
    examine = partial(csv_parts.examine, csv_parts.FirstPart(template, layout), options)
    pieces, notes = _all_pieces(list(mapper(examine, files)), mapper)
    return CsvTable(
        name=name,
        schema=schema,
        pieces=pieces,
        given_names=names if layout.header else None,
        untyped=True,
        extension=".csv",
        is_comma_delimited=dialect.delimiter == ",",
        partition_columns=frozenset(range(width, len(names))),
        description=_describe(dialect, layout, head),
        notes=tuple(notes),
        dialect=dialect,
        preamble=first.read(0, head.offsets[layout.data_line]),
        openings=list(_openings(head, dialect, layout)),
    )


def _check_width(file: InputFile, width: int | None) -> None:
    if width and width > MAX_COLUMNS:
        raise DataError(f"{file.name} has {width:,} columns; the limit is {MAX_COLUMNS:,}.")


def _common_dialect(
    files: list[InputFile], encoding: str, options: ReadOptions, mapper: Mapper
) -> tuple[InputFile, Dialect]:
    """Return the first file that is not blank, and a dialect that reads every file rightly.

    Parts may look different without being so: only some may have a cell with an escaped quote.
    """
    sniffed = zip(files, mapper(partial(_sniff, encoding, options, files[0]), files), strict=True)
    own = [(file, dialect) for file, dialect in sniffed if dialect]
    if not own:
        where = " below --skip-lines" if options.skip_lines else ""
        raise DataError(f"{files[0].name} is empty{where}.")
    first, first_dialect = own[0]
    choices = list(dict.fromkeys(replace(each, line_end=first_dialect.line_end) for _, each in own))
    if len(choices) == 1:
        return first, first_dialect
    usable = choices
    fitting = mapper(partial(_fitting_dialects, choices, options), own)
    for (file, dialect), fits in zip(own, fitting, strict=True):
        if not any(choice in fits for choice in usable):
            raise DataError(
                f"{file.name} has another dialect ({_spelling(dialect)}) than the parts before it "
                f"({_spelling(usable[0])}). Save all parts in the same way."
            )
        usable = [choice for choice in usable if choice in fits]
    return first, usable[0]


def _sniff(
    encoding: str, options: ReadOptions, first: InputFile, file: InputFile
) -> Dialect | None:
    """Return the file's own dialect, or None if it is blank."""
    # Escaped quotes are the one part of a dialect that the first few lines may not show.
    is_brief = file != first and b"\\" not in file.read(0, _ESCAPE_SEARCH_BYTES)
    head = read_head(file, encoding, options.skip_lines or 0, is_brief=is_brief)
    if head.is_blank:
        return None
    _check_width(file, sniffing.hopeless_width(head.lines, options.delimiter))
    return sniffing.sniff_dialect(head.lines, encoding, options.delimiter)


def _fitting_dialects(
    choices: list[Dialect], options: ReadOptions, part: tuple[InputFile, Dialect]
) -> list[Dialect]:
    """Return those of `choices` that give the cells which the part's own dialect gives."""
    file, own = part
    lines = read_head(file, own.encoding, options.skip_lines or 0).lines
    rows = split_rows(lines, own)
    n_rows = sum(len(row.cells) > 1 and not row.cells[0].startswith("#") for row in rows)
    is_unsure = n_rows < _MIN_ROWS_TO_DISAGREE
    return [
        choice
        for choice in choices
        if (is_unsure and choice.delimiter != own.delimiter) or split_rows(lines, choice) == rows
    ]


def _header_rows(layout: Layout) -> tuple[tuple[str, ...], ...]:
    if layout.header is None:
        return ()
    units = [row.cells for row, reason in layout.skipped if reason == UNITS]
    rows = [layout.names, *units]
    return tuple(tuple(cells) for cells in rows if len(cells) == len(layout.names))


def _all_pieces(parts: list[csv_parts.Part], mapper: Mapper) -> tuple[list[CsvPiece], list[str]]:
    """Return the table's pieces with each totals row set apart, and notes for the report."""
    pieces: list[CsvPiece] = []
    notes = []
    skipped: Counter[str] = Counter()
    for part in parts:
        skipped += part.skipped
        own = part.pieces
        if row := part.last_row:
            above, rest = csv_parts.split_at_last_row(part)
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


def _openings(head: Head, dialect: Dialect, layout: Layout) -> Iterator[Opening]:
    """Yield an opening for the header and for each other full row above the data, in order."""
    width = len(layout.names)
    above = [row for row, _ in layout.skipped if len(row.cells) == width]
    if layout.header:
        above.append(layout.header)
    for row in sorted(above, key=lambda row: row.first_line):
        # A separator may end the header and not the rows, or the rows and not the header.
        is_long = len(row.cells) > width and not row.cells[-1].strip()
        is_short = len(row.cells) < width and not layout.names[-1]
        line = head.lines[row.stop_line - 1]
        cells = line.rstrip("\r\n" + (dialect.separator if is_long else ""))
        offset = head.offsets[row.stop_line] - len(dialect.encode(line[len(cells) :]))
        yield Opening(offset, int(is_short), row is layout.header)


def _delimiter_name(dialect: Dialect) -> str:
    if dialect.runs:
        return "spaces"
    name = _DELIMITER_NAMES.get(dialect.delimiter, repr(dialect.delimiter))
    return f"{name} and space" if dialect.padded else name


def _quote_name(dialect: Dialect) -> str:
    return f"{dialect.quote} with backslash escapes" if dialect.backslash else dialect.quote


def _spelling(dialect: Dialect) -> str:
    return f"delimiter {_delimiter_name(dialect)}, quote {_quote_name(dialect)}"


def _describe(dialect: Dialect, layout: Layout, head: Head) -> dict[str, str]:
    header = layout.header
    described = {
        "format": "CSV",
        "encoding": f"{dialect.encoding} with BOM" if head.has_bom else dialect.encoding,
        "delimiter": _delimiter_name(dialect),
        "quote": _quote_name(dialect),
        "line end": _LINE_END_NAMES[dialect.line_end],
        "header": f"line {head.numbers[header.first_line] + 1}" if header else "none",
    }
    if n_skipped := head.numbers[0] + len(layout.skipped):
        described["lines skipped above the data"] = str(n_skipped)
    return described
