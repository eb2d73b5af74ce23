"""K-means SMOTE (Douzas, Bacao and Last, 2018): cluster, filter, allocate, interpolate."""

import math
from dataclasses import replace

import numpy as np

from cksmote_cli.array_types import IntArray
from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.clustering import Clustering, kmeans, kmeans_plusplus
from cksmote_cli.core.distances import paired_distances
from cksmote_cli.core.method import (
    Allocation,
    ClassRows,
    ClusterStats,
    LabelledPoints,
    Method,
    NoClusterError,
    TowardNeighbors,
)
from cksmote_cli.core.neighbors import nearest_other_row
from cksmote_cli.options.methods import KMeansOptions

# The automatic number of clusters is this many per square root of the largest growing class.
CLUSTERS_PER_SQRT_ROWS = 1.5
# A small class needs enough clusters to part its groups, and assigning rows costs time per cluster.
MIN_AUTO_CLUSTERS = 8
MAX_AUTO_CLUSTERS = 128
# K-means is fitted on this many rows, or on this many per cluster if that is more.
FIT_ROWS = 6000
FIT_ROWS_PER_CLUSTER = 20

PAPER_THRESHOLD = 1.0
# The automatic threshold is this multiple of the whole table's ratio.
THRESHOLD_PER_TABLE_RATIO = 0.5
# With the published exponent and 30 features, spreads of 1.2 to 1 give weights of 237 to 1.
MILD_DENSITY_EXPONENT = 1.0
# With the automatic exponent, density may raise a cluster's share by at most this factor.
MAX_DENSITY_BOOST = 1.25
AUTO_NEIGHBORS = 5

# A row is an outlier if its nearest class row is this many times farther than the median row's.
OUTLIER_DISTANCE_MULTIPLE = 5
# That median is estimated from about this many rows.
MEDIAN_DISTANCE_ROWS = 100


class KMeansSmote(Method[KMeansOptions]):
    clusters_each_class = False

    def cluster(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> Clustering:
        """Run k-means on the rows of all classes."""
        n_clusters = self.options.clusters or _auto_clusters(sample.class_sizes[growing].max())
        emphasized = growing if self.safeguards.emphasize_growing_classes else []
        max_rows = max(FIT_ROWS, FIT_ROWS_PER_CLUSTER * n_clusters)
        points = sample.points[_rows_to_fit(sample.classes, emphasized, max_rows, rng)]
        return Clustering(kmeans(points, kmeans_plusplus(points, n_clusters, rng)))

    def regroup(self, rows: ClassRows) -> ClassRows:
        """Merge the clusters of lone rows, unless the user has given the number of clusters."""
        if self.options.clusters is not None:
            return rows
        every_row_is_alone = np.bincount(rows.cluster).max() < 2
        if self.safeguards.merge_lone_rows or every_row_is_alone:
            return _merge_lone_rows(rows)
        return rows

    def filter(self, clusters: ClusterStats) -> float:
        """Keep the clusters where the class is common enough beside the other classes."""
        if clusters.n_class_rows.max() < 2:
            raise NoClusterError("no cluster holds two of its rows. Lower --clusters")
        threshold = self.options.threshold
        if threshold is None:
            if self.safeguards.relative_threshold:
                return filtering.relative_threshold(clusters, THRESHOLD_PER_TABLE_RATIO)
            threshold = PAPER_THRESHOLD
        best_ratio = filtering.best_ratio(clusters)
        if best_ratio < threshold:
            raise NoClusterError(
                f"no cluster reaches the threshold {threshold:g}; the best ratio is "
                f"{best_ratio:.4g}. Give a --threshold below that, or more --clusters"
            )
        return threshold

    def allocate(self, kept: ClusterStats) -> Allocation:
        """Share in proportion to 1 / density, so that sparse clusters get more new rows."""
        exponent = self._density_exponent()
        settings = {"density_exponent": exponent}
        log_weights = allocation.log_sparsity(kept, exponent)
        if not self.safeguards.limit_shares:
            return Allocation(allocation.softmax(log_weights), settings)
        if self.options.density_exponent is None:
            caps = MAX_DENSITY_BOOST * allocation.purity_weighted_shares(kept)
            return Allocation(allocation.capped_shares(log_weights, caps), settings)
        caps = allocation.size_caps(kept)
        return Allocation(
            allocation.capped_shares(log_weights, caps),
            settings,
            overrides_option=bool((allocation.softmax(log_weights) > caps).any()),
        )

    def interpolate(self) -> TowardNeighbors:
        """Run SMOTE within each cluster."""
        return TowardNeighbors(self.options.neighbors or AUTO_NEIGHBORS)

    def _density_exponent(self) -> float:
        exponent = self.options.density_exponent
        if exponent is None and self.safeguards.mild_density_exponent:
            return MILD_DENSITY_EXPONENT
        if exponent is None or exponent == "features":
            return self.n_features
        return exponent


def _auto_clusters(n_class_rows: int) -> int:
    n_clusters = round(CLUSTERS_PER_SQRT_ROWS * math.sqrt(n_class_rows))
    return min(max(n_clusters, MIN_AUTO_CLUSTERS), MAX_AUTO_CLUSTERS)


def _rows_to_fit(
    classes: IntArray, emphasized: list[int], max_rows: int, rng: np.random.Generator
) -> IntArray:
    """Draw rows for k-means, repeating those of `emphasized` classes until they make up a third.

    Otherwise the centres all go to the large class, and a rare class gets no cluster of its own.
    """
    others = rng.permutation(np.flatnonzero(~np.isin(classes, emphasized)))[: max_rows * 2 // 3]
    rows = [others]
    for class_index in emphasized:
        class_rows = rng.permutation(np.flatnonzero(classes == class_index))
        room = (max_rows - len(others)) // len(emphasized)
        at_least = len(others) // 2 // len(emphasized)
        rows.append(np.resize(class_rows, max(min(len(class_rows), room), at_least)))
    return np.concatenate(rows)


def _merge_lone_rows(rows: ClassRows) -> ClassRows:
    """Merge each cluster that holds one class row with the cluster of the nearest class row.

    Alone, the row would make no new rows, and the class would lose its edges. Outliers stay alone.
    """
    points, cluster = rows.points, rows.cluster
    lone_rows = np.flatnonzero(np.bincount(cluster)[cluster] == 1)
    if not len(lone_rows):
        return rows
    typical_rows = np.arange(0, len(points), len(points) // MEDIAN_DISTANCE_ROWS + 1)
    median_distance = np.median(
        paired_distances(points[typical_rows], points[nearest_other_row(points, typical_rows)])
    )
    neighbors = nearest_other_row(points, lone_rows)
    distances = paired_distances(points[lone_rows], points[neighbors])
    joins = distances <= OUTLIER_DISTANCE_MULTIPLE * median_distance

    merged_into = np.arange(len(rows.n_other_rows))
    for row, neighbor in zip(lone_rows[joins], neighbors[joins], strict=True):
        merged_into[merged_into == merged_into[cluster[row]]] = merged_into[cluster[neighbor]]
    _, renumbered = np.unique(merged_into, return_inverse=True)
    n_other_rows = np.bincount(renumbered, weights=rows.n_other_rows).astype(np.int64)
    return replace(rows, cluster=renumbered[cluster], n_other_rows=n_other_rows)
