"""Recognise a table that is balanced already, which no split can test fairly.

New rows lie between real ones. With some on each side of a split, a model is tested on what it
was trained on, and scores nearly perfectly on noise. A column may mark the new rows, or
else `appended_rows` may find them.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.columns.labels.classes import UNLABELLED
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.split.appended_rows import find_appended_rows
from cksmote_cli.pipeline.split.chosen_sizes import are_round_sizes
from cksmote_cli.pipeline.split.column_names import names_a_marker
from cksmote_cli.pipeline.split.hashing import as_numbers
from cksmote_cli.pipeline.split.scan import RowScan, split_by_chunk

# Fewer marked rows can fall into the pattern of new rows by accident.
_MIN_MARKED_ROWS = 5
# Marked rows are taken for new ones when real rows would stay within range this rarely.
_MAX_CHANCE = 0.001
# Class sizes that look chosen are evidence too, and need less from the ranges.
_MAX_CHANCE_WITH_ROUND_SIZES = 0.1
# Interpolating needs this many real rows in a class.
_MIN_REAL_ROWS = 2
# The subset of the rows whose class has not grown.
_NO_SUBSET = -1


@dataclass(frozen=True)
class _Evidence:
    """A column that shows new rows. `verb` says how, in a message."""

    column: int
    verb: str
    n_new_rows: int


def check_not_balanced(dataset: Dataset, scan: RowScan, carried: Collection[int]) -> list[str]:
    """Raise `DataError` if the table surely holds new rows, or return a warning if it may.

    A column that shows new rows gives only a warning if it is `carried`.
    """
    evidence = _find_evidence(dataset, scan)
    if evidence is None:
        return _check_last_rows(dataset, scan)
    name = dataset.table.schema.names[evidence.column]
    finding = (
        f"This table looks balanced already: column {quoted(name)} {evidence.verb} "
        f"{evidence.n_new_rows:,} new rows, and scores on them would be far too good."
    )
    if evidence.column in carried:
        return [finding]
    raise DataError(
        f"{finding}\nRun this on the original table. If every row is real, add --carry "
        f"{quoted(dataset.table.column_argument(evidence.column))}."
    )


def _check_last_rows(dataset: Dataset, scan: RowScan) -> list[str]:
    appended = find_appended_rows(dataset, scan)
    if appended is None:
        return []
    name = quoted(scan.classes.names[appended.class_index])
    sign = f"the last rows of class {name} are near copies of its earlier ones"
    advice = "Run this on the original table. If every row is real, give --all-real."
    if appended.is_sure:
        raise DataError(
            f"This table looks balanced already: {sign}, and scores on them would be far too "
            f"good.\n{advice}"
        )
    return [f"This table may be balanced already: {sign}, so scores may be too good. {advice}"]


def _find_evidence(dataset: Dataset, scan: RowScan) -> _Evidence | None:
    for column, is_marked in scan.flags.items():
        if _marks_new_rows(dataset, scan, column):
            return _Evidence(column, "marks", int(is_marked.sum()))
    for column, is_fresh in scan.fresh_ids.items():
        if _grown_classes(scan.row_classes, scan.classes.sizes, is_fresh):
            return _Evidence(column, "has synthetic ids in", int(is_fresh.sum()))
    return None


def _grown_classes(row_classes: IntArray, class_sizes: IntArray, is_marked: BoolArray) -> list[int]:
    """Return the classes of the marked rows, or none unless balancing could have made them."""
    marked_classes = row_classes[is_marked]
    if not len(marked_classes) or (marked_classes == UNLABELLED).any():
        return []
    n_new = np.bincount(marked_classes, minlength=len(class_sizes))
    n_real = class_sizes - n_new
    grown = np.flatnonzero(n_new)
    every_largest_class_grew = n_new[n_real == n_real.max()].all()
    if n_real[grown].min() < _MIN_REAL_ROWS or every_largest_class_grew:
        return []
    return [int(class_index) for class_index in grown]


def _marks_new_rows(dataset: Dataset, scan: RowScan, column: int) -> bool:
    """Return whether a column of 0 and 1 was written by `--synthetic-column`."""
    is_marked = scan.flags[column]
    grown = _grown_classes(scan.row_classes, scan.classes.sizes, is_marked)
    if not grown:
        return False
    if names_a_marker(dataset.table.schema.names[column]):
        return True
    # New rows come last, one class after another.
    n_marked = int(is_marked.sum())
    n_runs = 1 + np.count_nonzero(np.diff(scan.row_classes[is_marked]))
    if n_marked < _MIN_MARKED_ROWS or not is_marked[-n_marked:].all() or n_runs > len(grown):
        return False
    # So may the rows of a real table that is sorted by a flag. Their numbers tell them apart.
    chance = _chance_of_staying_in_range(dataset, scan, column, grown)
    return chance is not None and chance <= _max_chance(scan.classes.sizes, grown)


def _max_chance(class_sizes: IntArray, grown: list[int]) -> float:
    """Return how weak the evidence of the ranges may be, given that of the class sizes."""
    sizes = class_sizes[grown]
    largest = np.delete(class_sizes, grown).max()
    if (sizes == largest).all():
        return 1.0
    return _MAX_CHANCE_WITH_ROUND_SIZES if are_round_sizes(sizes, largest) else _MAX_CHANCE


def _chance_of_staying_in_range(
    dataset: Dataset, scan: RowScan, marker_column: int, grown: list[int]
) -> float | None:
    """Return the chance that real rows would stay within their class's range as the marked do.

    Return None if they leave it, which new rows never do.
    """
    # The unmarked rows of the i-th grown class are subset 2i, and its marked rows 2i + 1.
    subsets = np.full(len(scan.row_classes), _NO_SUBSET, np.int16)
    for position, class_index in enumerate(grown):
        in_class = scan.row_classes == class_index
        subsets[in_class] = 2 * position + scan.flags[marker_column][in_class]
    ignored = {marker_column, *scan.candidates.row_ids}  # fresh ids lie outside the real ones
    columns = [column for column in range(len(dataset.table.schema)) if column not in ignored]
    jobs = zip(dataset.chunks, split_by_chunk(subsets, scan.chunk_sizes), strict=True)
    by_chunk = dataset.run_pass("Checking", partial(_extremes, columns, 2 * len(grown)), jobs)
    extremes = np.fmax.reduce(list(by_chunk))
    unmarked, marked = extremes[0::2], extremes[1::2]
    if (marked > unmarked).any():
        return None
    # Among real rows, the one at an end of a range is unmarked as often as any other.
    sizes = np.bincount(subsets[subsets != _NO_SUBSET])
    unmarked_share = sizes[0::2] / (sizes[0::2] + sizes[1::2])
    n_unmarked_ends = (marked < unmarked).sum(axis=(1, 2))
    return float(np.prod(unmarked_share**n_unmarked_ends))


def _extremes(columns: list[int], n_subsets: int, job: tuple[Chunk, IntArray]) -> FloatArray:
    """Return each subset's maxima and negated minima in a chunk, as (subsets, 2, columns)."""
    chunk, subsets = job
    cells = chunk.training_cells().filter(subsets != _NO_SUBSET)
    subsets = subsets[subsets != _NO_SUBSET]
    extremes = np.full((n_subsets, 2, len(columns)), np.nan)
    for position, column in enumerate(columns):
        numbers = as_numbers(cells.column(column))
        np.fmax.at(extremes[:, 0, position], subsets, numbers)
        np.fmax.at(extremes[:, 1, position], subsets, -numbers)
    return extremes
