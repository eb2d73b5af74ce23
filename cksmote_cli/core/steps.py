"""Run a method's four steps, and share out the work that can be done in parallel.

Clusters are fitted on a sample. The caller then assigns every row of the table to them, and the
other three steps plan one class at a time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.core.allocation import largest_remainder_quotas
from cksmote_cli.core.clustering import Clustering, rows_by_cluster
from cksmote_cli.core.distances import mean_pairwise_distance
from cksmote_cli.core.interpolation import Interpolation, shortened_gap_limit
from cksmote_cli.core.merging import merge_lone_rows
from cksmote_cli.core.method import (
    ClassRows,
    ClusterStats,
    LabelledPoints,
    Method,
    SettingValues,
    TowardCentres,
    TowardNeighbors,
    Verdict,
)
from cksmote_cli.core.neighbors import nearest_neighbors
from cksmote_cli.mapper import Mapper
from cksmote_cli.randomness import Stream, generator


@dataclass(frozen=True)
class ClassPlan:
    """How one class grows. `verdicts`, `is_kept` and `shares` have an entry for each cluster.

    `cluster` is the cluster of each row of the class, after merging. `settings` has the value
    that was used for every setting, given or automatic.
    """

    cluster: IntArray
    clusters: ClusterStats
    verdicts: list[Verdict]
    is_kept: BoolArray
    shares: FloatArray
    direction: TowardNeighbors | TowardCentres
    interpolation: Interpolation
    settings: SettingValues


def fit_clusters(
    method: Method[Any], sample: LabelledPoints, growing: list[int], seed: int, mapper: Mapper
) -> dict[int, Clustering]:
    """Return the clustering of each growing class. Classes may share one."""
    if not growing:
        return {}
    settings = method.choose_settings(sample, growing, generator(seed, Stream.CLUSTER))

    def cluster(classes: list[int]) -> Clustering:
        return method.cluster(sample, classes, settings, generator(seed, Stream.CLUSTER))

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
    settings = clustering.settings
    if method.safeguards.merge_lone_rows:
        rows = merge_lone_rows(rows, except_outliers=method.safeguards.leave_out_outliers)
    members = rows_by_cluster(rows.cluster, len(rows.n_other_rows))
    clusters = _cluster_stats(rows, members, mapper)

    verdicts = method.filter(clusters, settings)
    is_kept = np.array([verdict is Verdict.KEPT for verdict in verdicts])

    shares = np.zeros(len(members))
    shares[is_kept] = method.allocate(clusters.select(is_kept), settings)
    quotas = largest_remainder_quotas(shares, n_new_rows)

    neighbors = None
    direction = method.interpolate(settings)
    if isinstance(direction, TowardNeighbors):
        used = [members[cluster] for cluster in np.flatnonzero(quotas)]
        neighbors = _neighbors_within_clusters(rows.points, used, direction.n_neighbors, mapper)
    gap_limit = 1.0
    if method.safeguards.shorten_gaps:
        toward_centres = isinstance(direction, TowardCentres)
        gap_limit = shortened_gap_limit(len(rows.points), toward_centres=toward_centres)

    return ClassPlan(
        cluster=rows.cluster,
        clusters=clusters,
        verdicts=verdicts,
        is_kept=is_kept,
        shares=shares,
        direction=direction,
        interpolation=Interpolation.plan(members, quotas, neighbors, rng, gap_limit),
        # Where the number of clusters is a result and not a setting, the report still gives it.
        settings={"clusters": len(members)} | settings,
    )


def _cluster_stats(rows: ClassRows, members: list[IntArray], mapper: Mapper) -> ClusterStats:
    def spread(cluster_rows: IntArray) -> float:
        return mean_pairwise_distance(rows.points[cluster_rows])

    sizes = np.array([len(cluster_rows) for cluster_rows in members])
    spreads, has_pairs = np.zeros(len(members)), np.flatnonzero(sizes > 1)
    spreads[has_pairs] = list(mapper(spread, [members[cluster] for cluster in has_pairs]))
    return ClusterStats(n_class_rows=sizes, n_other_rows=rows.n_other_rows, spread=spreads)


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
