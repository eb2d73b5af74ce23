"""K-means SMOTE (Douzas, Bacao and Last, 2018): cluster, filter, allocate, interpolate."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.clustering import Clustering, kmeans, members_by_cluster, spread_out_rows
from cksmote_cli.core.distances import distance, mean_distance, nearest_others, neighbours
from cksmote_cli.core.interpolation import interpolate
from cksmote_cli.core.method import Census, Growth, NoClusterError, Sample
from cksmote_cli.settings import KMeansOptions
from cksmote_cli.tasks import Mapper

# `auto` clusters is this many per square root of the rows being grown, within bounds: a small
# class needs enough clusters to part its groups, and placing rows costs time per cluster.
CLUSTERS_PER_ROOT, FEWEST_CLUSTERS, MOST_CLUSTERS = 1.5, 8, 128
# The `auto` threshold is this multiple of the ratio in the whole table.
TABLE_RATIO_MULTIPLE = 0.5
# Spreads of 1.2 to 1 give weights of 237 to 1 at the published exponent in 30 features.
AUTO_EXPONENT = 1.0
AUTO_NEIGHBOURS = 5
# K-means is fitted on this many rows, or on this many per cluster if that is more.
FIT_ROWS, FIT_ROWS_PER_CLUSTER = 6000, 20
# A lone row is a stray if its nearest class row is this many times farther than is usual.
STRAY_DISTANCE = 5
USUAL_GAP_ROWS = 100  # enough to tell what is usual


@dataclass(frozen=True)
class KMeansSmote:
    options: KMeansOptions
    n_features: int
    paper: bool = False
    mapper: Mapper = map

    def cluster(
        self, sample: Sample, grown: list[int], rng: np.random.Generator
    ) -> list[Clustering]:
        """Cluster the rows of all classes, once."""
        root = round(CLUSTERS_PER_ROOT * math.sqrt(sample.class_sizes[grown].max()))
        n_clusters = self.options.clusters or min(max(root, FEWEST_CLUSTERS), MOST_CLUSTERS)
        most_rows = max(FIT_ROWS, FIT_ROWS_PER_CLUSTER * n_clusters)
        points = sample.points[_rows_to_fit(sample, [] if self.paper else grown, most_rows, rng)]
        centres = kmeans(points, spread_out_rows(points, n_clusters, rng))
        return [Clustering(centres)] * len(grown)

    def grow(self, census: Census, n_new: int, rng: np.random.Generator) -> Growth:
        if self.options.clusters is None and (
            not self.paper or np.bincount(census.cluster).max() < 2
        ):
            census = _with_lone_rows_joined(census)
        members = members_by_cluster(census.cluster, len(census.other_rows))
        sizes = np.array([len(rows) for rows in members])
        if sizes.max() < 2:
            raise NoClusterError("no cluster holds two of its rows. Lower --clusters")

        ratio = filtering.ratios(sizes, census.other_rows)
        threshold = self._threshold(sizes, ratio, census.table_ratio)
        verdict = filtering.judge(sizes, ratio, threshold)
        kept = verdict == filtering.Verdict.KEPT

        spread = np.array(list(self.mapper(lambda m: mean_distance(census.points[m]), members)))
        exponent = self._exponent()
        weight = allocation.log_sparsity(sizes[kept], spread[kept], exponent)
        share = np.zeros(len(sizes))
        cap = self._cap(sizes[kept], ratio[kept])
        share[kept] = allocation.capped_shares(weight, cap)
        quota = allocation.quotas(share, n_new)

        n_neighbours = self.options.neighbors or AUTO_NEIGHBOURS
        used = [members[cluster] for cluster in np.flatnonzero(quota)]
        partners = self._neighbours_within(census.points, used, n_neighbours)
        chosen = {
            "clusters": len(sizes),
            "threshold": threshold,
            "density_exponent": exponent,
            "neighbors": n_neighbours,
        }
        notes = []
        if len(sizes) < (self.options.clusters or 0):
            notes.append(
                f"the rows fill only {len(sizes):,} of the {self.options.clusters:,} clusters"
            )
        if self.options.density_exponent is not None and (allocation.shares(weight) > cap).any():
            notes.append(
                f"no cluster gets over {allocation.SHARE_CAP:g} times its share of the kept rows"
            )
        new_rows = interpolate(members, quota, partners, rng)
        return Growth(
            census.other_rows, ratio, verdict, spread, share, new_rows, chosen, tuple(notes)
        )

    def _cap(self, sizes: np.ndarray, ratio: np.ndarray) -> np.ndarray:
        """The most that each kept cluster may get. An exponent that the user gives has more say."""
        if self.paper:
            return np.ones(len(sizes))
        if self.options.density_exponent is not None:
            return allocation.share_cap(sizes)
        return np.asarray(allocation.DENSITY_CAP * allocation.fair_shares(sizes, ratio))

    def _threshold(self, sizes: np.ndarray, ratio: np.ndarray, table_ratio: float) -> float:
        threshold = self.options.threshold
        if threshold is None and not self.paper:
            return filtering.passable(sizes, ratio, TABLE_RATIO_MULTIPLE * table_ratio)
        threshold = 1.0 if threshold is None else threshold
        best = filtering.best_ratio(sizes, ratio)
        if best < threshold:
            raise NoClusterError(
                f"no cluster reaches the threshold {threshold:g}; the best ratio is {best:.4g}. "
                "Give a --threshold below that, or more --clusters"
            )
        return threshold

    def _exponent(self) -> float:
        exponent = self.options.density_exponent
        if exponent is None:
            return self.n_features if self.paper else AUTO_EXPONENT
        return self.n_features if exponent == "features" else exponent

    def _neighbours_within(
        self, points: np.ndarray, clusters: list[np.ndarray], count: int
    ) -> np.ndarray:
        """(n, count) neighbours from each row's own cluster; a small one fills fewer columns."""
        count = min(count, max(map(len, clusters)) - 1)
        table = np.zeros((len(points), count), np.int32)

        def search(rows: np.ndarray) -> np.ndarray:
            return np.asarray(rows[neighbours(points[rows], min(count, len(rows) - 1))])

        for rows, found in zip(clusters, self.mapper(search, clusters), strict=True):
            table[rows, : found.shape[1]] = found
        return table


