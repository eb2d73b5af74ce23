"""Examine one file of a CSV table: which lines lie above and below its data, and its pieces."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.csv import totals
from cksmote_cli.tables.csv.cutting import cut_offsets
from cksmote_cli.tables.csv.dialect import BLANKS
from cksmote_cli.tables.csv.escapes import EscapeWatch
from cksmote_cli.tables.csv.header import Preamble, find_preamble, split_rows
from cksmote_cli.tables.csv.lines import Head, count_lines, end_of_filled_lines, read_head
from cksmote_cli.tables.csv.piece import BLANK_ROWS, CsvPiece
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import piece_bytes

# Why a line is not data, as the report words it.
SKIPPED_BY_OPTION = "lines passed over by --skip-lines"
LATER_HEADERS = "headers of later parts"


@dataclass(frozen=True)
class FirstPart:
    """The file that sets the table's columns. `template` is a piece of it with no bytes."""

    template: CsvPiece
    preamble: Preamble


@dataclass(frozen=True)
class Part:
    """A file's pieces, the lines outside them, and its last row if that may hold totals."""

    pieces: list[CsvPiece]
    skipped: Counter[str]
    last_row: totals.Candidate | None


def examine_part(first: FirstPart, options: ReadOptions, file: InputFile) -> Part:
    """Return the pieces of `file`, and account for each of its lines that is in none of them."""
    template = replace(first.template, file=file)
    dialect = template.dialect
    is_first = file == first.template.file
    head = read_head(file, dialect.encoding, options.skip_lines or 0, is_brief=not is_first)
    preamble = first.preamble if is_first else _later_preamble(head, first, options, file)
    start = head.offsets[preamble.data_line]
    above_data = replace(template, start=head.offsets[0], stop=start)
    if any(dialect.quote in line for line in head.lines[: preamble.data_line]):
        above_data.check_quotes([row.cells for row in preamble.data])

    size = piece_bytes(len(template.schema))
    *cuts, end = cut_offsets(file, dialect, start, size, EscapeWatch(dialect).check)
    stop = end_of_filled_lines(file, dialect, range(start, end), BLANKS)
    bounds = [*(cut for cut in cuts if cut < stop), stop]
    pieces = [replace(template, start=first, stop=last) for first, last in pairwise(bounds)]

    skipped = _lines_above_data(head, preamble)
    if preamble.header and not is_first:
        skipped[LATER_HEADERS] += 1
    skipped[BLANK_ROWS] += count_lines(file, dialect, range(stop, end))
    rows_stop = end_of_filled_lines(file, dialect, range(start, stop), BLANKS + dialect.delimiter)
    last_row = totals.find_candidate(file, dialect, range(start, rows_stop), template.width)
    return Part(pieces, skipped, last_row)


def _later_preamble(
    head: Head, first: FirstPart, options: ReadOptions, file: InputFile
) -> Preamble:
    """Return the preamble of a later part, which has the first part's header but its own titles."""
    rows = split_rows(head.lines, first.template.dialect)
    preamble = find_preamble(rows, first.template.width, options, first.preamble)
    first_names, names = (
        [cell.strip(BLANKS) for cell in each.header.cells] if each.header else None
        for each in (first.preamble, preamble)
    )
    if names == first_names or not (names or preamble.data):
        return preamble
    if first_names is None:
        raise DataError(
            f"{file.name} has a header, {quoted(', '.join(names or []))}, and the first part has "
            "none. All parts need the same header. If that line is data, give --no-header."
        )
    raise DataError(
        f"{file.name} has other columns than the first part: "
        f"{quoted(', '.join(names or preamble.data[0].cells))}. All parts need the same header."
    )


def _lines_above_data(head: Head, preamble: Preamble) -> Counter[str]:
    """Return how many lines above the data are skipped, by reason. The header is not one."""
    numbers = head.numbers
    skipped = Counter({SKIPPED_BY_OPTION: numbers[0]})
    for row, reason in preamble.skipped:
        skipped[reason] += numbers[row.stop_line] - numbers[row.first_line]
    header = preamble.header
    n_header_lines = numbers[header.stop_line] - numbers[header.first_line] if header else 0
    skipped[BLANK_ROWS] = numbers[preamble.data_line] - n_header_lines - skipped.total()
    return skipped


def split_at_last_row(part: Part) -> tuple[list[CsvPiece], list[CsvPiece]]:
    """Return the pieces above the part's possible totals row, and those from that row on."""
    row = part.last_row
    assert row is not None
    above = [
        replace(piece, stop=min(piece.stop, row.start))
        for piece in part.pieces
        if piece.start < row.start
    ]
    below = [
        replace(piece, start=max(piece.start, row.stop))
        for piece in part.pieces
        if piece.stop > row.stop
    ]
    own = replace(part.pieces[0], start=row.start, stop=row.stop, holds_data=False)
    return above, [own, *below]
