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
_TYPED_COLUMNS = 200
_NOT_A_NAME = re.compile(r"(|[?.-]+|n/?a|nan|null|none|[-+]?inf\w*|#.*[!?A]|\\n)$", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].*[)\]]$|(%|kg|g|cm|mm|km|m|s|ms|usd|eur|years?|days?|°[cf])$", re.IGNORECASE
)
_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totaal|totale|totaux|sum|summe|gesamt\w*|合計|合计|"
    r"итого)( \w+)?:?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Row:
    cells: list[str]
    first_line: int
    stop_line: int


@dataclass(frozen=True)
class Layout:
    """`names` has an entry for every column, empty where the header gives none."""

    header: Row | None
    names: list[str]
    data_line: int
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
    filled = [cell.strip() for cell in cells if cell.strip()]
    return bool(filled and _TOTAL.match(filled[0])) and all(map(NUMBER.match, filled[1:]))


def find_layout(lines: list[str], dialect: Dialect, options: ReadOptions) -> Layout | None:
    """None when the lines hold no cell."""
    skip = options.skip_lines or int(SEP_LINE.match(lines[0]) is not None)
    rows = split_rows(lines, dialect, skip)
    if not rows:
        return None
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    if options.skip_lines is not None and options.header is not None:
        header, data = (0, 1) if options.header else (None, 0)
    else:
        header, data = _locate(rows, width, options)
    n_skipped = skip + data - (header is not None)
    if header is None:
        return Layout(None, [""] * len(rows[data].cells), rows[data].first_line, n_skipped)
    names = _fitted(rows[header].cells, width, rows[data:])
    return Layout(rows[header], names, rows[data - 1].stop_line, n_skipped)


def _locate(rows: list[Row], width: int, options: ReadOptions) -> tuple[int | None, int]:
    """The indices of the header, if there is one, and of the first data row."""
    # A title has few cells, or is padded with empty ones.
    top = 0
    if options.skip_lines is None:
        top = next((at for at, row in enumerate(rows[:_TITLE_ROWS]) if _fills(row, width)), 0)
    if options.header is False:
        return None, top
    full = [row.cells for row in rows[top + 1 :] if len(row.cells) == width]
    numeric = _numeric_columns(full[-_TYPED_ROWS:])
    data = top
    while data < min(len(rows) - 1, _TITLE_ROWS) and _is_wording(rows[data].cells, numeric, width):
        data += 1
    header = max(range(top, data), key=lambda at: _rank(rows, at, options.label), default=None)
    below = [row.cells for row in rows[data + 1 :] if len(row.cells) == width]
    if header is None or not _fills(rows[header], width, share=0.8):
        first = rows[data].cells
        if _names_columns(first, below, numeric, options.label):
            return data, data + 1
        if header is None and (options.header or len(first) != width):
            return data, data + 1
    if header is None:
        return None, data
    # Under the header only units or notes are skipped; a ragged row is left to be reported.
    ragged = (at for at in range(header + 1, data) if len(rows[at].cells) != width)
    return header, next(ragged, data)


def _fills(row: Row, width: int, share: float = 0.5) -> bool:
    """Whether the row could belong to the table."""
    filled = [cell.strip() for cell in row.cells if cell.strip()]
    is_note = filled[0].endswith(":") or (filled[0].startswith("#") and len(row.cells) != width)
    if len(row.cells) == width and (len(filled) > 2 or any(map(NUMBER.match, filled))):
        return not is_note and (share <= 0.5 or len(filled) >= share * width)
    return len(filled) > share * width - (len(row.cells) == width == 2) and not is_note


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    numeric = []
    for index, column in enumerate(zip(*rows, strict=True)):
        cells = [cell.strip() for cell in column if not _NOT_A_NAME.match(cell.strip())]
        if cells and sum(NUMBER.match(cell) is not None for cell in cells) > 0.6 * len(cells):
            numeric.append(index)
        if len(numeric) == _TYPED_COLUMNS:
            break
    return numeric


def _is_wording(cells: list[str], numeric: list[int], width: int) -> bool:
    """Whether the row has words, and no number, where the rows below have numbers."""
    above = [cells[at].strip() for at in numeric] if len(cells) == width else cells
    words = [cell for cell in above if not _NOT_A_NAME.match(cell)]
    return bool(numeric and words) and not any(map(NUMBER.match, words))


def _rank(rows: list[Row], at: int, label: str | None) -> tuple[bool, int, int]:
    """The header holds the label, or else the most distinct names, or else stands lowest."""
    names = {cell.strip().casefold() for cell in rows[at].cells} - {""}
    has_label = label is not None and label.strip().casefold() in names
    return has_label, len(names) - sum(_UNIT.match(name) is not None for name in names), at


def _names_columns(
    first: list[str], below: list[list[str]], numeric: list[int], label: str | None
) -> bool:
    """Whether a first row is a header although not all of it is plainly wording."""
    if not below or len(first) != len(below[0]):
        return not below and not any(NUMBER.match(cell.strip()) for cell in first)
    cells = [cell.strip() for cell in first]
    words = [
        at for at, cell in enumerate(cells) if not (NUMBER.match(cell) or _NOT_A_NAME.match(cell))
    ]
    values = {at: {row[at].strip() for row in below} for at in words}
    fresh = [at for at in words if cells[at] not in values[at]]
    if label is not None and any(cells[at].casefold() == label.strip().casefold() for at in fresh):
        return True
    if not numeric:
        return 2 * len(fresh) > len(words)
    over_numbers = [at for at in fresh if at in numeric]
    if 2 * len(over_numbers) >= len(numeric):
        return True
    # Numbers as names (0, 1, 2 or years or wavelengths) rise from left to right.
    numbers = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = {second - first for first, second in pairwise(numbers)}
    if len(fresh) < len(words) or len(numbers) < sum(bool(NUMBER.match(cell)) for cell in cells):
        return False
    if steps == {1} and (len(numbers) > 2 or numbers[0] == 0) and cells not in below:
        return True
    over_few_values = any(4 * len(values[at]) <= len(below) for at in fresh)
    return bool(over_numbers or over_few_values) and min(steps, default=1) > 0


def _fitted(names: list[str], width: int, rows: list[Row]) -> list[str]:
    """Mend a header that is one cell off for a known reason. Any other makes the rows ragged."""
    full = [row.cells for row in rows if len(row.cells) == width]
    if len(names) == width + 1 and not names[-1].strip():
        return names[:-1]
    if len(names) == width - 1 and len(full) > 1:
        if not any(cells[-1].strip() for cells in full):
            return [*names, ""]
        firsts = {cells[0] for cells in full}
        if len(firsts) == len(full) and not any("." in cell for cell in firsts):  # R's row names
            return ["", *names]
    return names
