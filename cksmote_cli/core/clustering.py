"""Step 1: k-means, and the clusters that it leaves."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.core.distances import nearest_target, paired_distances, squared_norms

# The clusters only have to be compact. More rounds move the centres without changing the scores.
QUICK_ROUNDS = 10
# K-means converges long before this, unless rounding error passes a row back and forth for ever.
MAX_ROUNDS = 1000
# A difference below this share of its terms has lost digits, and is computed cell by cell instead.
_CANCELLED_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Clustering:
    """The (k, d) `centres` of some clusters, and the `settings` of the run that they are for.

    With (k,) `radii`, a row of another class counts toward a cluster only within its radius.
    """

    centres: FloatArray
    settings: dict[str, float]
    radii: FloatArray | None = None

    def assign(self, points: FloatArray) -> tuple[IntArray, BoolArray]:
        """Return each point's nearest cluster, and whether it lies within that cluster's radius."""
        cluster = nearest_target(points, self.centres)
        if self.radii is None:
            return cluster, np.ones(len(points), bool)
        return cluster, paired_distances(points, self.centres[cluster]) <= self.radii[cluster]


def kmeans(points: FloatArray, initial_centres: FloatArray, *, quick: bool = False) -> FloatArray:
    """Return the centres that k-means converges to, without those that are left with no row.

    A `quick` run stops after a few rounds. A centre with no row stays where it is meanwhile. This
    is written here because importing SciPy's or scikit-learn's takes a third of a small run, or
    more. A test compares it with scikit-learn's.
    """
    centres = initial_centres.astype(points.dtype)
    cluster: IntArray = np.full(len(points), -1)
    for _ in range(QUICK_ROUNDS if quick else MAX_ROUNDS):
        previous, cluster = cluster, nearest_target(points, centres)
        if np.array_equal(cluster, previous):
            break
        for index, rows in enumerate(rows_by_cluster(cluster, len(centres))):
            if len(rows):
                centres[index] = points[rows].sum(axis=0, dtype=np.float64) / len(rows)
    return np.asarray(centres[np.unique(cluster)])


def kmeans_plusplus(points: FloatArray, n_clusters: int, rng: np.random.Generator) -> FloatArray:
    """Return up to `n_clusters` distinct rows for k-means to start from.

    Each is drawn in proportion to its squared distance from those drawn before.
    """
    drawn = [int(rng.integers(len(points)))]
    norms = squared_norms(points)
    to_drawn = np.full(len(points), np.inf)
    while len(drawn) < n_clusters:
        np.minimum(to_drawn, _squared_distances(points, norms, drawn[-1]), out=to_drawn)
        cumulative = np.cumsum(to_drawn)
        if cumulative[-1] == 0:  # every distinct row has been drawn
            break
        drawn.append(int(np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right")))
    return points[drawn]


def _squared_distances(points: FloatArray, norms: FloatArray, row: int) -> FloatArray:
    """Return each point's squared distance from one row, given their squared `norms`."""
    sizes = norms + norms[row]
    squared: FloatArray = sizes - 2 * (points @ points[row])
    close = np.flatnonzero(squared <= _CANCELLED_SHARE * sizes)
    squared[close] = squared_norms(points[close] - points[row])
    return squared


def rows_by_cluster(cluster: IntArray, n_clusters: int) -> list[IntArray]:
    """Return the rows of each cluster, given the cluster of each row."""
    stops = np.cumsum(np.bincount(cluster, minlength=n_clusters))
    return np.split(np.argsort(cluster, kind="stable"), stops[:-1])
