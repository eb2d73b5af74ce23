"""Find the copies of each row: the rows that agree with it in all but the label and the ids."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.sample import SampleSize
from cksmote_cli.pipeline.split.chance import HashedSample, explained_by_chance
from cksmote_cli.pipeline.split.hashing import (
    Hashes,
    all_distinct,
    hash_cells,
    hash_rows,
    is_first_appearance,
    is_repeated,
    number_by_appearance,
)
from cksmote_cli.pipeline.split.linking import Groups
from cksmote_cli.pipeline.split.scan import RowScan, split_by_chunk

# What counts as a copy must not change with --seed, so this sample has a seed of its own.
_SAMPLE_SEED = 0


@dataclass(frozen=True)
class Copies:
    """`sets` has a number for each row, which only the copies that must stay together share.

    `is_copy` marks those copies. `n_by_chance` counts the rows that may be parted from theirs.
    """

    sets: Groups
    is_copy: BoolArray
    n_by_chance: int


def find_copies(
    dataset: Dataset, scan: RowScan, columns: list[int], subjects: Groups | None
) -> Copies | None:
    """Return the rows that agree in `columns`, or None if no two do.

    `subjects` numbers the groups that are kept together already. The table is read again only
    if the scan's quick hashes of some rows are equal.
    """
    if not columns or all_distinct(scan.quick_hashes):
        return None
    n_rows = len(scan.quick_hashes)
    is_sampled = _choose_sample(n_rows, n_columns=len(columns))
    sets, sampled_cells = _compare_in_full(dataset, scan, columns, is_sampled)

    # A subject's own rows are often alike, which says nothing of chance. Each counts once.
    is_counted: BoolArray = np.ones(n_rows, bool)
    if subjects is not None:
        is_counted = is_first_appearance(subjects.astype(np.int64) * n_rows + sets)
    set_sizes = np.bincount(sets[is_counted])
    if set_sizes.max() == 1:
        return None

    sample = HashedSample(sampled_cells[:, is_counted[is_sampled]], sets[is_sampled & is_counted])
    largest_set_classes = scan.row_classes[sets == set_sizes.argmax()]
    is_by_chance = explained_by_chance(set_sizes, sample, largest_set_classes)[sets]
    unused_numbers = len(set_sizes) + np.arange(n_rows)
    kept_sets: IntArray = np.where(is_by_chance, unused_numbers, sets)
    return Copies(
        sets=number_by_appearance(kept_sets),
        is_copy=is_repeated(kept_sets),
        n_by_chance=int(is_by_chance.sum()),
    )


def _choose_sample(n_rows: int, n_columns: int) -> BoolArray:
    """Mark the rows from which the frequencies of values are estimated."""
    n_sampled = min(SampleSize.for_width(n_columns).n_rows, n_rows)
    is_sampled = np.zeros(n_rows, bool)
    is_sampled[np.random.default_rng(_SAMPLE_SEED).choice(n_rows, n_sampled, replace=False)] = True
    return is_sampled


def _compare_in_full(
    dataset: Dataset, scan: RowScan, columns: list[int], is_sampled: BoolArray
) -> tuple[Groups, Hashes]:
    """Return each row's set of equal rows, and the (columns, n) hashes of the sampled cells."""
    is_hashed = is_sampled | is_repeated(scan.quick_hashes)
    jobs = zip(
        dataset.chunks,
        split_by_chunk(is_hashed, scan.chunk_sizes),
        split_by_chunk(is_sampled, scan.chunk_sizes),
        strict=True,
    )
    results = dataset.run_pass("Finding copies", partial(_hash_chunk, columns, scan.na), jobs)
    row_hashes, cell_hashes = zip(*results, strict=True)
    keys = scan.quick_hashes.copy()
    keys[is_hashed] = np.concatenate(row_hashes)
    return number_by_appearance(keys), np.hstack(cell_hashes)


def _hash_chunk(
    columns: list[int], na: tuple[str, ...], job: tuple[Chunk, BoolArray, BoolArray]
) -> tuple[Hashes, Hashes]:
    """Return the hashes of a chunk's marked rows, and those of its sampled cells."""
    chunk, is_hashed, is_sampled = job
    cells = chunk.training_cells().select(columns).filter(is_hashed)
    cell_hashes = np.array([hash_cells(column, na) for column in cells.columns], np.uint64)
    return hash_rows(cell_hashes, len(cells)), cell_hashes[:, is_sampled[is_hashed]]
