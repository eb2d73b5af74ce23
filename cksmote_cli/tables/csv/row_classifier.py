"""Tell titles, headers, units and data apart. Each test asks for positive evidence."""

import re
from itertools import pairwise

from cksmote_cli.columns.labels.guess import named_like_label
from cksmote_cli.columns.names import named_like_id
from cksmote_cli.columns.numbers.grammar import is_missing, is_number, parse_number
from cksmote_cli.tables.csv.row_clues import TableSample

Cells = list[str]

# "Nearly all" of a row's cells, or of a table's number columns.
_NEARLY_ALL = 0.8
# Years and wavelengths that name columns lie within this factor of each other.
_NAME_NUMBERS_FACTOR = 4
# Data of this many numbers hardly ever rises or falls all the way by chance.
_MIN_MONOTONIC_RUN = 8
# Two numbers always rise or fall, so it takes this many to suggest names.
_MIN_NAME_NUMBERS = 3
# One word among a row's numbers may be a dirty cell. This many are names or units.
_MIN_TELLING_WORDS = 2
# A row of data hardly has this many cells that no other row has the like of.
_MIN_TELLING_ODD_CELLS = 3
# A title or a row of group names fills less than this share of the table's width.
_SPARSE_SHARE = 0.5
# A row of the wrong width is damaged data if more than this share of its cells are numbers.
_RAGGED_NUMBER_SHARE = 0.5
# `Exported:,2024-01-31`
_KEY_AND_VALUE_CELLS = 2
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_UNIT = re.compile(r"%|[$€£]|[kmµ]?g|[kcm]?m|m?s|min|usd|eur|gbp|years?|days?|°[cf]", re.IGNORECASE)
_NO_UNIT = "-"
_RULE = re.compile(r"--+|==+")


