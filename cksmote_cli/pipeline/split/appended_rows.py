"""Find new rows that no column marks, from where they stand and how near they lie to real ones.

Oversamplers append their rows, one class after another, so the table ends in unbroken runs of the
grown classes. So does a real table that is sorted by its label, or whose cases came in a second
batch. Only in an oversampled table are the runs near copies of their class's earlier rows.
Cases that were measured again are near copies too, so a proof also needs a class size that looks
chosen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.columns.labels.classes import UNLABELLED
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.split.chosen_sizes import are_round_sizes
from cksmote_cli.pipeline.split.hashing import Hashes, hash_cells, hash_rows, is_first_appearance
from cksmote_cli.pipeline.split.near_copies import (
    MAX_COMPARED_ROWS,
    MIN_COMPARED_ROWS,
    Points,
    near_copy_score,
)
from cksmote_cli.pipeline.split.scan import RowScan, split_by_chunk
from cksmote_cli.pipeline.split.spacing import evenly_spaced

# A run is looked at only if shuffled rows would end in it this rarely. Most tables have none.
_MAX_CHANCE_OF_RUN = 1e-6
# Of many runs, this many are looked at from each end.
_RUNS_FROM_EACH_END = 2
# The search for parents covers a class's first rows, up to these limits.
_MAX_FIRST_ROWS = 100_000
_MAX_FIRST_CELLS = 4_000_000
# In a sorted table the new rows may start anywhere in a run. Each start that is tried lies this
# many times as far into the class as the one before.
_START_STEP = 1.4
# A `near_copy_score` from the first of these on is a sign of new rows, and from the second a proof.
_SUSPECT_SCORE = 3
_SURE_SCORE = 4
# Some oversamplers, such as ADASYN, miss the size of the largest class by up to this share.
_NEARLY_EQUAL_SHARE = 0.05


@dataclass(frozen=True)
class AppendedRows:
    """A class whose last rows look new."""

    class_index: int
    is_sure: bool


@dataclass(frozen=True)
class _Run:
    """A class's last rows, which stand together after `n_earlier_rows` others of the class."""

    class_index: int
    n_earlier_rows: int


@dataclass(frozen=True)
class _Scores:
    """The `near_copy_score` of a whole run, and the highest of any later part of it."""

    of_whole_run: float = 0.0
    of_later_part: float = 0.0


def find_appended_rows(dataset: Dataset, scan: RowScan) -> AppendedRows | None:
    """Return the class whose last rows most surely are new, if there is any."""
    runs = _final_runs(scan.row_classes[scan.row_classes != UNLABELLED], scan.classes.sizes)
    if not runs:
        return None
    # The class that ends first has had no rows appended.
    real_class = _class_that_ends_first(scan.row_classes)
    runs = [run for run in runs if run.class_index != real_class]
    del runs[_RUNS_FROM_EACH_END:-_RUNS_FROM_EACH_END]
    scores = {run.class_index: _scores(dataset, scan, run) for run in runs}
    sizes = scan.classes.sizes
    if found := _surest({index: each.of_whole_run for index, each in scores.items()}, sizes):
        return found
    found = _surest({index: each.of_later_part for index, each in scores.items()}, sizes)
    # A sorted table that measures its subjects twice has near copies at the end of every class.
    if found and _scores(dataset, scan, _Run(real_class, 0)).of_later_part < _SUSPECT_SCORE:
        return found
    return None


def _surest(scores: dict[int, float], class_sizes: IntArray) -> AppendedRows | None:
    """Return the class with the highest of these scores, unless all are low."""
    if max(scores.values(), default=0) < _SUSPECT_SCORE:
        return None
    class_index = max(scores, key=scores.__getitem__)
    is_sure = scores[class_index] >= _SURE_SCORE and _has_chosen_size(class_index, class_sizes)
    return AppendedRows(class_index, is_sure)


def _has_chosen_size(class_index: int, class_sizes: IntArray) -> bool:
    size, largest = class_sizes[class_index], np.delete(class_sizes, class_index).max()
    is_nearly_equal = abs(size - largest) <= _NEARLY_EQUAL_SHARE * largest
    return bool(is_nearly_equal) or are_round_sizes(np.array([size]), largest)


def _final_runs(row_classes: IntArray, class_sizes: IntArray) -> list[_Run]:
    """Return the long runs in which the table ends, from the last, until a class comes again."""
    runs: dict[int, _Run] = {}
    backwards = row_classes[::-1]
    while len(backwards) and (class_index := int(backwards[0])) not in runs:
        n_rows = int(np.argmax(backwards != class_index)) or len(backwards)
        size = int(class_sizes[class_index])
        if (size / len(row_classes)) ** n_rows > _MAX_CHANCE_OF_RUN:
            break
        runs[class_index] = _Run(class_index, size - n_rows)
        backwards = backwards[n_rows:]
    return list(runs.values())


def _class_that_ends_first(row_classes: IntArray) -> int:
    classes, n_rows_after = np.unique(row_classes[::-1], return_index=True)
    is_class = classes != UNLABELLED
    return int(classes[is_class][n_rows_after[is_class].argmax()])


def _scores(dataset: Dataset, scan: RowScan, run: _Run) -> _Scores:
    ignored = {scan.classes.label.index, *scan.candidates.row_ids}
    columns = [column for column in range(len(dataset.table.schema)) if column not in ignored]
    if not columns:
        return _Scores()
    class_rows = np.flatnonzero(scan.row_classes == run.class_index)
    n_first = min(len(class_rows), _MAX_FIRST_ROWS, _MAX_FIRST_CELLS // len(columns))
    n_run_rows = len(class_rows) - run.n_earlier_rows
    places = np.union1d(
        np.arange(n_first), run.n_earlier_rows + evenly_spaced(n_run_rows, MAX_COMPARED_ROWS)
    )
    cells = _read_hashes(dataset, scan, class_rows[places], columns)
    # A split keeps exact copies together, so they are no danger.
    is_distinct = is_first_appearance(hash_rows(cells.T, len(cells)))
    points, places = Points.of(cells[is_distinct]), places[is_distinct]

    def score(start: int) -> float:
        if min(start, len(points) - start) < MIN_COMPARED_ROWS:
            return 0.0
        return near_copy_score(points[:start], points[start:])

    run_start, first_rows_end = np.searchsorted(places, [run.n_earlier_rows, n_first]).tolist()
    later_scores = map(score, _later_starts(run_start, first_rows_end))
    return _Scores(score(run_start), max(later_scores, default=0.0))


def _later_starts(start: int, stop: int) -> Iterator[int]:
    while (start := max(round(start * _START_STEP), MIN_COMPARED_ROWS)) < stop:
        yield start


def _read_hashes(dataset: Dataset, scan: RowScan, rows: IntArray, columns: list[int]) -> Hashes:
    """Return the (rows, columns) hashes of some cells. Only the chunks that hold any are read."""
    is_wanted = np.zeros(len(scan.row_classes), bool)
    is_wanted[rows] = True
    jobs = zip(dataset.chunks, split_by_chunk(is_wanted, scan.chunk_sizes), strict=True)
    return np.vstack(
        list(dataset.run_pass("Checking", partial(_hash_chunk, columns, scan.na), jobs))
    )


def _hash_chunk(columns: list[int], na: tuple[str, ...], job: tuple[Chunk, BoolArray]) -> Hashes:
    chunk, is_wanted = job
    if not is_wanted.any():
        return np.zeros((0, len(columns)), np.uint64)
    cells = chunk.training_cells().select(columns).filter(is_wanted)
    return np.column_stack([hash_cells(column, na) for column in cells.columns])
