"""K-means SMOTE (Douzas, Bacao and Last, 2018): cluster, filter, allocate, interpolate."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.clustering import Clustering, kmeans, members_by_cluster, spread_out_rows
from cksmote_cli.core.distances import mean_distance, neighbours
from cksmote_cli.core.interpolation import interpolate
from cksmote_cli.core.method import Census, Growth, NoClusterError, Sample
from cksmote_cli.settings import KMeansOptions
from cksmote_cli.tasks import Mapper

# `auto` clusters is the square root of the rows being grown, within these bounds: a small class
# needs enough clusters to part its groups, and placing rows costs time per cluster.
FEWEST_CLUSTERS = 8
MOST_CLUSTERS = 128
# Spreads of 1.2 to 1 give weights of 237 to 1 at the published exponent in 30 features.
AUTO_EXPONENT = 1.0
AUTO_NEIGHBOURS = 5
# K-means starts from rows picked among this many, or 16 per cluster if that is more.
START_CANDIDATES = 4000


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
        root = round(math.sqrt(sample.class_sizes[grown].max()))
        n_clusters = self.options.clusters or min(max(root, FEWEST_CLUSTERS), MOST_CLUSTERS)
        candidates = rng.permutation(len(sample.points))[: max(START_CANDIDATES, 16 * n_clusters)]
        centres = kmeans(sample.points, spread_out_rows(sample.points[candidates], n_clusters, rng))
        return [Clustering(centres)] * len(grown)

    def grow(self, census: Census, n_new: int, rng: np.random.Generator) -> Growth:
        members = members_by_cluster(census.cluster, len(census.other_rows))
        sizes = np.array([len(rows) for rows in members])
        if sizes.max() < 2:
            return self._grow_as_one_cluster(census, n_new, rng)

        ratio = filtering.ratios(sizes, census.other_rows)
        threshold = self._threshold(sizes, ratio, census.table_ratio)
        verdict = filtering.judge(sizes, ratio, threshold)
        kept = verdict == filtering.Verdict.KEPT

        spread = np.array(list(self.mapper(lambda m: mean_distance(census.points[m]), members)))
        exponent = self._exponent()
        weight = allocation.log_sparsity(sizes[kept], spread[kept], exponent)
        share = np.zeros(len(sizes))
        share[kept] = (
            allocation.shares(weight)
            if self.paper
            else allocation.capped_shares(weight, sizes[kept])
        )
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
        notes: tuple[str, ...] = ()
        if n_capped := int((allocation.shares(weight) > share[kept] * (1 + 1e-9)).sum()):
            cap = f"{allocation.SHARE_CAP:g} times their share of the kept rows"
            notes = (f"{n_capped} of the clusters were capped at {cap}",)
        new_rows = interpolate(members, quota, partners, rng)
        return Growth(census.other_rows, ratio, verdict, spread, share, new_rows, chosen, notes)

    def _grow_as_one_cluster(self, census: Census, n_new: int, rng: np.random.Generator) -> Growth:
        if self.options.clusters is not None:
            raise NoClusterError("no cluster holds two of its rows. Lower --clusters")
        merged = replace(
            census,
            cluster=np.zeros_like(census.cluster),
            other_rows=census.other_rows.sum(keepdims=True),
        )
        note = "no cluster held two of its rows, so it grew as one cluster (plain SMOTE)"
        return replace(self.grow(merged, n_new, rng), notes=(note,))

    def _threshold(self, sizes: np.ndarray, ratio: np.ndarray, table_ratio: float) -> float:
        threshold = self.options.threshold
        if threshold is None and not self.paper:
            return filtering.auto_threshold(sizes, ratio, table_ratio)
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
