"""K-means, and the clusters that it leaves."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from cksmote_cli.core.distances import distance, nearest

# The clusters only have to be compact. More rounds move the centres without changing the scores.
KMEANS_ROUNDS = 10


@dataclass(frozen=True, eq=False)
class Clustering:
    """(k, d) centres. With a (k,) `reach`, rows farther from their centre are in no cluster."""

    centres: np.ndarray
    reach: np.ndarray | None = None
    chosen: dict[str, float] = field(default_factory=dict)

    def place(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest cluster, and whether it is within that cluster's reach."""
        cluster = nearest(points, self.centres)
        if self.reach is None:
            return cluster, np.ones(len(points), bool)
        return cluster, distance(points, self.centres[cluster]) <= self.reach[cluster]


def kmeans(points: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Centres refined from `start`, without those that are left with no row.

    SciPy's k-means loads in a quarter of the time of scikit-learn's, and adds in a fixed order.
    """
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        centres, cluster = kmeans2(
            np.ascontiguousarray(points), start, KMEANS_ROUNDS, minit="matrix", check_finite=False
        )
    return np.asarray(centres[np.unique(cluster)])


def spread_out_rows(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` distinct starting rows, each drawn by its squared distance from the others.

    This is the k-means++ start. SciPy's own is quadratic in `count` and fails on repeated rows.
    """
    picked = [int(rng.integers(len(points)))]
    away = np.full(len(points), np.inf)
    while len(picked) < count:
        away = np.minimum(away, distance(points, points[picked[-1]]))
        running = np.cumsum(away**2)
        if running[-1] == 0:
            break
        picked.append(int(np.searchsorted(running, rng.random() * running[-1], side="right")))
    return points[picked]


def members_by_cluster(cluster: np.ndarray, n_clusters: int) -> list[np.ndarray]:
    """The rows of each cluster, in order."""
    ends = np.cumsum(np.bincount(cluster, minlength=n_clusters))
    return np.split(np.argsort(cluster, kind="stable"), ends[:-1])
