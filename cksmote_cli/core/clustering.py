"""Step 1: k-means, and the clusters that it leaves."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.core.distances import (
    nearest_target,
    nearest_with_score,
    paired_distances,
    squared_norms,
)
from cksmote_cli.grouping import stable_order

# The clusters only have to be compact. More rounds move the centres without changing the scores.
QUICK_ROUNDS = 10
# K-means converges long before this, unless rounding error passes a row back and forth for ever.
MAX_ROUNDS = 1000
# A difference below this share of its terms has lost digits, and is computed cell by cell instead.
_CANCELLED_SHARE = 0.01
# Rounding may move a score by this share of its terms. A row that near a radius is measured again.
_ROUNDED_SHARE = 1e-4
_NO_CLUSTER = -1


@dataclass(frozen=True, eq=False)
class Clustering:
    """The (k, d) `centres` of some clusters, and the `settings` of the run that they are for.

    With (k,) `radii`, a row of another class counts toward a cluster only within its radius.
    """

    centres: FloatArray
    settings: dict[str, float]
    radii: FloatArray | None = None

    def assign(
        self, points: FloatArray, norms: FloatArray | None = None
    ) -> tuple[IntArray, BoolArray]:
        """Return each point's nearest cluster, and whether it lies within that cluster's radius.

        Give the points' squared `norms` if several clusterings need them.
        """
        cluster, scores = nearest_with_score(points, self.centres)
        if self.radii is None:
            return cluster, np.ones(len(points), bool)
        norms = squared_norms(points) if norms is None else norms
        squared_radii = (self.radii**2).astype(points.dtype).take(cluster)
        beyond = scores + norms - squared_radii
        is_within = beyond <= 0
        close = np.flatnonzero(np.abs(beyond) <= _ROUNDED_SHARE * (norms + squared_radii))
        distances = paired_distances(points[close], self.centres[cluster[close]])
        is_within[close] = distances <= self.radii[cluster[close]]
        return cluster, is_within


def kmeans(points: FloatArray, initial_centres: FloatArray, *, quick: bool = False) -> FloatArray:
    """Return the centres that k-means converges to, without those that are left with no row.

    A `quick` run stops after a few rounds. A centre with no row stays where it is meanwhile. This
    is written here because importing SciPy's or scikit-learn's takes a third of a small run, or
    more. A test compares it with scikit-learn's.
    """
    centres = initial_centres.astype(points.dtype)
    cluster: IntArray = np.full(len(points), _NO_CLUSTER)
    by_column = np.asfortranarray(points)
    for _ in range(QUICK_ROUNDS if quick else MAX_ROUNDS):
        previous, cluster = cluster, nearest_target(by_column, centres)
        moved = np.flatnonzero(cluster != previous)
        if not len(moved):
            break
        members = rows_by_cluster(cluster, len(centres))
        changed = np.union1d(cluster[moved], previous[moved])
        for index in changed[changed != _NO_CLUSTER].tolist():
            if len(rows := members[index]):
                centres[index] = np.add.reduce(points.take(rows, axis=0), 0, float) / len(rows)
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
    stops = np.cumsum(np.bincount(cluster, minlength=n_clusters)).tolist()
    order = stable_order(cluster)
    return [order[start:stop] for start, stop in pairwise([0, *stops])]