def _rows_to_fit(
    sample: Sample, favoured: list[int], most: int, rng: np.random.Generator
) -> np.ndarray:
    """Random rows, with the `favoured` classes repeated until they are half as many as the rest.

    Otherwise the centres all go to the large class, and a rare one gets no cluster of its own.
    """
    rest = rng.permutation(np.flatnonzero(~np.isin(sample.classes, favoured)))[: most * 2 // 3]
    rows = [rest]
    for which in favoured:
        own = rng.permutation(np.flatnonzero(sample.classes == which))
        n_rows = max(
            min(len(own), (most - len(rest)) // len(favoured)), len(rest) // 2 // len(favoured)
        )
        rows.append(np.resize(own, n_rows))
    return np.concatenate(rows)


def _with_lone_rows_joined(census: Census) -> Census:
    """Merge each cluster that holds one class row with that of the nearest class row.

    Alone the row would make nothing, and the class would lose its edges. Strays stay alone.
    """
    points, cluster = census.points, census.cluster
    lone = np.flatnonzero(np.bincount(cluster)[cluster] == 1)
    if not len(lone):
        return census
    rows = np.append(lone, np.arange(0, len(points), len(points) // USUAL_GAP_ROWS + 1))
    nearest_row = nearest_others(points, rows)
    gap = distance(points[rows], points[nearest_row])
    is_near = gap[: len(lone)] <= STRAY_DISTANCE * np.median(gap[len(lone) :])
    merged = np.arange(len(census.other_rows))
    for row, other in zip(lone[is_near], nearest_row[: len(lone)][is_near], strict=True):
        merged[merged == merged[cluster[row]]] = merged[cluster[other]]
    merged = np.unique(merged, return_inverse=True)[1]
    other_rows = np.bincount(merged, census.other_rows).astype(np.int64)
    return replace(census, cluster=merged[cluster], other_rows=other_rows)
