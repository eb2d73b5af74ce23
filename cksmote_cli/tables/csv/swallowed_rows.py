"""Find a quoted cell that holds whole rows, because two lone quotes pair up by accident."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.row_clues import TableSample

# A record is suspect if most of its lines, and at least this many, look like rows. Real text has
# one such line when it is the first or the last cell, and by chance two.
_MIN_SWALLOWED_ROWS = 3
# With fewer other rows than this, the suspect lines must show what the columns hold.
_MIN_OTHER_ROWS = 20
# Text hardly ever has this many lines that all have the table's width.
_MIN_LINES_TO_VOUCH = 10
# Enough of a record's lines to judge it on.
_JUDGED_LINES = 200


@dataclass(frozen=True)
class Swallowed:
    """The first and last line, counted from 0, of a record that is really many rows."""

    first_line: int
    last_line: int


def find_swallowed_rows(
    utf8: bytes, dialect: Dialect, width: int, other_rows: Callable[[], Sequence[Sequence[str]]]
) -> Swallowed | None:
    """Return the first record in `utf8` whose lines look like rows of the table.

    `other_rows` returns some of the table's rows. It is called only if there is a suspect.
    """
    units = np.frombuffer(utf8, np.uint8)
    line_stops = np.union1d(records.line_ends(units) + 1, [len(units)])
    record_stops = records.record_bounds(units, dialect)[1]
    if len(line_stops) == len(record_stops) or width < 2:
        return None
    delimiters = np.flatnonzero(units == ord(dialect.delimiter))
    n_cells = 1 + np.diff(np.searchsorted(delimiters, line_stops), prepend=0)
    has_width = np.ones(len(n_cells), bool) if dialect.whitespace_delimited else n_cells == width
    stop_lines = np.searchsorted(line_stops, record_stops) + 1
    first_lines = np.append(0, stop_lines[:-1])
    suspects = np.flatnonzero(np.add.reduceat(has_width, first_lines, dtype=np.intp) > 1)
    if not len(suspects):
        return None

    rows = [row for row in other_rows() if not any("\n" in cell or "\r" in cell for cell in row)]
    shared_sample = TableSample(rows, width) if len(rows) >= _MIN_OTHER_ROWS else None
    for record in suspects:
        start = record_stops[record - 1] if record else 0
        text = utf8[start : record_stops[record]].decode()
        lines = [line for line in text.replace(dialect.quote, "").splitlines() if line.strip()]
        split = dialect.split_lines(line + "\n" for line in lines[:_JUDGED_LINES])
        inside = [[cell.strip() for cell in row] for row in split]
        if sum(len(row) == width for row in inside) < 2:
            continue
        sample = shared_sample
        if sample is None or _may_be_rows_of_a_new_class(inside, sample):
            sample = TableSample([*rows, *inside], width)
        if _look_like_rows(inside, sample):
            return Swallowed(int(first_lines[record]), int(stop_lines[record]) - 1)
    return None


def _may_be_rows_of_a_new_class(lines: list[list[str]], sample: TableSample) -> bool:
    """Return whether the lines must vouch for each other, as no number column can."""
    has_numbers = any(column.is_numeric for column in sample.columns)
    are_full = all(len(line) == sample.width for line in lines)
    return not has_numbers and are_full and len(lines) >= _MIN_LINES_TO_VOUCH


def _look_like_rows(lines: list[list[str]], sample: TableSample) -> bool:
    """Return whether most of the lines fit the sample's columns."""
    clues = [sample.clues(line) for line in lines if len(line) == sample.width]
    fitting = [each for each in clues if each.for_data and not each.words]
    if len(fitting) >= _MIN_SWALLOWED_ROWS:
        return 2 * len(fitting) > len(lines)
    # Two lines are enough when there are no others, and both fit in every way.
    are_exact = all(each.numbers and not each.unfamiliar for each in fitting)
    return len(fitting) == len(lines) > 1 and are_exact
