"""Find a CSV file's header and first data row among titles, comments and units rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cksmote_cli.columns.numbers.grammar import is_number
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.csv.dialect import BLANKS, Dialect
from cksmote_cli.tables.csv.row_classifier import Cells, RowClassifier
from cksmote_cli.tables.csv.row_clues import TableSample

# Why a line above the data is not data, as the report words it.
TITLES = "title lines"
COMMENTS = "comment lines"
UNITS = "units or description rows"
SEP_LINES = "sep= lines"

# How many rows of the table's width may lie above the header.
_MAX_TITLE_ROWS = 50
# It takes this many rows to show what a table's rows are like.
_MIN_TABLE_ROWS = 2
# How many of the first part's rows help to judge a later part.
_MAX_BORROWED_ROWS = 100
# A first name such as `#` or `#id`, where a comment would have a space.
_HASH_NAME = re.compile(r"#(?![ #])")
# Excel's `sep=;` line, once split into cells and joined again.
_SEP_CELLS = re.compile(r"sep=.?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    """A record that is not blank, and the entries of the file's first lines that it covers."""

    cells: list[str]
    first_line: int
    stop_line: int


@dataclass(frozen=True)
class Preamble:
    """What lies above a file's data: the header, if there is one, and the rows that are skipped.

    Attributes:
        names: A name for every column, empty where the header gives none.
        data_line: The line at which the data starts.
        skipped: The rows above the data other than the header, each with the reason.
        data: The first data rows.
        is_header_doubtful: Whether the header could be a row of data, and no option settles it.
    """

    header: Row | None
    names: list[str]
    data_line: int
    skipped: list[tuple[Row, str]]
    data: list[Row]
    is_header_doubtful: bool = False


def split_rows(lines: list[str], dialect: Dialect) -> list[Row]:
    """Return the rows that are not blank, with their lines, counted from 0."""
    reader = dialect.split_lines(lines)
    rows, line = [], 0
    for cells in reader:
        if "".join(cells).strip(BLANKS):
            rows.append(Row(cells, line, reader.line_num))
        line = reader.line_num
    return rows


def table_width(rows: list[Row]) -> int:
    """Return the usual number of cells in a row. Comments and one-cell titles have no say."""
    uncommented = [row for row in rows if not row.cells[0].startswith("#")]
    voters = uncommented if len(uncommented) >= _MIN_TABLE_ROWS else rows
    counts = Counter(len(row.cells) for row in voters)
    n_lone_cells = counts[1]
    if n_lone_cells <= _MAX_TITLE_ROWS and counts.total() - n_lone_cells >= _MIN_TABLE_ROWS:
        del counts[1]
    return max(counts, key=lambda width: (counts[width], width))


def find_preamble(
    rows: list[Row], width: int, options: ReadOptions, first_part: Preamble | None = None
) -> Preamble:
    """Return what lies above the data of a file whose first `rows` are given.

    For a later part of a table, `first_part` gives the header to look for, and more rows to show
    what the columns hold, since the part itself may have very few.
    """
    skipped = []
    if rows and _SEP_CELLS.fullmatch("".join(rows[0].cells)):
        skipped, rows = [(rows[0], SEP_LINES)], rows[1:]
    known_rows = first_part.data[:_MAX_BORROWED_ROWS] if first_part else []
    sample = TableSample([row.cells for row in [*rows, *known_rows]], width)
    classifier = RowClassifier(sample, options.label)
    known_header = first_part.header if first_part else None
    finder = _HeaderFinder(rows, width, classifier, options)
    header_index, data_index = finder.locate(_trimmed(known_header) if known_header else None)

    for index, row in enumerate(rows[:data_index]):
        if header_index is not None and index > header_index:
            skipped.append((row, COMMENTS if classifier.is_comment_line(_trimmed(row)) else UNITS))
        elif index != header_index:
            skipped.append((row, COMMENTS if classifier.is_comment(_trimmed(row)) else TITLES))
    data_line = max((row.stop_line for row, _ in skipped), default=0)
    if header_index is None:
        return Preamble(
            header=None,
            names=[""] * width,
            data_line=data_line,
            skipped=skipped,
            data=rows[data_index:],
        )
    names = _fitted_names(rows[header_index].cells, width, rows[data_index:])
    data_line = max(data_line, rows[header_index].stop_line)
    return Preamble(
        header=rows[header_index],
        names=names,
        data_line=data_line,
        skipped=skipped,
        data=rows[data_index:],
        is_header_doubtful=options.header is None
        and not skipped
        and classifier.could_be_data(_trimmed(rows[header_index])),
    )


def _is_spaced(row: Row) -> bool:
    """Return whether a space follows every delimiter, as it does each comma of a sentence."""
    return all(cell.startswith(" ") for cell in row.cells[1:])


def _trimmed(row: Row) -> Cells:
    return [cell.strip(BLANKS) for cell in row.cells]


