"""Euclidean distances, in time and memory that grow with the rows and not with their pairs."""

import math

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray

# Points meet their targets in tiles of about this many numbers, which fit the processor's cache.
_TILE_CELLS = 1 << 18
_MIN_TILE_ROWS, _MAX_TILE_ROWS = 256, 2048
# The mean distance is exact up to this many rows. Above it, this many pairs, in which each row
# takes part equally often, estimate the mean.
ALL_PAIRS_ROWS = 300
SAMPLED_PAIRS = 4000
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
    ones = np.ones(len(points))
    squared = np.column_stack([centred, norms, ones]) @ np.vstack([-2 * centred.T, ones, norms])
    # Rows that are this near each other are equally long.
    np.copyto(squared, 0, where=squared <= 2 * _ROUNDING_SHARE * norms[:, None])
    return np.asarray(np.sqrt(squared, out=squared))


def score_weights(targets: FloatArray) -> FloatArray:
    """Return (k, d + 1) weights whose product with a point p, followed by a 1, scores each target.

    The score |t|^2 - 2 p.t is the squared distance less |p|^2, so the nearest target scores least.
    """
    return np.column_stack([-2 * targets, squared_norms(targets)])


def nearest_target(points: FloatArray, targets: FloatArray) -> IntArray:
    """Return, for each of (n, d) points, the index of the nearest of (k, d) targets."""
    return nearest_with_score(points, targets)[0]


def nearest_with_score(points: FloatArray, targets: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return each point's nearest target and its score. Points stored by column are quickest."""
    weights = score_weights(targets).astype(points.dtype)
    # BLAS picks its kernel by shape. Tiles of a fixed shape, padded if need be, therefore give a
    # row the same result wherever its chunk of the table happens to end.
    tile_rows = 2 ** math.ceil(math.log2(_TILE_CELLS / max(weights.shape)))
    tile_rows = min(max(int(tile_rows), _MIN_TILE_ROWS), _MAX_TILE_ROWS)
    tile = np.ones((weights.shape[1], tile_rows), points.dtype)
    # `argmin` down a column is slow. Instead the targets are numbered from k down to 1, and the
    # highest number among those that score least is that of the first of them.
    countdown = np.arange(len(targets), 0, -1, dtype=np.min_scalar_type(len(targets)))[:, None]

    nearest, least = np.empty(len(points), np.intp), np.empty(len(points), points.dtype)
    for start in range(0, len(points), tile_rows):
        rows = slice(start, start + tile_rows)
        n_rows = len(least[rows])
        tile[:-1, :n_rows] = points[rows].T
        scores = (weights @ tile)[:, :n_rows]
        is_least = scores == scores.min(axis=0, out=least[rows])
        nearest[rows] = len(targets) - (is_least.view(np.uint8) * countdown).max(axis=0)
    return nearest, least


def mean_pairwise_distance(points: FloatArray) -> float:
    """Return the mean distance over all pairs of rows, or 0 for fewer than two rows."""
    n_rows = len(points)
    if n_rows < 2:
        return 0.0
    if n_rows <= ALL_PAIRS_ROWS:
        return float(all_distances(points).sum() / (n_rows * (n_rows - 1)))
    # The estimate is a property of the rows, so it does not depend on the run's seed.
    order = np.random.default_rng(n_rows).permutation(n_rows)[:SAMPLED_PAIRS]
    shuffled = points.take(order, axis=0)
    # Each row is paired with the next few, and the last rows with the first.
    n_partners = math.ceil(SAMPLED_PAIRS / len(shuffled))
    wrapped = np.concatenate([shuffled, shuffled[:n_partners]])
    partners = [wrapped[shift : shift + len(shuffled)] for shift in range(1, n_partners + 1)]
    distances = np.sqrt(squared_norms((np.array(partners) - shuffled).reshape(-1, points.shape[1])))
    return float(distances.mean(dtype=np.float64))
