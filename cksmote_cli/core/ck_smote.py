"""C-K-SMOTE (Guo, Xu, Ma and Cao, 2020): canopy, k-means, then interpolate toward the centre."""

import numpy as np

from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.canopy import T1_PER_T2, Canopies, without_fringe_canopies
from cksmote_cli.core.clustering import Clustering, kmeans
from cksmote_cli.core.distances import nearest_target, paired_distances
from cksmote_cli.core.method import (
    Allocation,
    ClusterStats,
    LabelledPoints,
    Method,
    NoClusterError,
    TowardCentres,
)
from cksmote_cli.options.methods import CanopyOptions

# Canopy is quadratic, so it and k-means see at most this many rows of the class.
CANOPY_ROWS = 1000
# A cluster is dropped below this multiple of the whole table's ratio. These clusters are small and
# their ratios noisy: at 1, a class that overlaps the others loses so many that the G-mean falls.
THRESHOLD_PER_TABLE_RATIO = 0.4


class CkSmote(Method[CanopyOptions]):
    clusters_each_class = True

    def cluster(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> Clustering:
        """Run k-means on the class's rows alone, starting from the centres of their canopies."""
        rows = rng.permutation(np.flatnonzero(np.isin(sample.classes, growing)))
        points = sample.points[rows[:CANOPY_ROWS]]

        canopies = Canopies(points)
        t1, t2 = self._canopy_distances(canopies)
        initial_centres = canopies.centres(t1, t2)
        if self.safeguards.merge_lone_rows:
            initial_centres = without_fringe_canopies(initial_centres, points, t1)
        centres = kmeans(points, initial_centres)

        # A cluster reaches as far as T2, or as far as its own farthest row.
        cluster = nearest_target(points, centres)
        radii = np.full(len(centres), t2)
        np.maximum.at(radii, cluster, paired_distances(points, centres[cluster]))
        return Clustering(centres, radii, settings={"t1": t1, "t2": t2})

    def filter(self, clusters: ClusterStats) -> float:
        """The paper keeps every cluster. The safeguard drops those that lie among other classes."""
        if clusters.n_class_rows.max() < 2:
            flag = "--t2" if self.options.t2 else "--t1"
            raise NoClusterError(f"every cluster holds a single row. Raise {flag}")
        if self.safeguards.relative_threshold:
            return filtering.relative_threshold(clusters, THRESHOLD_PER_TABLE_RATIO)
        return 0.0

    def allocate(self, kept: ClusterStats) -> Allocation:
        """In the paper every row is an equally likely seed row, so clusters share by size."""
        if self.safeguards.limit_shares:
            return Allocation(allocation.purity_weighted_shares(kept))
        return Allocation(kept.n_class_rows / kept.n_class_rows.sum())

    def interpolate(self) -> TowardCentres:
        return TowardCentres()

    def _canopy_distances(self, canopies: Canopies) -> tuple[float, float]:
        """Return T1 and T2. Either follows from the other if only one is given."""
        t1, t2 = self.options.t1, self.options.t2
        if t2 is None:
            t2 = canopies.auto_t2() if t1 is None else t1 / T1_PER_T2
        if t1 is None:
            t1 = T1_PER_T2 * t2
        return t1, t2
