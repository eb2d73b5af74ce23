"""Run a method's four steps, and share out the work that can be done in parallel.

Clusters are fitted on a sample. The caller then assigns every row of the table to them, and the
other three steps plan one class at a time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core.allocation import largest_remainder_quotas
from cksmote_cli.core.clustering import Clustering, rows_by_cluster
from cksmote_cli.core.distances import mean_pairwise_distance
from cksmote_cli.core.filtering import Verdict, cluster_verdicts
from cksmote_cli.core.interpolation import Interpolation
from cksmote_cli.core.method import (
    Allocation,
    ClassRows,
    ClusterStats,
    LabelledPoints,
    Method,
    TowardNeighbors,
)
from cksmote_cli.core.neighbors import nearest_neighbors
from cksmote_cli.mapper import Mapper
from cksmote_cli.randomness import Stream, generator


@dataclass(frozen=True)
class ClassPlan:
    """How one class grows. `verdicts` and `shares` have an entry for each cluster.

    `settings` has the value that was used for every setting, given or automatic.
    """

    clusters: ClusterStats
    verdicts: list[Verdict]
    shares: FloatArray
    allocation: Allocation
    interpolation: Interpolation
    settings: dict[str, float]


def fit_clusters(
    method: Method[Any], sample: LabelledPoints, growing: list[int], seed: int, mapper: Mapper
) -> dict[int, Clustering]:
    """Return the clustering of each growing class. Classes may share one."""

    def cluster(classes: list[int]) -> Clustering:
        return method.cluster(sample, classes, generator(seed, Stream.CLUSTER))

    if not growing:
        return {}
    if method.clusters_each_class:
        clusterings = mapper(cluster, [[class_index] for class_index in growing])
        return dict(zip(growing, clusterings, strict=True))
    return dict.fromkeys(growing, cluster(growing))


def plan_class(
    method: Method[Any],
    clustering: Clustering,
    rows: ClassRows,
    *,
    n_new_rows: int,
    rng: np.random.Generator,
    mapper: Mapper,
) -> ClassPlan:
    """Filter the class's clusters, allocate the new rows to them, and plan their interpolation."""
    rows = method.regroup(rows)
    members = rows_by_cluster(rows.cluster, len(rows.n_other_rows))
    clusters = _cluster_stats(rows, members, mapper)

    threshold = method.filter(clusters)
    verdicts = cluster_verdicts(clusters, threshold)
    is_kept = np.array([verdict is Verdict.KEPT for verdict in verdicts])

    allocation = method.allocate(clusters.select(is_kept))
    shares = np.zeros(len(members))
    shares[is_kept] = allocation.shares
    quotas = largest_remainder_quotas(shares, n_new_rows)

    settings = {
        **clustering.settings,
        "clusters": len(members),
        "threshold": threshold,
        **allocation.settings,
    }
    neighbors = None
    direction = method.interpolate()
    if isinstance(direction, TowardNeighbors):
        used = [members[cluster] for cluster in np.flatnonzero(quotas)]
        neighbors = _neighbors_within_clusters(rows.points, used, direction.n_neighbors, mapper)
        settings["neighbors"] = direction.n_neighbors

    return ClassPlan(
        clusters=clusters,
        verdicts=verdicts,
        shares=shares,
        allocation=allocation,
        interpolation=Interpolation.plan(members, quotas, neighbors, rng),
        settings=settings,
    )


def _cluster_stats(rows: ClassRows, members: list[IntArray], mapper: Mapper) -> ClusterStats:
    def spread(cluster_rows: IntArray) -> float:
        return mean_pairwise_distance(rows.points[cluster_rows])

    return ClusterStats(
        n_class_rows=np.array([len(cluster_rows) for cluster_rows in members]),
        n_other_rows=rows.n_other_rows,
        spread=np.array(list(mapper(spread, members))),
        table_ratio=rows.table_ratio,
    )


def _neighbors_within_clusters(
    points: FloatArray, clusters: list[IntArray], n_neighbors: int, mapper: Mapper
) -> IntArray:
    """Return each row's nearest neighbours in its own cluster, as (n, n_neighbors) row numbers.

    The rows of a cluster that is too small fill only the first columns.
    """
    n_neighbors = min(n_neighbors, max(map(len, clusters)) - 1)

    def search(rows: IntArray) -> IntArray:
        return rows[nearest_neighbors(points[rows], min(n_neighbors, len(rows) - 1))]

    neighbors = np.zeros((len(points), n_neighbors), np.int32)
    for rows, found in zip(clusters, mapper(search, clusters), strict=True):
        neighbors[rows, : found.shape[1]] = found
    return neighbors
