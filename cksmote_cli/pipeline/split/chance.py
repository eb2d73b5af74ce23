"""Decide whether chance explains a table's equal rows.

In a table of a few categories most rows have copies, and so would any fresh row: there, copies on
both sides of a split leak nothing. A "set" is the rows that are equal to each other.
"""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.pipeline.split.hashing import Hashes, is_first_appearance, numbers_of

# Chance explains up to this many times the pairs of equal rows that independent columns would
# give, because real columns depend on each other, plus this many standard deviations.
_CHANCE_FACTOR = 2
_CHANCE_DEVIATIONS = 3
# A column is a category if it has at most this many values, with this many rows for each.
_MAX_CATEGORY_VALUES = 100
_ROWS_PER_CATEGORY_VALUE = 10
# Possible rows are few, however the columns depend on each other, when independent columns would
# give each row this many copies, or when a table of categories has this many rows per distinct row.
_CROWDED_CHANCE_COPIES = 5
_CROWDED_ROWS_PER_SET = 20
# With more values than this, a column that nearly tells the distinct rows apart is no category.
_FEW_VALUES = 10
# A common row has at least this many copies, which make at least this share of the table.
_MIN_COMMON_COPIES = 30
_MIN_COMMON_SHARE = 0.01
# A default row, such as all zeros, has this share and this many times the copies of any other row.
_MIN_DEFAULT_SHARE = 0.05
_MIN_DEFAULT_LEAD = 5
_LARGEST_CLASS = 0


@dataclass(frozen=True)
class HashedSample:
    """The (columns, n) hashes of some rows' `cells`, and the (n,) set of each of those rows."""

    cells: Hashes
    sets: IntArray


def explained_by_chance(
    set_sizes: IntArray, sample: HashedSample, largest_set_classes: IntArray
) -> BoolArray:
    """Mark the sets whose rows fresh data would repeat too.

    `largest_set_classes` has the class of each row of the largest set.
    """
    if _explains_all_sets(set_sizes, sample):
        return set_sizes > 1
    is_explained = _has_only_common_values(set_sizes, sample)
    if _largest_is_default_row(set_sizes, largest_set_classes):
        is_explained[set_sizes.argmax()] = True
    return is_explained


def _n_pairs(sizes: IntArray | int) -> float:
    return float(np.sum(sizes * (sizes - 1.0)) / 2)


def _chance_of_equal_cells(cells: Hashes) -> float:
    """Return the share of the pairs of cells that are equal."""
    _, counts = np.unique(cells, return_counts=True)
    return _n_pairs(counts) / max(_n_pairs(len(cells)), 1)


def _chance_of_adjacent_numbers(cells: Hashes) -> float:
    """Return the chance that one cell is the smallest step above another, or 0 for text.

    By chance, two measurements are equal about as often as that. Copies only add equal ones.
    """
    numbers = numbers_of(cells)
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    steps = np.diff(values)
    is_smallest = np.isclose(steps, steps.min(initial=np.inf), atol=0)
    return float((counts[1:] * counts[:-1])[is_smallest].sum() / max(len(cells), 1) ** 2)


def _explains_all_sets(set_sizes: IntArray, sample: HashedSample) -> bool:
    """Return whether the columns' frequencies alone would give about this many equal rows."""
    n_rows, n_sets = int(set_sizes.sum()), len(set_sizes)
    is_first_of_set = is_first_appearance(sample.sets)
    max_values = min(_MAX_CATEGORY_VALUES, max(n_rows // _ROWS_PER_CATEGORY_VALUE, 2))
    chance_of_equal_rows, has_only_categories = 1.0, True
    for cells in sample.cells:
        n_values = len(np.unique(cells))
        is_category = n_values <= max_values
        has_only_categories &= is_category and n_values <= max(n_sets // 2, _FEW_VALUES)
        if is_category:
            chance_of_equal_rows *= _chance_of_equal_cells(cells)
        else:
            # Each set counts once, or copies would make their own values look common.
            chance_of_equal_rows *= max(
                _chance_of_equal_cells(cells[is_first_of_set]), _chance_of_adjacent_numbers(cells)
            )
    expected_pairs = chance_of_equal_rows * _n_pairs(n_rows)
    max_pairs = _CHANCE_FACTOR * expected_pairs + _CHANCE_DEVIATIONS * np.sqrt(expected_pairs)
    return bool(
        _n_pairs(set_sizes) <= max_pairs
        or chance_of_equal_rows * n_rows >= _CROWDED_CHANCE_COPIES
        or (has_only_categories and n_rows >= _CROWDED_ROWS_PER_SET * n_sets)
    )


def _has_only_common_values(set_sizes: IntArray, sample: HashedSample) -> BoolArray:
    """Mark the sets that are large only because each of their values is common."""
    n_rows = int(set_sizes.sum())
    min_size = max(_MIN_COMMON_COPIES, _MIN_COMMON_SHARE * n_rows)
    is_explained = np.zeros(len(set_sizes), bool)
    for set_index in np.flatnonzero(set_sizes >= min_size):
        members = np.flatnonzero(sample.sets == set_index)
        if len(members):
            frequencies = (sample.cells == sample.cells[:, members[:1]]).mean(axis=1)
            max_size = _CHANCE_FACTOR * n_rows * frequencies.prod()
            is_explained[set_index] = set_sizes[set_index] <= max_size
    return is_explained


def _largest_is_default_row(set_sizes: IntArray, classes: IntArray) -> bool:
    """Return whether the largest set, whose rows have `classes`, is a default such as all zeros.

    Fresh rows would equal it just as often. A much repeated row of a small class is no default:
    more likely, someone has balanced the table by copying.
    """
    second_largest, largest = np.sort(np.append(set_sizes, 0))[-2:]
    min_size = max(
        _MIN_COMMON_COPIES, _MIN_DEFAULT_SHARE * set_sizes.sum(), _MIN_DEFAULT_LEAD * second_largest
    )
    is_mostly_largest_class = (classes == _LARGEST_CLASS).sum() >= len(classes) / 2
    return bool(largest >= min_size and is_mostly_largest_class)
