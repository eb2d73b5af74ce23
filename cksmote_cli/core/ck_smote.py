"""C-K-SMOTE (Guo, Xu, Ma and Cao, 2020): canopy, k-means, interpolate toward the centre."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.canopy import canopy_centres
from cksmote_cli.core.clustering import Clustering, kmeans, members_by_cluster
from cksmote_cli.core.distances import distance, mean_distance, nearest
from cksmote_cli.core.interpolation import interpolate
from cksmote_cli.core.method import Census, Growth, NoClusterError, Sample
from cksmote_cli.settings import CanopyOptions
from cksmote_cli.tasks import Mapper

T1_PER_T2 = 1.5
# Canopy can be quadratic, so it and k-means see at most this many rows of the class.
CANOPY_ROWS = 2000


@dataclass(frozen=True)
class CkSmote:
    options: CanopyOptions
    paper: bool = False
    mapper: Mapper = map

    def cluster(
        self, sample: Sample, grown: list[int], rng: np.random.Generator
    ) -> list[Clustering]:
        """Cluster each class on its own rows."""
        return [self._cluster_class(sample, which, rng) for which in grown]

    def _cluster_class(self, sample: Sample, which: int, rng: np.random.Generator) -> Clustering:
        points = sample.points[
            rng.permutation(np.flatnonzero(sample.classes == which))[:CANOPY_ROWS]
        ]
        t1, t2 = self.options.t1, self.options.t2
        if t2 is None:
            t2 = (mean_distance(points) or 1.0) if t1 is None else t1 / T1_PER_T2
        return canopy_kmeans(points, t1 or T1_PER_T2 * t2, t2)

    def grow(self, census: Census, n_new: int, rng: np.random.Generator) -> Growth:
        members = members_by_cluster(census.cluster, len(census.other_rows))
        sizes = np.array([len(rows) for rows in members])
        if sizes.max() < 2:
            raise NoClusterError("every cluster holds a single row. Raise --t2")

        ratio = filtering.ratios(sizes, census.other_rows)
        threshold = (
            0.0 if self.paper else min(census.table_ratio, filtering.best_ratio(sizes, ratio))
        )
        verdict = filtering.judge(sizes, ratio, threshold)

        # Every kept row is as likely a seed as any other, so clusters share by size.
        kept_rows = np.where(verdict == filtering.Verdict.KEPT, sizes, 0)
        share = kept_rows / kept_rows.sum()
        new_rows = interpolate(members, allocation.quotas(share, n_new), None, rng)

        spread = np.array(list(self.mapper(lambda m: mean_distance(census.points[m]), members)))
        chosen = {"clusters": len(sizes), "threshold": threshold}
        return Growth(census.other_rows, ratio, verdict, spread, share, new_rows, chosen)


def canopy_kmeans(points: np.ndarray, t1: float, t2: float) -> Clustering:
    centres = kmeans(points, canopy_centres(points, t1, t2, np.arange(len(points))))
    cluster = nearest(points, centres)
    reach = np.full(len(centres), t2)
    np.maximum.at(reach, cluster, distance(points, centres[cluster]))
    return Clustering(centres, reach, {"t1": t1, "t2": t2})
