"""Recognise a table that this program has balanced already, which no split can test fairly.

New rows lie between real ones. With some on each side of a split, a model is tested on what it
was trained on, and scores nearly perfectly on noise.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.columns.labels import UNLABELLED
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.named_columns import pinned_roles
from cksmote_cli.pipeline.split.candidates import names_a_marker
from cksmote_cli.pipeline.split.hashing import as_numbers
from cksmote_cli.pipeline.split.scan import RowScan

# Fewer marked rows can fall into the pattern of new rows by accident.
_FEWEST_MARKED_ROWS = 5
# Marked rows are taken for new ones when real rows would stay within range this rarely.
_CHANCE_LEVEL = 0.001
# Class sizes that look chosen are evidence too, and need less from the ranges.
_CHANCE_LEVEL_OF_ROUND_SIZES = 0.1
# A chosen --ratio is most often a multiple of this, and a chosen --count of this.
_ROUND_RATIO = 0.05
_ROUND_COUNT = 100


def check_not_balanced(dataset: Dataset, scan: RowScan, settings: Settings) -> list[str]:
    """Refuse a table that visibly holds new rows. Return warnings where the user overrules that."""
    evidence = {
        at: (int(marked.sum()), "marks")
        for at, marked in scan.flags.items()
        if _marks_new_rows(dataset, scan, at)
    } | {
        at: (int(marked.sum()), "has synthetic ids in")
        for at, marked in scan.fresh_ids.items()
        if _grown_classes(scan, marked)
    }
    if not evidence:
        return []
    at, (n_marked, shows) = next(iter(evidence.items()))
    finding = (
        f"This table looks balanced already: column {quoted(dataset.table.schema.names[at])} "
        f"{shows} {n_marked:,} new rows, and scores on them would be far too good."
    )
    if pinned_roles(dataset.table, settings, scan.classes.label.index).get(at) is Role.CARRY:
        return [finding]
    raise DataError(
        f"{finding}\nRun this on the original table. If every row is real, add --carry "
        f"{quoted(dataset.table.column_argument(at))}."
    )


def _grown_classes(scan: RowScan, marked: NDArray[np.bool_]) -> list[int]:
    """Return the classes of the marked rows, or none unless balancing could have made them."""
    classes, n_classes = scan.row_classes, len(scan.classes.keys)
    if not marked.any() or (classes[marked] == UNLABELLED).any():
        return []
    n_new = np.bincount(classes[marked], minlength=n_classes)
    n_real = scan.classes.sizes - n_new
    grown = np.flatnonzero(n_new)
    # Interpolating needs two real rows, and some largest class is left as it is.
    if n_real[grown].min() < 2 or n_new[n_real == n_real.max()].all():
        return []
    return [int(which) for which in grown]


def _marks_new_rows(dataset: Dataset, scan: RowScan, column: int) -> bool:
    """Return whether a column of 0 and 1 was written by `--synthetic-column`."""
    marked = scan.flags[column]
    grown = _grown_classes(scan, marked)
    if not grown:
        return False
    if names_a_marker(dataset.table.schema.names[column]):
        return True
    # New rows come last, one class after another.
    n_marked = int(marked.sum())
    n_runs = 1 + np.count_nonzero(np.diff(scan.row_classes[marked]))
    if n_marked < _FEWEST_MARKED_ROWS or not marked[-n_marked:].all() or n_runs > len(grown):
        return False
    # So may the rows of a real table that is sorted by a flag. Their numbers tell them apart.
    chance = _chance_of_staying_in_range(dataset, scan, column, grown)
    return chance is not None and chance <= _chance_level(scan, grown)


def _chance_level(scan: RowScan, grown: list[int]) -> float:
    """Return how weak the evidence of the ranges may be, given that of the class sizes."""
    sizes = scan.classes.sizes[grown]
    largest = np.delete(scan.classes.sizes, grown).max()
    if (sizes == largest).all():
        return 1.0
    round_ratios = np.rint(sizes / largest / _ROUND_RATIO) * _ROUND_RATIO
    is_round = (np.abs(round_ratios * largest - sizes) <= 0.5) | (sizes % _ROUND_COUNT == 0)
    return _CHANCE_LEVEL_OF_ROUND_SIZES if is_round.all() else _CHANCE_LEVEL


def _ranges(
    columns: list[int], n_parts: int, job: tuple[Chunk, NDArray[np.int16]]
) -> NDArray[np.float64]:
    """Return the (parts, 2, columns) highest numbers, and the negatives of the lowest."""
    chunk, parts = job
    cells = chunk.training_cells().filter(parts >= 0)
    highest = np.full((n_parts, 2, len(columns)), np.nan)
    for place, at in enumerate(columns):
        numbers = as_numbers(cells.column(at))
        np.fmax.at(highest[:, 0, place], parts[parts >= 0], numbers)
        np.fmax.at(highest[:, 1, place], parts[parts >= 0], -numbers)
    return highest


def _chance_of_staying_in_range(
    dataset: Dataset, scan: RowScan, column: int, grown: list[int]
) -> float | None:
    """Return the chance that real rows would stay within their class's range as the marked do.

    Return None if they leave it, which new rows never do.
    """
    parts = np.full(len(scan.row_classes), -1, np.int16)
    for place, which in enumerate(grown):
        rows = scan.row_classes == which
        parts[rows] = 2 * place + scan.flags[column][rows]
    ignored = {column, *scan.candidates.row_ids}  # fresh ids lie outside the real ones
    columns = [at for at in range(len(dataset.table.schema)) if at not in ignored]
    jobs = zip(dataset.chunks, scan.by_chunk(parts), strict=True)
    found = dataset.run_pass("Checking", partial(_ranges, columns, 2 * len(grown)), jobs)
    ends = np.fmax.reduce(list(found))
    real, new = ends[0::2], ends[1::2]
    if (new > real).any():
        return None
    # Among real rows, the one at an end of a range is unmarked as often as any other.
    sizes = np.bincount(parts[parts >= 0])
    unmarked_share = sizes[0::2] / (sizes[0::2] + sizes[1::2])
    return float(np.prod(unmarked_share ** (new < real).sum(axis=(1, 2))))
