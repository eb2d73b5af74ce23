"""C-K-SMOTE (Guo, Xu, Ma and Cao, 2020): canopy, k-means, then interpolate toward the centre."""

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.canopy import Canopies
from cksmote_cli.core.clustering import Clustering, kmeans
from cksmote_cli.core.distances import nearest_target, paired_distances
from cksmote_cli.core.method import (
    ClusterStats,
    LabelledPoints,
    Method,
    NoClusterError,
    SettingValues,
    TowardCentres,
    Verdict,
)
from cksmote_cli.core.neighbors import nearest_neighbors
from cksmote_cli.options.methods import CanopyOptions, rounded_setting

# T1 is this multiple of T2, unless both are given.
T1_PER_T2 = 1.5
# Canopy is quadratic, so it sees at most this many rows of the class. So does a quick k-means.
CANOPY_ROWS = 1000


class CkSmote(Method[CanopyOptions]):
    clusters_each_class = True

    def choose_settings(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> SettingValues:
        """Either of T1 and T2 follows from the other. The paper has no threshold."""
        t1, t2 = self.options.t1, self.options.t2
        if t2 is None:
            t2 = rounded_setting(t1 / T1_PER_T2 if t1 else self._auto_t2(sample, growing, rng))
        threshold = 0.0
        if self.safeguards.relative_threshold:
            threshold = filtering.relative_threshold(sample.class_sizes, growing)
        return {"t1": t1 or rounded_setting(T1_PER_T2 * t2), "t2": t2, "threshold": threshold}

    def cluster(
        self,
        sample: LabelledPoints,
        growing: list[int],
        settings: SettingValues,
        rng: np.random.Generator,
    ) -> Clustering:
        """Run k-means on the class's rows alone, starting from the centres of their canopies."""
        t1, t2, quick = settings["t1"], settings["t2"], self.safeguards.quick_kmeans
        points = _shuffled_points(sample, growing, rng)
        canopies = Canopies(points[:CANOPY_ROWS])
        if self.safeguards.thin_small_canopies:
            initial_centres = canopies.thinned_centres(t1, t2, rng)
        else:
            initial_centres = canopies.centres(t1, t2)
        if quick:
            points = points[:CANOPY_ROWS]
        centres = kmeans(points, initial_centres, quick=quick)
        return Clustering(centres, settings, _radii(points, centres))

    def filter(self, clusters: ClusterStats, settings: SettingValues) -> list[Verdict]:
        """The paper keeps every cluster. The safeguard drops those that lie among other classes."""
        verdicts = filtering.cluster_verdicts(clusters, settings["threshold"])
        if Verdict.KEPT not in verdicts:
            flag = "--t1" if self.options.t1 and not self.options.t2 else "--t2"
            raise NoClusterError(f"every cluster holds a single row. Raise {flag}")
        return verdicts

    def allocate(self, kept: ClusterStats, settings: SettingValues) -> FloatArray:
        """In the paper every row is an equally likely seed row, so clusters share by size."""
        return allocation.shares(
            kept,
            rows_power=1,
            purity_power=allocation.purity_power(kept) if self.safeguards.share_by_purity else 0,
            spread_power=0,
        )

    def interpolate(self, settings: SettingValues) -> TowardCentres:
        return TowardCentres(use_medians=self.safeguards.median_centres)

    def _auto_t2(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> float:
        """Return the T2 that suits the largest growing class.

        If lone rows are not merged, it is raised until every class has a canopy of two rows.
        """

        def canopies(class_index: int) -> Canopies:
            return Canopies(_shuffled_points(sample, [class_index], rng)[:CANOPY_ROWS])

        t2 = canopies(growing[sample.class_sizes[growing].argmax()]).auto_t2(len(growing))
        if self.safeguards.merge_lone_rows:
            return t2
        return max(t2, *(canopies(class_index).t2_with_a_pair() for class_index in growing))


def _shuffled_points(
    sample: LabelledPoints, classes: list[int], rng: np.random.Generator
) -> FloatArray:
    rows = rng.permutation(np.flatnonzero(np.isin(sample.classes, classes)))
    return sample.points.take(rows, axis=0)


def _radii(points: FloatArray, centres: FloatArray) -> FloatArray:
    """Return how far each cluster reaches, when it counts the rows of other classes.

    It reaches beyond each of its rows by as far as that row lies from its nearest neighbour. A few
    scattered rows therefore count the other rows around them, and a tight group does not.
    """
    cluster = nearest_target(points, centres)
    to_centre = paired_distances(points, centres[cluster])
    to_neighbor = paired_distances(points, points[nearest_neighbors(points, 1)[:, 0]])
    radii = np.zeros(len(centres))
    np.maximum.at(radii, cluster, to_centre + to_neighbor)
    return radii