class _HeaderFinder:
    """Searches a file's first rows. Positions are indices into those rows."""

    def __init__(
        self, rows: list[Row], width: int, classifier: RowClassifier, options: ReadOptions
    ) -> None:
        self._as_written = rows
        self._rows = [_trimmed(row) for row in rows]
        self._width, self._classifier, self._options = width, classifier, options

    def locate(self, known_header: Cells | None) -> tuple[int | None, int]:
        """Return the position of the header, if there is one, and of the first data row."""
        if not self._rows:
            return None, 0
        wants_header = self._options.header
        if self._options.skip_lines is not None:  # the user has said where the table starts
            if wants_header is not None:
                return (0, 1) if wants_header else (None, 0)
            first = self._rows[0]
            is_data = self._classifier.is_surely_data(first)
            is_header = self._classifier.may_be_header(first) and not is_data
            return (0, self._data_below(0)) if is_header or first == known_header else (None, 0)
        if wants_header is False:
            return None, self._below_titles(keep_full_rows=True)
        header = self._find_header(known_header)
        if header is None:
            start = self._below_titles(keep_full_rows=False)
            if not wants_header or start == len(self._rows):
                return None, start
            header = start
        return header, self._data_below(header)

    def _below_titles(self, *, keep_full_rows: bool) -> int:
        """Return the position of the first row that is not surely a title or comment."""
        for index, row in enumerate(self._rows):
            is_kept = keep_full_rows and len(row) == self._width
            if is_kept or not self._classifier.is_surely_title(row):
                return index
        return len(self._rows)

    def _find_header(self, known_header: Cells | None) -> int | None:
        """Return the header: the first part's, or a row that names the label, or the best one."""
        rows, classifier = self._rows, self._classifier
        above_data = self._rows_above_data(known_header)
        if known_header in rows[:above_data]:
            return rows.index(known_header)
        candidates = [index for index in range(above_data) if classifier.may_be_header(rows[index])]
        naming = [index for index in candidates if classifier.names_label(rows[index])]
        if naming:
            return min(naming, key=lambda index: classifier.may_be_title(rows[index]))
        header = None
        for index in candidates:
            if header is None or self._is_better_header(index, header):
                header = index
            elif classifier.is_full_header(rows[header]):
                break
        return header

    def _rows_above_data(self, known_header: Cells | None) -> int:
        """Return how many rows lie above the first one that is surely data."""
        n_full = 0
        for index, row in enumerate(self._rows):
            if row == known_header:
                return index + 1
            n_full += len(row) == self._width and not self._classifier.is_comment(row)
            if n_full > _MAX_TITLE_ROWS or self._classifier.is_surely_data(row):
                return index
        return len(self._rows)

    def _is_better_header(self, lower: int, upper: int) -> bool:
        """Return whether the row `lower` holds the names, and `upper` only a title or groups."""
        classifier, below, above = self._classifier, self._rows[lower], self._rows[upper]
        if any(self._may_be_data(row) for row in self._rows[upper + 1 : lower]):
            return False
        is_hash_header = len(above) == self._width and _HASH_NAME.match(above[0])
        if (classifier.may_be_title(above) and not is_hash_header) or self._is_set_apart(
            upper, lower
        ):
            return classifier.is_all_words(below)
        if not classifier.has_number_columns or not classifier.is_all_words(below):
            return False
        # A header may leave its index unnamed. A row of group names has more gaps or repeats.
        if len(above) != self._width or len(set(filter(None, above))) < self._width - 1:
            return True
        is_wording = classifier.is_units_or_description(below)
        return is_wording and classifier.count_names(below) > classifier.count_names(above)

    def _is_set_apart(self, upper: int, lower: int) -> bool:
        """Return whether `upper` is a sentence with commas in it, or has a blank line under it."""
        above, below = self._as_written[upper], self._as_written[lower]
        # Some files have a blank line under every row.
        has_gap = self._has_gap_under(upper) and not self._has_gap_under(lower)
        is_sentence = _is_spaced(above) and not _is_spaced(below)
        # Without number columns, nothing shows that the lower row is names and not data.
        return (has_gap or is_sentence) and self._classifier.has_number_columns

    def _has_gap_under(self, index: int) -> bool:
        row, *following = self._as_written[index : index + 2]
        return bool(following) and following[0].first_line > row.stop_line

    def _may_be_data(self, row: Cells) -> bool:
        classifier = self._classifier
        is_full = len(row) == self._width and not classifier.may_be_title(row)
        return is_full and not classifier.is_all_words(row)

    def _data_below(self, header: int) -> int:
        """Return the position of the first data row under the header."""
        classifier, index = self._classifier, header + 1
        while index < len(self._rows) and self._rows[index] != self._rows[header]:
            row = self._rows[index]
            if not (classifier.is_comment_line(row) or classifier.is_units_or_description(row)):
                break
            index += 1
        return index


def _fitted_names(names: list[str], width: int, rows: Sequence[Row]) -> list[str]:
    """Return the names, mended if they are one too many or too few for a known reason."""
    full = [row.cells for row in rows if len(row.cells) == width]
    if len(names) == width + 1 and not names[-1].strip():
        return names[:-1]
    if len(names) == width + 1 and names[0] == "#":  # as NumPy writes it
        return names[1:]
    if len(names) == width - 1 and len(full) >= _MIN_TABLE_ROWS:
        if not any(cells[-1].strip() for cells in full):
            return [*names, ""]
        firsts = {cells[0].strip() for cells in full}
        is_measured = any(is_number(cell) and not cell.lstrip("-").isdigit() for cell in firsts)
        if len(firsts) == len(full) and not is_measured:  # R's row names
            return ["", *names]
    return names
