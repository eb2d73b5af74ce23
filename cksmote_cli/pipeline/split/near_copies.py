"""Test whether the later rows of a class were interpolated from its first rows.

A new row of ours lies much nearer to the real row that it was made from than to any other. One of
plain SMOTE lies on the line between two real rows. How often a real row does either depends on the
table, and the first rows show it when each is measured against the others.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core.distances import squared_norms
from cksmote_cli.pipeline.split.hashing import Hashes, numbers_of
from cksmote_cli.pipeline.split.spacing import evenly_spaced

# Each side of the comparison has up to this many rows, and at least this many.
MAX_COMPARED_ROWS = 150
MIN_COMPARED_ROWS = 5
# New rows stay within the range of the real ones, except where a rule computes a column.
_MAX_SHARE_OUT_OF_RANGE = 0.1
# A typical new row is within one of these limits of `_parent_ratio` and `_line_ratio`.
_MAX_PARENT_RATIO = 0.6
_MAX_LINE_RATIO = 0.05
# The lines that a row may lie on run between this many of its nearest rows.
_N_NEIGHBORS = 10
# Text with more values than this is no category, and may be a date that new rows move.
_MAX_CATEGORY_VALUES = 50
# A squared distance below this is rounding error.
_MIN_SQUARED_DISTANCE = 1e-20

# Takes the offsets from a row to its nearest rows, and their squared distances, nearest first.
_Ratio = Callable[[FloatArray, FloatArray], float]


@dataclass(frozen=True)
class Points:
    """Distinct rows, as (n, columns) arrays.

    `numbers` are standardised, with missing cells at the mean, and had these `deviations`. A
    difference in one of the `categories` counts as much as one standard deviation.
    """

    numbers: FloatArray
    deviations: FloatArray
    categories: Hashes

    @classmethod
    def of(cls, cells: Hashes) -> "Points":
        """Return the points of rows, given the (n, columns) hashes of their cells."""
        numbers, deviations, categories = [], [], []
        for column in cells.T:
            values = numbers_of(column)
            present = values[~np.isnan(values)]
            if len(present) and 0 < (deviation := present.std()) < np.inf:
                numbers.append(np.where(np.isnan(values), 0, values - present.mean()) / deviation)
                deviations.append(deviation)
            elif len(np.unique(column)) <= _MAX_CATEGORY_VALUES:
                categories.append(column)
        return cls(
            np.array(numbers).reshape(-1, len(cells)).T,
            np.array(deviations),
            np.array(categories, np.uint64).reshape(-1, len(cells)).T,
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | IntArray) -> "Points":
        return Points(self.numbers[rows], self.deviations, self.categories[rows])

    def unscaled(self) -> "Points":
        """Return the numbers alone, in the proportions that they have in the table."""
        scales = self.deviations / self.deviations.max(initial=0)
        return Points(self.numbers * scales, self.deviations, self.categories[:, :0])


def near_copy_score(first: Points, later: Points) -> float:
    """Return how surely the `later` rows were made from the `first`, in standard errors.

    It is 0 if they leave the range of the first rows, or do not lie close to them.
    """
    later = later[evenly_spaced(len(later), MAX_COMPARED_ROWS)]
    lowest, highest = first.numbers.min(axis=0), first.numbers.max(axis=0)
    is_outside = ((later.numbers < lowest) | (later.numbers > highest)).any(axis=1)
    if is_outside.mean() > _MAX_SHARE_OUT_OF_RANGE:
        return 0.0
    return max(
        _score(first, later, _parent_ratio, _MAX_PARENT_RATIO),
        # imbalanced-learn's SMOTE finds a row's neighbours without scaling the columns.
        _score(first.unscaled(), later.unscaled(), _line_ratio, _MAX_LINE_RATIO),
    )


def _score(first: Points, later: Points, ratio: _Ratio, max_ratio: float) -> float:
    """Return by how many standard errors the later rows rank lower by `ratio` than the first."""
    parents, ratios = _measure(first, later, ratio)
    # Rows that crowd around one of the first rows, as a patient's visits may, count once.
    ratios = np.array([np.median(ratios[parents == each]) for each in np.unique(parents)])
    if np.median(ratios) > max_ratio:
        return 0.0
    own_rows = evenly_spaced(len(first), MAX_COMPARED_ROWS)
    _, usual = _measure(first, first[own_rows], ratio, own_rows)
    # This is the Mann-Whitney test.
    share_lower = np.mean(ratios[:, None] < usual)
    variance = (len(ratios) + len(usual) + 1) / (12 * len(ratios) * len(usual))
    return float((share_lower - 0.5) / np.sqrt(variance))


def _measure(
    points: Points, queries: Points, ratio: _Ratio, own_rows: IntArray | None = None
) -> tuple[IntArray, FloatArray]:
    """Return each query's nearest point, and its `ratio`.

    If the queries are rows of `points`, `own_rows` says which, and none is its own neighbour.
    """
    norms, n_neighbors = squared_norms(points.numbers), min(_N_NEIGHBORS, len(points) - 1)
    nearest, ratios = np.empty(len(queries), np.intp), np.empty(len(queries))
    for index, numbers in enumerate(queries.numbers):
        squared = norms - 2 * (points.numbers @ numbers) + numbers @ numbers
        squared += (points.categories != queries.categories[index]).sum(axis=1)
        if own_rows is not None:
            squared[own_rows[index]] = np.inf
        neighbors = np.argpartition(squared, n_neighbors - 1)[:n_neighbors]
        neighbors = neighbors[np.argsort(squared[neighbors], kind="stable")]
        nearest[index] = neighbors[0]
        ratios[index] = ratio(points.numbers[neighbors] - numbers, squared[neighbors])
    return nearest, ratios


def _parent_ratio(_: FloatArray, squared_distances: FloatArray) -> float:
    """Return the distance to the nearest row, over that to the second nearest."""
    return _distance_ratio(squared_distances[0], squared_distances[1])


def _line_ratio(offsets: FloatArray, _: FloatArray) -> float:
    """Return the distance to the nearest line between two rows, over that to the nearest row."""
    products = offsets @ offsets.T
    norms = products.diagonal()
    lengths = (norms[:, None] + norms - 2 * products).clip(min=_MIN_SQUARED_DISTANCE)
    projections = norms[:, None] - products
    gaps = (projections / lengths).clip(0, 1)
    to_lines = norms[:, None] - 2 * gaps * projections + gaps**2 * lengths
    return _distance_ratio(to_lines.min(), norms.min())


def _distance_ratio(squared: float, other_squared: float) -> float:
    return math.sqrt(
        max(squared, _MIN_SQUARED_DISTANCE) / max(other_squared, _MIN_SQUARED_DISTANCE)
    )
