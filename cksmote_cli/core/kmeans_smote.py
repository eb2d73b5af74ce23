"""K-means SMOTE (Douzas, Bacao and Last, 2018): cluster, filter, allocate, interpolate."""

import math

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.clustering import Clustering, kmeans, kmeans_plusplus
from cksmote_cli.core.method import (
    ClusterStats,
    LabelledPoints,
    Method,
    NoClusterError,
    SettingValues,
    TowardNeighbors,
    Verdict,
)
from cksmote_cli.options.methods import KMeansOptions

# The automatic number of clusters is this many per square root of the largest growing class.
CLUSTERS_PER_SQRT_ROWS = 2
# A small class needs enough clusters to part its groups, and assigning rows costs time per cluster.
MIN_AUTO_CLUSTERS = 8
MAX_AUTO_CLUSTERS = 128
# A quick k-means is fitted on this many rows, or on this many per cluster if that is more.
FIT_ROWS = 6000
FIT_ROWS_PER_CLUSTER = 20

# With the published exponent and 30 features, spreads of 1.2 to 1 give weights of 237 to 1.
# Even at 1, an outlier or two can make a cluster so sparse that it gets a quarter of the rows.
AUTO_DENSITY_EXPONENT = 0.5
AUTO_NEIGHBORS = 10


class KMeansSmote(Method[KMeansOptions]):
    clusters_each_class = False

    def choose_settings(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> SettingValues:
        sizes = sample.class_sizes
        return {
            "clusters": self.options.clusters or _auto_clusters(sizes[growing].max()),
            "threshold": self._threshold(sizes, growing),
            "density_exponent": self._density_exponent(),
            "neighbors": self.options.neighbors or AUTO_NEIGHBORS,
        }

    def cluster(
        self,
        sample: LabelledPoints,
        growing: list[int],
        settings: SettingValues,
        rng: np.random.Generator,
    ) -> Clustering:
        """Run k-means on the rows of all classes."""
        n_clusters, quick = int(settings["clusters"]), self.safeguards.quick_kmeans
        emphasized = growing if self.safeguards.emphasize_growing_classes else []
        rows = _rows_to_fit(sample.classes, emphasized, rng)
        if quick:
            rows = rows[: max(FIT_ROWS, FIT_ROWS_PER_CLUSTER * n_clusters)]
        points = sample.points[rows]
        centres = kmeans(points, kmeans_plusplus(points, n_clusters, rng), quick=quick)
        return Clustering(centres, settings)

    def filter(self, clusters: ClusterStats, settings: SettingValues) -> list[Verdict]:
        """Keep the clusters where the class is common enough beside the other classes."""
        if clusters.n_class_rows.max() < 2:
            raise NoClusterError("no cluster holds two of its rows. Lower --clusters")
        threshold, best_ratio = settings["threshold"], filtering.best_ratio(clusters)
        if best_ratio < threshold:
            raise NoClusterError(
                f"no cluster reaches --threshold {threshold:g}; the best odds are "
                f"{best_ratio:.4g}. Give a --threshold below that, or more --clusters"
            )
        return filtering.cluster_verdicts(clusters, threshold)

    def allocate(self, kept: ClusterStats, settings: SettingValues) -> FloatArray:
        """Favour sparse clusters. The paper's 1 / density is spread^exponent / rows."""
        return allocation.shares(
            kept,
            rows_power=1 if self.safeguards.share_by_size else -1,
            purity_power=allocation.purity_power(kept) if self.safeguards.share_by_purity else 0,
            spread_power=settings["density_exponent"],
        )

    def interpolate(self, settings: SettingValues) -> TowardNeighbors:
        """Run SMOTE within each cluster."""
        return TowardNeighbors(int(settings["neighbors"]))

    def _threshold(self, class_sizes: IntArray, growing: list[int]) -> float:
        if self.options.threshold is not None:
            return self.options.threshold
        if self.safeguards.relative_threshold:
            return filtering.relative_threshold(class_sizes, growing)
        return filtering.PAPER_THRESHOLD

    def _density_exponent(self) -> float:
        exponent = self.options.density_exponent
        if exponent is None and self.safeguards.share_by_size:
            return AUTO_DENSITY_EXPONENT
        if exponent is None or exponent == "features":
            return self.n_features
        return exponent


def _auto_clusters(n_class_rows: int) -> int:
    n_clusters = round(CLUSTERS_PER_SQRT_ROWS * math.sqrt(n_class_rows))
    return min(max(n_clusters, MIN_AUTO_CLUSTERS), MAX_AUTO_CLUSTERS)


def _rows_to_fit(classes: IntArray, emphasized: list[int], rng: np.random.Generator) -> IntArray:
    """Return the rows in random order, repeating `emphasized` classes until they make up a third.

    Otherwise the centres all go to the large class, and a rare class gets no cluster of its own.
    """
    others = np.flatnonzero(~np.isin(classes, emphasized))
    rows = [others]
    for class_index in emphasized:
        class_rows = rng.permutation(np.flatnonzero(classes == class_index))
        at_least = len(others) // 2 // len(emphasized)
        rows.append(np.resize(class_rows, max(len(class_rows), at_least)))
    return rng.permutation(np.concatenate(rows))
