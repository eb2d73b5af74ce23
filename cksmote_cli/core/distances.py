"""Euclidean distances between rows, in time and memory that grow with the rows, not their pairs."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist, squareform

# Every product has this many rows, padded if need be. BLAS picks its kernel by shape, so a
# fixed shape keeps a row's result the same wherever a chunk happens to end.
TILE_ROWS = 512
# Up to here all pairs are measured; 10,000 sampled pairs give the mean to about 0.5%.
ALL_PAIRS_ROWS = 300
SAMPLED_PAIRS = 10_000
# Neighbours are exact in a cluster of up to this many rows, and sought in parts of a larger one.
EXACT_NEIGHBOUR_ROWS = 2048


def _squared_norms(points: np.ndarray) -> np.ndarray:
    norms: np.ndarray = np.einsum("ij,ij->i", points, points)
    return norms


def _ranked_tiles(points: np.ndarray, targets: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield |t|^2 - 2 p.t for tiles of points: the squared distance, less a constant per point."""
    weights = np.vstack([-2 * targets.T, _squared_norms(targets)]).astype(points.dtype)
    tile = np.ones((TILE_ROWS, points.shape[1] + 1), points.dtype)
    for start in range(0, len(points), TILE_ROWS):
        n_rows = min(TILE_ROWS, len(points) - start)
        tile[:n_rows, :-1] = points[start : start + n_rows]
        yield slice(start, start + n_rows), (tile @ weights)[:n_rows]


def nearest(points: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each of (n, d) points, the index of the nearest of (k, d) targets."""
    found = np.empty(len(points), np.intp)
    for rows, ranks in _ranked_tiles(points, targets):
        ranks.argmin(axis=1, out=found[rows])
    return found


def nearest_others(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For a few `rows`, the nearest other row among any number of points."""
    local = points - points[0]
    norms = _squared_norms(local)
    found = np.empty(len(rows), np.intp)
    for at, row in enumerate(rows.tolist()):
        ranks = norms - 2 * (local @ local[row])
        ranks[row] = np.inf
        found[at] = ranks.argmin()
    return found


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row; either side may be a single row."""
    lengths: np.ndarray = np.sqrt(_squared_norms(np.subtract(first, second, order="C")))
    return lengths


def all_distances(points: np.ndarray) -> np.ndarray:
    """(n, n) distances, for a bounded number of rows."""
    return np.asarray(squareform(pdist(points)))


def neighbours(points: np.ndarray, count: int) -> np.ndarray:
    """The (n, count) nearest other rows of each row; `count` must be below n."""
    found = np.empty((len(points), count), np.intp)
    most = max(EXACT_NEIGHBOUR_ROWS, 2 * count + 2)
    for part in _parts(points, np.arange(len(points)), most):
        # Centring keeps small distances exact in a tight cluster far from the origin.
        local = points[part] - points[part[0]]
        for rows, ranks in _ranked_tiles(local, local):
            each = np.arange(len(ranks))
            ranks[each, rows.start + each] = np.inf
            for place in range(count):  # for a few neighbours, faster than a partial sort
                best = ranks.argmin(axis=1)
                found[part[rows], place] = part[best]
                ranks[each, best] = np.inf
    return found


def _parts(points: np.ndarray, rows: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Halve `rows` along the line between two far-apart rows until each part is small enough."""
    if len(rows) <= most:
        yield rows
        return
    local = points[rows]
    one_end = local[distance(local, local[0]).argmax()]
    other_end = local[distance(local, one_end).argmax()]
    order = np.argsort(local @ (one_end - other_end), kind="stable")
    for half in np.array_split(rows[order], 2):
        yield from _parts(points, half, most)


def mean_distance(points: np.ndarray) -> float:
    """The mean distance over all pairs of rows; 0 for fewer than two."""
    n_rows = len(points)
    if n_rows < 2:
        return 0.0
    if n_rows <= ALL_PAIRS_ROWS:
        return float(pdist(points).mean())
    rng = np.random.default_rng(n_rows)
    first = rng.integers(n_rows, size=SAMPLED_PAIRS)
    second = (first + rng.integers(1, n_rows, size=SAMPLED_PAIRS)) % n_rows
    pairs = distance(points.take(first, axis=0), points.take(second, axis=0))
    return float(pairs.mean(dtype=np.float64))
