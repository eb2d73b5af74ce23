"""Find the copies of each row, and test whether chance explains them.

Two rows are copies when they agree in every column but the label and the ids. In a table of a
few categories most rows have copies, and so would any fresh row: there they leak nothing.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.sample import SampleSize
from cksmote_cli.pipeline.split.hashing import (
    Hashes,
    all_distinct,
    hash_cells,
    hash_rows,
    number_by_appearance,
    numbers_of,
)
from cksmote_cli.pipeline.split.scan import RowScan

# Chance explains up to this many times the pairs of equal rows that independent columns would
# give, because real columns depend on each other, plus this many standard deviations.
_CHANCE_FACTOR = 2
_CHANCE_DEVIATIONS = 3
# A column is a category if it has at most this many values, with this many rows for each.
_CATEGORY_VALUES = 100
_ROWS_PER_CATEGORY_VALUE = 10
# Possible rows are few, however the columns depend on each other, when independent columns would
# give each row this many copies, or when a table of categories has this many rows per distinct row.
_CROWDED_CHANCE_COPIES = 5
_CROWDED_ROWS = 20
# With more values than this, a column that nearly tells the distinct rows apart is no category.
_FEW_VALUES = 10
# A common row has at least this many copies, which make at least this share of the table.
_COMMON_COPIES = 30
_COMMON_SHARE = 0.01
# A floor row, such as all zeros, has this share and this many times the copies of any other row.
_FLOOR_SHARE = 0.05
_FLOOR_LEAD = 5


@dataclass(frozen=True)
class Copies:
    """`sets` has a number for each row, which only the copies that must stay together share.

    `is_copy` marks those copies. `n_by_chance` counts the rows that may be parted from theirs.
    """

    sets: NDArray[np.int32]
    is_copy: NDArray[np.bool_]
    n_by_chance: int


def _hash_chunk(
    columns: list[int],
    na: tuple[str, ...],
    job: tuple[Chunk, NDArray[np.bool_], NDArray[np.bool_]],
) -> tuple[Hashes, Hashes]:
    """Return the hashes of the wanted rows, and the (columns, n) hashes of the sampled cells."""
    chunk, wanted, sampled = job
    cells = chunk.training_cells().select(columns).filter(wanted)
    hashed = np.array([hash_cells(column, na) for column in cells.columns], np.uint64)
    return hash_rows(hashed, len(cells)), hashed[:, sampled[wanted]]


def _has_twin(keys: NDArray[np.integer]) -> NDArray[np.bool_]:
    numbers = number_by_appearance(keys)
    return np.asarray(np.bincount(numbers)[numbers] > 1)


def find_copies(
    dataset: Dataset, scan: RowScan, columns: list[int], subjects: NDArray[np.int32] | None
) -> Copies | None:
    """Return the rows that agree in `columns`, or None if no two do.

    `subjects` numbers the groups that are kept together already. The table is read again only
    if the scan's quick hashes of some rows are equal.
    """
    if not columns or all_distinct(scan.screen):
        return None
    n_rows = len(scan.screen)
    n_sampled = min(SampleSize.for_width(len(columns)).n_rows, n_rows)
    sampled = np.zeros(n_rows, bool)
    # What counts as a copy does not change with --seed.
    sampled[np.random.default_rng(0).choice(n_rows, n_sampled, replace=False)] = True
    wanted = sampled | _has_twin(scan.screen)
    jobs = zip(dataset.chunks, scan.by_chunk(wanted), scan.by_chunk(sampled), strict=True)
    hashing = dataset.run_pass("Finding copies", partial(_hash_chunk, columns, scan.na), jobs)
    row_hashes, cell_hashes = zip(*hashing, strict=True)
    keys = scan.screen.copy()
    keys[wanted] = np.concatenate(row_hashes)
    sets = number_by_appearance(keys)

    # A subject's own rows are often alike, which says nothing of chance. Each counts once.
    counted = np.ones(n_rows, bool)
    if subjects is not None:
        counted = _is_first(subjects.astype(np.int64) * n_rows + sets)
    sizes = np.bincount(sets[counted])
    if sizes.max() == 1:
        return None
    sample = np.hstack(cell_hashes)[:, counted[sampled]]
    sample_sets = sets[sampled & counted]
    if _chance_explains_all(sizes, sample, sample_sets):
        is_free = sizes > 1
    else:
        is_free = _common_rows(sizes, sample, sample_sets)
        is_free[sizes.argmax()] |= _has_floor_row(sizes, scan.row_classes[sets == sizes.argmax()])
    parted = is_free[sets]
    sets = np.where(parted, len(sizes) + np.arange(n_rows), sets)
    return Copies(number_by_appearance(sets), _has_twin(sets), int(parted.sum()))


def _is_first(keys: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Mark the first appearance of each key."""
    highest_so_far = np.maximum.accumulate(number_by_appearance(keys))
    return np.asarray(np.diff(highest_so_far, prepend=-1) > 0)


