"""Nearest-neighbour search.

It is written here because importing scikit-learn takes longer than a whole small run. A test
compares it with scikit-learn's.
"""

from collections.abc import Iterator

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core.distances import paired_distances, score_weights, squared_norms

# The search is exact among up to this many rows. More rows are first divided into compact parts.
EXACT_SEARCH_ROWS = 2048
# This many scores are searched at a time, which fit the processor's cache.
_SEARCHED_SCORES = 200_000


def nearest_neighbors(points: FloatArray, n_neighbors: int) -> IntArray:
    """Return the (n, n_neighbors) nearest other rows of each row, nearest first.

    `n_neighbors` must be below n.
    """
    neighbors = np.empty((len(points), n_neighbors), np.intp)
    # A part is halved only if each half still has enough neighbours for its rows.
    max_part_rows = max(EXACT_SEARCH_ROWS, 2 * (n_neighbors + 1))
    for part in _compact_parts(points, np.arange(len(points)), max_part_rows):
        neighbors[part] = part[_exact_neighbors(points[part], n_neighbors)]
    return neighbors


def _exact_neighbors(points: FloatArray, n_neighbors: int) -> IntArray:
    # Centring keeps small distances exact in a tight cluster that lies far from the origin.
    centred = points - points[0]
    weights = np.ascontiguousarray(score_weights(centred).T)
    with_ones = np.column_stack([centred, np.ones(len(points), points.dtype)])
    neighbors = np.empty((n_neighbors, len(points)), np.intp)
    n_rows = max(_SEARCHED_SCORES // len(points), 1)
    for start in range(0, len(points), n_rows):
        scores = with_ones[start : start + n_rows] @ weights
        row_starts = np.arange(0, scores.size, len(points))
        nearest = np.arange(start, start + len(scores))  # a row is not its own neighbour
        # For a few neighbours, repeated argmin is faster than a partial sort.
        for rank in range(n_neighbors):
            scores.put(row_starts + nearest, np.inf)
            nearest = scores.argmin(axis=1, out=neighbors[rank, start : start + n_rows])
    return neighbors.T


def nearest_other_row(points: FloatArray, rows: IntArray) -> IntArray:
    """Return the exact nearest other row for each of a few `rows`."""
    return nearest_row(points, points[rows], own_rows=rows)


def nearest_row(
    points: FloatArray, queries: FloatArray, own_rows: IntArray | None = None
) -> IntArray:
    """Return the exact nearest of many `points` for each of a few `queries`.

    If the queries are rows of `points`, `own_rows` says which, and none is its own answer.
    """
    each_query = np.arange(len(queries))
    nearest, best = np.zeros(len(queries), np.intp), np.full(len(queries), np.inf)
    weights = -2 * (queries - points[0])
    for start in range(0, len(points), EXACT_SEARCH_ROWS):
        part = points[start : start + EXACT_SEARCH_ROWS] - points[0]
        scores = weights @ part.T
        scores += squared_norms(part)
        if own_rows is not None:
            is_here = (own_rows >= start) & (own_rows < start + len(part))
            scores[is_here, own_rows[is_here] - start] = np.inf
        found = scores.argmin(axis=1)
        is_nearer = scores[each_query, found] < best
        nearest[is_nearer] = start + found[is_nearer]
        best[is_nearer] = scores[each_query, found][is_nearer]
    return nearest


def _compact_parts(points: FloatArray, rows: IntArray, max_rows: int) -> Iterator[IntArray]:
    """Halve `rows` across the line between two far-apart rows, until each part is small enough."""
    if len(rows) <= max_rows:
        yield rows
        return
    part = points[rows]
    one_end = part[paired_distances(part, part[0]).argmax()]
    other_end = part[paired_distances(part, one_end).argmax()]
    along_line = np.argsort(part @ (one_end - other_end), kind="stable")
    for half in np.array_split(rows[along_line], 2):
        yield from _compact_parts(points, half, max_rows)