class RowClassifier:
    """Tests on rows that are not blank, and whose cells have no outer blanks."""

    def __init__(self, sample: TableSample, label: str | None) -> None:
        self._sample = sample
        self._width = sample.width
        self._label = (label or "").strip().casefold()
        # A label given as `column3` suggests that the columns have no names.
        self._label_is_position = re.fullmatch(r"column\d+", self._label) is not None
        self._number_columns = [
            index for index, each in enumerate(sample.columns) if each.is_numeric
        ]

    @property
    def has_number_columns(self) -> bool:
        return bool(self._number_columns)

    def names_label(self, row: Cells) -> bool:
        """Return whether a cell is the name of the label column, and not one of its values."""
        if not self._label or self._label not in (cell.casefold() for cell in row):
            return False
        if len(row) != self._width:
            return True
        clues = self._sample.clues(row)
        return not (clues.numbers and clues.familiar)

    def is_comment(self, row: Cells) -> bool:
        """Return whether the row starts with `#`, and not with a missing value such as #N/A."""
        return row[0].startswith("#") and not (row[0] and is_missing(row[0]))

    def is_comment_line(self, row: Cells) -> bool:
        """Return whether the row is a comment that could not be a data row."""
        return self.is_comment(row) and len(row) != self._width and row[0][1:2] in ("", " ", "#")

    def is_sparse(self, row: Cells) -> bool:
        """Return whether the row fills under half of the table, as a title or a group row does."""
        n_filled = sum(map(bool, row))
        if len(row) == self._width:
            return n_filled < _SPARSE_SHARE * self._width
        return n_filled <= _SPARSE_SHARE * self._width

    def is_key_and_value(self, row: Cells) -> bool:
        """Return whether the row is like `Exported:,2024-01-31`, and not like `Name:,Age:`."""
        first, *others = filter(None, row)
        return first.endswith(":") and not any(cell.endswith(":") for cell in others)

    def may_be_title(self, row: Cells) -> bool:
        return self.is_comment(row) or self.is_sparse(row) or self.is_key_and_value(row)

    def is_surely_title(self, row: Cells) -> bool:
        """Return whether the row is a title or comment, even with no header below it."""
        if len(row) != self._width:
            return not self.is_surely_data(row)
        clues = self._sample.clues(row)
        if clues.for_data:
            return False
        if self.is_comment(row):
            return bool(clues.words) or row[0].startswith("# ")
        if any(row[1:]):
            n_filled = sum(map(bool, row))
            is_lone_pair = n_filled == _KEY_AND_VALUE_CELLS and n_filled < self._width
            return is_lone_pair and self.is_key_and_value(row)
        is_only_phrase = " " in row[0] and not self._sample.columns[0].has_phrases
        return bool(clues.words) or is_only_phrase

    def is_surely_data(self, row: Cells) -> bool:
        """Return whether the row is data, whatever comes below it."""
        if self.names_label(row):
            return False
        if len(row) != self._width:
            return self._is_ragged_data(row)
        if self.may_be_title(row):
            clues = self._sample.clues(row)
            return bool(clues.numbers and clues.familiar and not clues.words)
        return self._resembles_data(row)

    def may_be_header(self, row: Cells) -> bool:
        """Return whether the row could name the columns. It may be one cell short or long."""
        if abs(len(row) - self._width) > 1:
            return False
        if self.names_label(row):
            return True
        if len(row) != self._width:
            is_numpy_header = row[0] == "#" and len(row) > self._width
            return is_numpy_header or not self.may_be_title(row)
        if self.is_sparse(row) or self._resembles_data(row):
            return False
        if self._label_is_position and self.is_comment(row):
            return False
        # Only a first column, the index, goes without a name.
        named = [row[index] for index in self._number_columns if index]
        return not named or not all(map(is_missing, named)) or bool(self._sample.clues(row).words)

    def could_be_data(self, header: Cells) -> bool:
        """Return whether a row that was taken for the header might as well be an odd first row.

        `Ann,maybe` above other text differs in nothing from `name,answer`.
        """
        if len(header) != self._width or not header[0] or self.names_label(header):
            return False
        if named_like_label(header) or self._has_numbers_as_names(header):
            return False
        if named_like_id(header[0]) and not any(map(str.isdigit, header[0])):
            return False
        words = {header[index].casefold() for index in self._number_columns}
        if len(words) + self._sample.clues(header).unfamiliar >= _MIN_TELLING_ODD_CELLS:
            return False
        return len(words) < (_MIN_TELLING_WORDS if self._label_is_position else 1)

    def is_full_header(self, row: Cells) -> bool:
        """Return whether the row names nearly every column, and looks like no title."""
        is_full = sum(map(bool, row)) >= _NEARLY_ALL * self._width
        return is_full and not self.may_be_title(row) and self.may_be_header(row)

    def is_all_words(self, row: Cells) -> bool:
        """Return whether the row is full, and each number column has a word in it."""
        if len(row) != self._width or not all(row[1:]):
            return False
        clues = self._sample.clues(row)
        n_unnamed = 0 if row[0] else 1  # an index may have no name
        return not clues.for_data and clues.words >= len(self._number_columns) - n_unnamed

    def is_units_or_description(self, row: Cells) -> bool:
        """Return whether a row under the header describes the columns."""
        if len(row) != self._width:
            return False
        if all(map(_RULE.fullmatch, row)):
            return True
        clues = self._sample.clues(row)
        if not clues.familiar and self._is_bracketed(row):
            return True
        if clues.for_data:
            return False
        units = [cell for cell in row if cell and cell != _NO_UNIT]
        if clues.words == len(units) and all(map(_UNIT.fullmatch, units)):
            return True
        words = {row[index].casefold() for index in self._number_columns}
        if len(words) == 1 and all(row) and not any(map(_UNIT.fullmatch, words)):
            return False  # one word in every number, such as "pending", stands for missing values
        # The first column is often an id, which has no unit.
        n_wanted = sum(index > 0 or bool(row[index]) for index in self._number_columns)
        return clues.words >= max(_MIN_TELLING_WORDS, _NEARLY_ALL * n_wanted)

    def count_names(self, row: Cells) -> int:
        """Return how many distinct cells could be a column's name."""
        names = (cell for cell in row if cell and not _UNIT.fullmatch(cell))
        return len({name.casefold() for name in names if not _BRACKETED.fullmatch(name)})

    def _is_bracketed(self, row: Cells) -> bool:
        """Return whether every filled cell is in brackets, as units are and the data is not."""
        filled = [
            (cell, each) for cell, each in zip(row, self._sample.columns, strict=True) if cell
        ]
        if not all(_BRACKETED.fullmatch(cell) for cell, _ in filled):
            return False
        # Accountants write -5 as (5), and a column of lists is bracketed in every row.
        return any(
            not (column.is_numeric and is_number(cell[1:-1]))
            and sum(map(_is_in_brackets, column.counts)) == 1
            for cell, column in filled
        )

    def _is_ragged_data(self, row: Cells) -> bool:
        """Return whether a row of another width is damaged data, to be reported and not skipped."""
        if len(row) == 1 or self.is_comment(row) or self.is_key_and_value(row):
            return False
        n_numbers = sum(map(is_number, row))
        if n_numbers > _RAGGED_NUMBER_SHARE * len(row):
            return not self._numbers_columns_in_order(row)
        first, last = self._sample.columns[0], self._sample.columns[-1]
        ends_in_category = not last.is_numeric and last.counts[row[-1].casefold()] > 1
        return bool(n_numbers) and (
            (ends_in_category and bool(row[-1]))
            or (not first.is_numeric and first.has_pattern_of(row[0]))
        )

    def _resembles_data(self, row: Cells) -> bool:
        """Return whether a row of the table's width has more clues for data than for names."""
        clues = self._sample.clues(row)
        if clues.numbers:
            return clues.for_data >= clues.words and not self._has_numbers_as_names(row)
        has_few_words = clues.words < _MIN_TELLING_WORDS
        if self._label_is_position and (clues.familiar or not row[-1]) and has_few_words:
            return clues.words + clues.unfamiliar <= clues.familiar + 1
        n_unnamed = row[1:].count("") if clues.familiar else 0
        return clues.familiar + n_unnamed > clues.words + clues.unfamiliar

    def _numbers_columns_in_order(self, row: Cells) -> bool:
        """Return whether the row's numbers go 0, 1, 2 and so on, as pandas names columns."""
        numbers = [cell for cell in row if is_number(cell)]
        return numbers == [str(position) for position in range(len(numbers))]

    def _has_numbers_as_names(self, row: Cells) -> bool:
        """Return whether the row's numbers are positions, years or wavelengths."""
        clues = self._sample.clues(row)
        if clues.familiar or self._label_is_position:
            return False
        cells = [(row[index], index) for index in self._number_columns if is_number(row[index])]
        parsed = (parse_number(cell, ".") for cell, _ in cells)
        numbers = [float(number) for number in parsed if number is not None]
        if not numbers or len(numbers) < clues.numbers:
            return False
        are_far = (self._sample.columns[index].is_far_from(cell) for cell, index in cells)
        has_text = bool(clues.words or clues.unfamiliar)
        steps = {second - first for first, second in pairwise(numbers)}
        if steps in ({1}, {-1}) and (len(numbers) >= _MIN_NAME_NUMBERS or numbers[0] == 0):
            return bool(clues.words) or len(numbers) >= _MIN_MONOTONIC_RUN or any(are_far)
        is_monotonic = all(step > 0 for step in steps) or all(step < 0 for step in steps)
        if not is_monotonic:
            return False
        if len(numbers) >= _MIN_MONOTONIC_RUN:
            return has_text
        are_close = 0 < max(numbers) <= _NAME_NUMBERS_FACTOR * min(numbers)
        are_enough = len(numbers) >= _MIN_NAME_NUMBERS or bool(clues.words)
        return has_text and are_close and are_enough and all(are_far)


def _is_in_brackets(cell: str) -> bool:
    return _BRACKETED.fullmatch(cell) is not None