def _n_pairs(sizes: NDArray[np.integer] | int) -> float:
    return float(np.sum(sizes * (sizes - 1.0)) / 2)


def _chance_of_equal_cells(cells: Hashes) -> float:
    """Return the share of the pairs of cells that are equal."""
    return _n_pairs(np.unique(cells, return_counts=True)[1]) / max(_n_pairs(len(cells)), 1)


def _chance_of_next_number(cells: Hashes) -> float:
    """Return the chance that one cell is the smallest step above another, or 0 for text.

    By chance, two measurements are equal about as often as that. Copies only add equal ones.
    """
    numbers = numbers_of(cells)
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    steps = np.diff(values)
    is_smallest = np.isclose(steps, steps.min(initial=np.inf), atol=0)
    return float((counts[1:] * counts[:-1])[is_smallest].sum() / max(len(cells), 1) ** 2)


def _chance_explains_all(
    sizes: NDArray[np.intp], sample: Hashes, sample_sets: NDArray[np.int32]
) -> bool:
    """Compare the pairs of equal rows with those that the columns' frequencies would give.

    `sizes` has the copies of each distinct row, and `sample` the (columns, n) hashes of cells.
    """
    n_rows, n_distinct = int(sizes.sum()), len(sizes)
    is_distinct = _is_first(sample_sets)
    most_values = min(_CATEGORY_VALUES, max(n_rows // _ROWS_PER_CATEGORY_VALUE, 2))
    chance_of_equal_rows, all_categories = 1.0, True
    for cells in sample:
        counts = np.unique(cells, return_counts=True)[1]
        is_category = len(counts) <= most_values
        all_categories &= is_category and len(counts) <= max(n_distinct // 2, _FEW_VALUES)
        if is_category:
            chance_of_equal_rows *= _chance_of_equal_cells(cells)
        else:
            # Copies would vouch for themselves by making their own values look common.
            chance_of_equal_rows *= max(
                _chance_of_equal_cells(cells[is_distinct]), _chance_of_next_number(cells)
            )
    expected = chance_of_equal_rows * _n_pairs(n_rows)
    return bool(
        _n_pairs(sizes) <= _CHANCE_FACTOR * expected + _CHANCE_DEVIATIONS * np.sqrt(expected)
        or chance_of_equal_rows * n_rows >= _CROWDED_CHANCE_COPIES
        or (all_categories and n_rows >= _CROWDED_ROWS * n_distinct)
    )


def _common_rows(
    sizes: NDArray[np.intp], sample: Hashes, sample_sets: NDArray[np.int32]
) -> NDArray[np.bool_]:
    """Mark the distinct rows that are common only because each of their values is."""
    n_rows = sizes.sum()
    is_common = np.zeros(len(sizes), bool)
    for which in np.flatnonzero(sizes >= max(_COMMON_COPIES, _COMMON_SHARE * n_rows)):
        if (is_copy := sample_sets == which).any():
            frequencies = (sample == sample[:, [is_copy.argmax()]]).mean(axis=1)
            is_common[which] = sizes[which] <= _CHANCE_FACTOR * n_rows * frequencies.prod()
    return is_common


def _has_floor_row(sizes: NDArray[np.intp], classes: NDArray[np.int16]) -> bool:
    """Return whether the commonest row, whose copies have `classes`, is a state of rest.

    Fresh rows would hit it just as often. A much repeated row of a small class is no such state:
    more likely, someone has balanced the table by copying.
    """
    second, first = np.sort(np.append(sizes, 0))[-2:]
    least = max(_COMMON_COPIES, _FLOOR_SHARE * sizes.sum(), _FLOOR_LEAD * second)
    return bool(first >= least and 2 * (classes == 0).sum() >= len(classes))
