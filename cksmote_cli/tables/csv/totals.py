"""Recognise a totals row: a file's last row, if it holds the sums of the columns above it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.grammar import (
    is_missing,
    is_number,
    parse_number,
    with_leading_minus,
)
from cksmote_cli.mapper import Mapper
from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.piece import CsvPiece
from cksmote_cli.tables.input_file import InputFile

TOTALS_ROWS = "totals rows"

_TOTAL_WORD = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totaal|totale|totaux|sum|summe|gesamt\w*|合計|合计|итого)"
    r"( (all|sum|result|g[eé]n[eé]ral|geral))?:?",
    re.IGNORECASE,
)
# The last row is sought in this many bytes for each column, and no fewer than the minimum.
_TAIL_BYTES_PER_COLUMN = 256
_MIN_TAIL_BYTES = 1 << 16
# Without a word such as "Total", a row is worth checking if most of its numbers are this many
# times larger than any in the rows just above it.
_MIN_LARGER_FACTOR = 1.5
_COMPARED_ROWS = 20
# A sum of few terms may equal a data row by chance, so a row with no such word needs more.
_MIN_TERMS_WITH_WORD = 2
_MIN_TERMS_WITHOUT_WORD = 5
# Adding floats in another order changes the last digits.
_RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Candidate:
    """A last row that may hold totals, at bytes `start` to `stop` of its file.

    `numbers` has the row's numbers by column, and `word` its "Total" or the like, if any.
    """

    start: int
    stop: int
    numbers: dict[int, str]
    word: str | None


class _ColumnSum(NamedTuple):
    """A column's sum, and its counts of non-zero numbers, of all numbers, and of rows."""

    total: float
    n_terms: float
    n_numbers: float
    n_rows: float


def find_candidate(file: InputFile, dialect: Dialect, span: range, width: int) -> Candidate | None:
    """Return the last line of `span` if it looks enough like totals to be worth adding up."""
    start = max(span.start, span.stop - max(_MIN_TAIL_BYTES, width * _TAIL_BYTES_PER_COLUMN))
    raw = file.read(start, span.stop)
    units = dialect.units(raw)
    ends = records.line_ends(units) + 1
    line_starts = (ends[ends < len(units)] * units.itemsize).tolist()[-_COMPARED_ROWS - 1 :]
    if start == span.start and len(line_starts) <= _COMPARED_ROWS:
        line_starts.insert(0, 0)
    if not line_starts or not raw:
        return None
    *above, last = (
        raw[first:stop].decode(dialect.encoding, "replace")
        for first, stop in zip(line_starts, [*line_starts[1:], len(raw)], strict=True)
    )
    cells = list(map(with_leading_minus, next(dialect.split_lines([last]))))
    if last.count(dialect.quote) % 2 or len(cells) > width + 1:
        return None
    numbers = {index: cell for index, cell in enumerate(cells[:width]) if is_number(cell)}
    texts = [cell.strip() for cell in cells if not is_number(cell) and not is_missing(cell)]
    word = next((text for text in texts if _TOTAL_WORD.fullmatch(text)), None)
    if not numbers or len(texts) > 1 or not (word or _is_much_larger(numbers, above, dialect)):
        return None
    return Candidate(start + line_starts[-1], span.stop, numbers, word)


def _is_much_larger(numbers: dict[int, str], lines_above: list[str], dialect: Dialect) -> bool:
    """Return whether most of `numbers` are well above any in the same column of `lines_above`."""
    rows: list[list[str]] = [next(dialect.split_lines([line]), []) for line in lines_above]
    n_allowed_misses = (len(numbers) - 1) // 2
    for index, cell in numbers.items():
        largest = max(
            (_magnitude(row[index]) for row in rows if index < len(row)), default=math.inf
        )
        if _magnitude(cell) <= _MIN_LARGER_FACTOR * largest:
            n_allowed_misses -= 1
            if n_allowed_misses < 0:
                return False
    return True


def _magnitude(cell: str) -> float:
    return abs(float(parse_number(cell, ".") or parse_number(cell, ",") or 0))


def holds_sums(candidate: Candidate, pieces: Sequence[CsvPiece], mapper: Mapper) -> bool:
    """Return whether the candidate's numbers are the sums of the rows in `pieces`."""
    has_comma = any("," in cell for cell in candidate.numbers.values())
    is_comma_free = all(piece.dialect.delimiter == "," for piece in pieces) and not has_comma
    decimal_marks = ["."] if is_comma_free else [".", ","]
    for mark in decimal_marks:
        stated = {index: parse_number(cell, mark) for index, cell in candidate.numbers.items()}
        totals = {index: total for index, total in stated.items() if total is not None}
        if totals and pieces:
            by_piece = np.array(list(mapper(partial(_add_up, list(totals), mark), pieces)))
            sums = [_ColumnSum(*column) for column in by_piece.sum(axis=0)]
            if _agree(list(totals.values()), sums, has_word=bool(candidate.word)):
                return True
    return False


def _agree(totals: list[Decimal], sums: list[_ColumnSum], *, has_word: bool) -> bool:
    """Return whether enough of `totals` are the sums of their columns."""
    n_sums = n_others = 0
    min_terms = _MIN_TERMS_WITH_WORD if has_word else _MIN_TERMS_WITHOUT_WORD
    for total, (added, n_terms, n_numbers, n_rows) in zip(totals, sums, strict=True):
        value = float(total)
        if _is_rounded(added, total, n_terms):
            n_sums += int(n_terms >= min_terms)
        elif has_word and not n_numbers and value == n_rows:
            n_sums += 1  # a count of the rows, under a column of text
        elif value != n_rows and not (n_numbers and _is_rounded(added / n_numbers, total, 1)):
            n_others += 1  # neither a count nor an average, which totals rows also hold
    max_others = n_sums if has_word else 0
    return n_sums > 0 and n_others <= max_others


def _is_rounded(exact: float, stated: Decimal, n_terms: float) -> bool:
    """Return whether `stated` is `exact`, but for rounding to the places that it shows."""
    exponent = min(int(stated.as_tuple().exponent), 0)
    # A spreadsheet adds exact values but saves rounded ones, and those errors pile up.
    n_last_places = math.sqrt(n_terms) if exponent < 0 and n_terms > 1 else 0.5
    tolerance = n_last_places * 10.0**exponent
    return math.isclose(exact, float(stated), rel_tol=_RELATIVE_TOLERANCE, abs_tol=tolerance)


def _add_up(columns: list[int], decimal_mark: str, piece: CsvPiece) -> list[_ColumnSum]:
    """Return the sum of each of `columns` in one piece."""
    cells = piece.read().cells
    sums = []
    for index in columns:
        values = _as_floats(cells.column(index), decimal_mark)
        values = values[np.isfinite(values)]
        n_terms = int(np.count_nonzero(values))
        sums.append(_ColumnSum(float(values.sum()), n_terms, len(values), len(cells)))
    return sums


def _as_floats(column: Array, decimal_mark: str) -> FloatArray:
    """Return the column's numbers, with NaN for any other cell."""
    if decimal_mark == ".":
        try:  # Arrow is far faster, and reads most columns
            return np.asarray(column.cast(pa.float64()).to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            pass
    coded = column.drop_null().dictionary_encode()
    texts = (with_leading_minus(str(text)) for text in coded.dictionary.to_pylist())
    numbers = (parse_number(text, decimal_mark) for text in texts)
    distinct = np.array([math.nan if number is None else float(number) for number in numbers])
    return np.asarray(distinct[coded.indices.to_numpy()])
