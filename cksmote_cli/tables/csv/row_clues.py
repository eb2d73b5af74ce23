"""Compare one CSV row with the columns of the others, to tell data from names, units and titles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cksmote_cli.columns.numbers.grammar import is_missing, is_number, parse_number

# A column's type is judged on its last rows in the sample, which lie well below any title.
_JUDGED_ROWS = 40
# A column holds numbers if more than this share of its cells do; the rest may be dirt.
_NUMBER_SHARE = 0.6
# A column is categorical if its values occur this often on average.
_ROWS_PER_CATEGORY = 4
# A column has a pattern, such as A17 or a date, if this share of its cells follow it.
_PATTERN_SHARE = 0.8
# One value shows neither a pattern nor a range.
_MIN_VALUES_TO_COMPARE = 2
# A word that this many other rows have among a column's numbers, such as "unknown", is a value.
# One other row is too few, as it may be a row of group names.
_MIN_ROWS_WITH_WORD = 2
# A row that makes up this share of at least this many rows is data, not a repeated header.
_COMMON_ROW_SHARE = 0.25
_MIN_ROWS_FOR_COMMON = 20
# Measurements beyond an instrument's range are written like <0.5, and debts like (5).
_AROUND_NUMBERS = "<>≤≥=~() "
_LETTERS = re.compile(r"[^\W\d]+")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Clues:
    """Counts of a row's filled cells, by how they compare with their columns.

    Attributes:
        numbers: Numbers in number columns.
        words: Text in number columns, unless it is familiar.
        familiar: Text that other rows have in that column, or that follows its pattern.
        unfamiliar: Text that no other row has, in a column of few values.
    """

    numbers: int = 0
    words: int = 0
    familiar: int = 0
    unfamiliar: int = 0

    @property
    def for_data(self) -> int:
        """The number of cells that suggest a data row."""
        return self.numbers + self.familiar


class ColumnSample:
    """The cells of one column, without outer blanks."""

    def __init__(self, cells: Sequence[str]) -> None:
        self._cells = cells
        # The first row may be the header, so it has no say unless it is the only one.
        self._judged = [
            cell for cell in (cells[1:] or cells)[-_JUDGED_ROWS:] if not is_missing(cell)
        ]
        self.is_numeric = sum(map(is_number, self._judged)) > _NUMBER_SHARE * len(self._judged)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell.casefold() for cell in self._cells)

    @property
    def is_categorical(self) -> bool:
        return _ROWS_PER_CATEGORY * len(self.counts) <= len(self._cells)

    @property
    def has_phrases(self) -> bool:
        """Whether a cell of several words would be at home in the column."""
        has_pattern = any(map(self.has_pattern_of, self._judged))
        return not has_pattern and any(" " in cell for cell in self._judged)

    @cached_property
    def _patterns(self) -> Counter[str]:
        return Counter(map(_pattern, self._judged))

    def has_pattern_of(self, cell: str) -> bool:
        """Return whether `cell` mixes digits and text as nearly all of the column does."""
        if len(self._judged) < _MIN_VALUES_TO_COMPARE or not _DIGITS.search(cell):
            return False
        return self._patterns[_pattern(cell)] >= _PATTERN_SHARE * len(self._judged)

    def is_far_from(self, cell: str) -> bool:
        """Return whether the number `cell` is well outside the column, or alone in being whole."""
        parsed = (_value(other) for other in self._judged)
        values, value = [other for other in parsed if other is not None], _value(cell)
        if value is None or len(set(values)) < _MIN_VALUES_TO_COMPARE:
            return False
        if cell.isdigit() and not any(other.lstrip("-").isdigit() for other in self._judged):
            return True
        span = max(values) - min(values)
        return not min(values) - span < value < max(values) + span


class TableSample:
    """Some rows of a table, all of its width."""

    def __init__(self, rows: Sequence[Sequence[str]], width: int) -> None:
        full = [tuple(cell.strip() for cell in row) for row in rows if len(row) == width]
        self.width = width
        self.n_rows = len(full)
        self._copies = Counter(full)
        columns = zip(*full, strict=True) if full else [()] * width
        self.columns = [ColumnSample(cells) for cells in columns]

    def copies_of(self, row: Sequence[str]) -> int:
        return self._copies[tuple(row)]

    def clues(self, row: Sequence[str]) -> Clues:
        """Return the clues in `row`, whose cells have no outer blanks."""
        # A row does not vouch for itself, nor a header for its repeats.
        n_own = self.copies_of(row)
        if self.n_rows > _MIN_ROWS_FOR_COMMON and n_own > _COMMON_ROW_SHARE * self.n_rows:
            n_own = 0
        counts: Counter[str] = Counter()
        for cell, column in zip(row, self.columns, strict=True):
            if is_missing(cell):
                continue
            if column.is_numeric and is_number(cell.strip(_AROUND_NUMBERS)):
                counts["numbers"] += 1
            elif column.is_numeric:
                is_usual = column.counts[cell.casefold()] - n_own >= _MIN_ROWS_WITH_WORD
                counts["familiar" if is_usual else "words"] += 1
            elif column.counts[cell.casefold()] > n_own or column.has_pattern_of(cell):
                counts["familiar"] += 1
            elif column.is_categorical:
                counts["unfamiliar"] += 1
        return Clues(**counts)


def _pattern(cell: str) -> str:
    """Return `cell` with each run of letters as `a` and each run of digits as `9`."""
    return _DIGITS.sub("9", _LETTERS.sub("a", cell))


def _value(cell: str) -> float | None:
    for mark in ".,":
        if (number := parse_number(cell, mark)) is not None:
            return float(number)
    return None
