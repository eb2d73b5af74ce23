"""Find a CSV file's header and first data row among titles, notes and group rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from cksmote_cli.settings import ReadOptions
from cksmote_cli.tables.dialect import Dialect
from cksmote_cli.tables.sniffing import NUMBER, SEP_LINE

_TITLE_ROWS = 50  # how far down the data may start without --skip-lines
_TYPED_ROWS = 40
_NOT_A_NAME = re.compile(r"(|[?.-]+|n/?a|nan|null|none|[-+]?inf|#.*[!?A]|\\n)$", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]$|(-+|%|kg|g|cm|mm|km|m|s|ms|usd|eur|years?|days?|°[cf])$", re.IGNORECASE
)
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totaal|totale|totaux|sum|summe|gesamt\w*|合計|合计|итого)"
    r"( (all|sum|result|g[eé]n[eé]ral|geral))?:?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Row:
    cells: list[str]
    first_line: int
    stop_line: int


@dataclass(frozen=True)
class Layout:
    """`names` has an entry for every column, empty where the header gives none.

    `above` has the rows above the data that are not blank, the header among them.
    """

    header: Row | None
    names: list[str]
    data_line: int
    above: list[Row]
    n_skipped: int


def split_rows(lines: list[str], dialect: Dialect, skip: int = 0) -> list[Row]:
    """The rows that are not blank, with their lines, counted from 0."""
    reader = dialect.split_lines(lines[skip:])
    rows, line = [], skip
    for cells in reader:
        if "".join(cells).strip():
            rows.append(Row(cells, line, skip + reader.line_num))
        line = skip + reader.line_num
    return rows


def is_totals(cells: list[str]) -> bool:
    """A word such as 'Total', then nothing but numbers."""
    filled = [text for cell in cells if not _NOT_A_NAME.match(text := cell.strip())]
    return bool(filled and _TOTAL.match(filled[0])) and all(map(NUMBER.match, filled[1:]))


def find_layout(lines: list[str], dialect: Dialect, options: ReadOptions) -> Layout | None:
    """None when the lines hold no cell."""
    skip = options.skip_lines or int(SEP_LINE.match(lines[0]) is not None)
    rows = split_rows(lines, dialect, skip)
    if not rows:
        return None
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if options.skip_lines is not None and options.header is not None:
        header, data = (0, 1) if options.header else (None, 0)
    else:
        header, data = _Finder([row.cells for row in rows], width, options).locate()
    n_skipped = skip + data - (header is not None)
    if header is None:
        names = [""] * len(rows[data].cells)
        return Layout(None, names, rows[data].first_line, rows[:data], n_skipped)
    names = _fitted(rows[header].cells, width, rows[data:])
    return Layout(rows[header], names, rows[data - 1].stop_line, rows[:data], n_skipped)


@dataclass(frozen=True)
class _Clues:
    """How a row's cells compare with their columns.

    Over columns of numbers it has `numbers` and `words`. Over the others it has values that are
    `seen` in other rows, and values that are `unseen` although the column has only a few.
    """

    numbers: int = 0
    words: int = 0
    seen: int = 0
    unseen: int = 0


class _Finder:
    def __init__(self, rows: list[list[str]], width: int, options: ReadOptions) -> None:
        self._rows = [[cell.strip() for cell in row] for row in rows]
        self._width, self._options = width, options
        self._label = (options.label or "").strip().casefold()
        self._by_position = re.fullmatch(r"column\d+", self._label) is not None
        full = [tuple(row) for row in self._rows if len(row) == width]
        self._copies = Counter(full)
        self._values = [Counter(column) for column in zip(*full, strict=True)]
        self._is_numeric = [
            _mostly_numbers(column)
            for column in zip(*(full[1:] or full)[-_TYPED_ROWS:], strict=True)
        ]

    def locate(self) -> tuple[int | None, int]:
        """The indices of the header, if there is one, and of the first data row."""
        candidates: list[int] = []
        for at, row in enumerate(self._rows[:_TITLE_ROWS]):
            if any(self._is_whole_header(self._rows[above]) for above in candidates):
                if not self._is_note_under_header(row):
                    break
            elif self._is_data(row):
                break
            candidates.append(at)
        else:  # nothing looks like data, so nothing is taken for a title
            candidates = [0]
        data = len(candidates)
        header = max(candidates, key=self._rank, default=None)
        if header is not None and self._is_title(self._rows[header]):
            header = None
        if self._options.header is False:
            return None, data if header is None else header
        if header is None and self._options.header:
            return data, data + 1
        return header, min(data, len(self._rows) - (header is None))

    def _clues(self, row: list[str]) -> _Clues:
        found: Counter[str] = Counter()
        n_copies = self._copies[tuple(row)]  # a repeated header does not vouch for itself
        for cell, values, is_numeric in zip(row, self._values, self._is_numeric, strict=True):
            if _NOT_A_NAME.match(cell):
                continue
            if is_numeric:
                found["numbers" if NUMBER.match(cell) else "words"] += 1
            elif values[cell] > n_copies or 4 * n_copies > values.total() > 20:
                found["seen"] += 1
            elif 4 * len(values) <= values.total():
                found["unseen"] += 1
        return _Clues(**found)

    def _holds_label(self, row: list[str]) -> bool:
        return bool(self._label) and self._label in (cell.casefold() for cell in row)

    def _is_title(self, row: list[str]) -> bool:
        filled = list(filter(None, row))
        if self._holds_label(row) or (row[0] == "#" and len(row) == self._width + 1):
            return False
        is_note = filled[0].endswith(":") or (filled[0][0] == "#" and len(row) != self._width)
        return is_note or 2 * len(filled) + (len(row) == self._width) <= self._width

    def _is_whole_header(self, row: list[str]) -> bool:
        if row[0].startswith("#") or self._is_title(row):  # a comment may be followed by more
            return False
        is_full = sum(map(bool, row)) >= 0.8 * self._width and abs(len(row) - self._width) <= 1
        return is_full or self._holds_label(row)

    def _is_data(self, row: list[str]) -> bool:
        if len(row) != self._width:  # a ragged row is data too, and will be reported
            n_numbers = sum(NUMBER.match(cell) is not None for cell in row)
            return 2 * n_numbers > len(row) and not self._is_title(row) and row is not self._rows[0]
        clues = self._clues(row)
        if self._holds_label(row) and not (clues.numbers and clues.seen):
            return False
        if clues.seen + self._by_position > clues.words + clues.unseen and clues.seen:
            return True
        if clues.numbers and self._is_title(row):
            return not clues.words and not row[0].endswith(":")
        return clues.numbers > clues.words and not self._has_numbers_as_names(row, clues)

    def _has_numbers_as_names(self, row: list[str], clues: _Clues) -> bool:
        """Positions, years and wavelengths run one way from left to right."""
        numbers = [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]
        if clues.seen or self._by_position or len(numbers) < clues.numbers:
            return False
        steps = {second - first for first, second in pairwise(numbers)}
        if steps == {1} and (len(numbers) > 2 or numbers[0] == 0):
            return bool(clues.words or clues.unseen) or self._copies[tuple(row)] == 1
        runs_one_way = min(steps, default=1) > 0 or (len(numbers) > 2 and max(steps) < 0)
        return runs_one_way and bool(clues.words or clues.unseen)

    def _is_note_under_header(self, row: list[str]) -> bool:
        """Units, a rule of dashes, or the real names under a full row of group names."""
        if len(row) != self._width:
            return False
        clues = self._clues(row)
        is_rule = all(re.fullmatch("--+", cell) for cell in row)
        is_wording = bool(clues.words) or self._holds_label(row)
        return is_rule or (is_wording and not clues.numbers and not clues.seen)

    def _rank(self, at: int) -> tuple[bool, bool, int, int]:
        """The header holds the label, or else the most distinct names, or else stands lowest."""
        row = self._rows[at]
        names = {cell.casefold() for cell in row if cell and not _UNIT.match(cell)}
        fits = abs(len(row) - self._width) <= 1 and not self._is_title(row)
        return fits, self._holds_label(row), len(names), at


def _mostly_numbers(column: tuple[str, ...]) -> bool:
    cells = [cell for cell in column if not _NOT_A_NAME.match(cell)]
    return sum(NUMBER.match(cell) is not None for cell in cells) > 0.6 * len(cells)


def _fitted(names: list[str], width: int, rows: list[Row]) -> list[str]:
    """Mend a header that is one cell off for a known reason. Any other makes the rows ragged."""
    full = [row.cells for row in rows if len(row.cells) == width]
    if len(names) == width + 1 and not names[-1].strip():
        return names[:-1]
    if len(names) == width + 1 and names[0] == "#":  # as NumPy writes it
        return names[1:]
    if len(names) == width - 1 and len(full) > 1:
        if not any(cells[-1].strip() for cells in full):
            return [*names, ""]
        firsts = {cells[0] for cells in full}
        is_measured = any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in firsts)
        if len(firsts) == len(full) and not is_measured:  # R's row names
            return ["", *names]
    return names
