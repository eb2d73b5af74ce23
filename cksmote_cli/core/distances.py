"""Euclidean distances, in time and memory that grow with the rows and not with their pairs."""

from collections.abc import Iterator

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray

# Every matrix product has this many rows, padded if need be. BLAS picks its kernel by shape, so a
# fixed shape gives a row the same result wherever its chunk of the table happens to end.
TILE_ROWS = 512
# The mean distance is exact up to this many rows. Above it, 10,000 random pairs give the mean to
# about 0.5%.
ALL_PAIRS_ROWS = 300
SAMPLED_PAIRS = 10_000
# A squared distance below this share of the two squared lengths is rounding error.
_ROUNDING_SHARE = 1e-14


def squared_norms(points: FloatArray) -> FloatArray:
    """Return the squared length of each row."""
    return np.asarray(np.einsum("ij,ij->i", points, points))


def paired_distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the distances between two arrays, row by row. `second` may be a single row."""
    return np.asarray(np.sqrt(squared_norms(np.subtract(first, second, order="C"))))


def all_distances(points: FloatArray) -> FloatArray:
    """Return the (n, n) distances between rows, which are exactly 0 between equal rows.

    It takes one matrix product. A test compares it with SciPy's, which is slow to import.
    """
    centred = points - points[0].astype(np.float64)
    norms = squared_norms(centred)
    sizes = norms[:, None] + norms
    squared = centred @ centred.T
    squared *= -2
    squared += sizes
    sizes *= _ROUNDING_SHARE
    squared *= squared > sizes
    return np.asarray(np.sqrt(np.abs(squared, out=squared), out=squared))


def distance_scores(points: FloatArray, targets: FloatArray) -> Iterator[tuple[slice, FloatArray]]:
    """Yield slices of `points` with scores that order the targets by their distance from each.

    The score is |t|^2 - 2 p.t, which is the squared distance less a constant for each point. It
    takes one matrix product.
    """
    weights = np.vstack([-2 * targets.T, squared_norms(targets)]).astype(points.dtype)
    tile = np.ones((TILE_ROWS, points.shape[1] + 1), points.dtype)
    for start in range(0, len(points), TILE_ROWS):
        n_rows = min(TILE_ROWS, len(points) - start)
        tile[:n_rows, :-1] = points[start : start + n_rows]
        yield slice(start, start + n_rows), (tile @ weights)[:n_rows]


def nearest_target(points: FloatArray, targets: FloatArray) -> IntArray:
    """Return, for each of (n, d) points, the index of the nearest of (k, d) targets."""
    nearest = np.empty(len(points), np.intp)
    for rows, scores in distance_scores(points, targets):
        scores.argmin(axis=1, out=nearest[rows])
    return nearest


def mean_pairwise_distance(points: FloatArray) -> float:
    """Return the mean distance over all pairs of rows, or 0 for fewer than two rows."""
    n_rows = len(points)
    if n_rows < 2:
        return 0.0
    if n_rows <= ALL_PAIRS_ROWS:
        return float(all_distances(points).sum() / (n_rows * (n_rows - 1)))
    # The estimate is a property of the rows, so it does not depend on the run's seed.
    rng = np.random.default_rng(n_rows)
    first = rng.integers(n_rows, size=SAMPLED_PAIRS)
    second = (first + rng.integers(1, n_rows, size=SAMPLED_PAIRS)) % n_rows
    distances = paired_distances(points.take(first, axis=0), points.take(second, axis=0))
    return float(distances.mean(dtype=np.float64))
