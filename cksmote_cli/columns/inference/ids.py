"""Recognise ids and running counts."""

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns import names
from cksmote_cli.columns.inference.evidence import Evidence

NAMED_LIKE_AN_ID = "distinct, and named like an id"

# Fewer rows can run 1, 2, 3 by chance.
_MIN_RUNNING_COUNT_ROWS = 8
# Fewer rows can fill their range by chance.
_MIN_SHUFFLED_COUNT_ROWS = 50
# A running count may have lost a few rows. It still keeps step with the rows in this share,
_MIN_IN_STEP_SHARE = 0.8
# or, once shuffled, spans at most this many times the rows.
_MAX_COUNT_SPAN = 1.02
# A sample may miss this share of a count's first numbers.
_UNSEEN_SHARE = 0.02
# Distinct numbers that span at most this many times the rows are too dense to be so by chance.
_DENSE_SPAN = 3
# Telephone and social security numbers have at least seven digits.
_MIN_LONG_ID = 10**6


def has_id_cells(column: Evidence) -> bool:
    """Return whether the cells are text or whole numbers. An id's name allows a few others."""
    if column.is_whole or (column.is_text and not column.notation):
        return True
    return names.named_like_id(column.name) and column.is_nearly_whole


def has_id_name(column: Evidence) -> bool:
    """Return whether the name is an id's. An unclear name needs cells that measure nothing."""
    if names.named_like_id(column.name):
        return True
    if not names.named_like_possible_id(column.name):
        return False
    if not column.notation:
        return True
    return not names.named_like_quantity(column.name) and column.numbers.min() >= _MIN_LONG_ID


def why_id(column: Evidence) -> str | None:
    """Return the reason to think that a column of text or whole numbers is an id, if any.

    An id gets values beyond all real ones, so numbers are never one by their order alone.
    """
    if not column.is_distinct:
        return None
    if has_id_name(column):
        return NAMED_LIKE_AN_ID
    if column.notation and names.named_like_quantity(column.name):
        return None
    if names.named_like_code(column.name) and _could_be_serial(column):
        return NAMED_LIKE_AN_ID
    if column.is_pandas_index:
        return "pandas index"
    # A program writes its unnamed index first. A later column has merely lost its name.
    unnamed = column.hints.unnamed
    if column.index in unnamed and (not column.notation or unnamed >= set(range(column.index))):
        return "distinct, and unnamed"
    if is_running_count(column) and _numbers_the_rows(column):
        return "running count"
    return None


def is_running_count(column: Evidence) -> bool:
    """Return whether a column runs 1, 2, 3, or did before the table was sorted by another."""
    if not (column.is_whole and column.is_distinct):
        return False
    numbers, positions = column.numbers, column.hints.positions
    if len(numbers) != len(positions) or len(numbers) < _MIN_RUNNING_COUNT_ROWS:
        return False
    if (np.abs(np.diff(numbers)) == np.diff(positions)).mean() >= _MIN_IN_STEP_SHARE:
        return True
    fills_range = span(numbers) + 1 <= _MAX_COUNT_SPAN * (positions[-1] + 1)
    return bool(fills_range) and column.n_values == len(numbers) >= _MIN_SHUFFLED_COUNT_ROWS


def span(numbers: FloatArray) -> float:
    """Return the largest less the smallest, which is infinite if no float holds it."""
    return float(numbers.max()) - float(numbers.min())


def _numbers_the_rows(column: Evidence) -> bool:
    """Return whether a running count is a row number, going by its name, place and start."""
    if names.named_like_row_counter(column.name):
        return True
    if column.index != 0 or not names.says_nothing(column.name):
        return False
    # Under a name that says nothing, 1901, 1902, 1903 are more likely years than row numbers.
    latest_start = max(column.hints.positions[0] + 1, _UNSEEN_SHARE * column.numbers.max())
    return bool(column.numbers.min() <= latest_start)


def _could_be_serial(column: Evidence) -> bool:
    """Return whether distinct cells are text, dense or in order, as serial numbers are."""
    if not column.notation or span(column.numbers) <= _DENSE_SPAN * column.hints.positions[-1]:
        return True
    # A table may well be sorted by a measurement such as `Reynolds number`.
    is_sorted = bool((np.diff(column.numbers) > 0).all())
    return is_sorted and not column.name.casefold().endswith(("number", "num"))
