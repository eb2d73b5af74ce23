"""C-K-SMOTE (Guo, Xu, Ma and Cao, 2020): canopy, k-means, interpolate toward the centre."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from cksmote_cli.core import allocation, filtering
from cksmote_cli.core.canopy import GROUP_ROWS, T1_PER_T2, Canopies
from cksmote_cli.core.clustering import Clustering, kmeans, members_by_cluster
from cksmote_cli.core.distances import distance, mean_distance, nearest
from cksmote_cli.core.interpolation import interpolate
from cksmote_cli.core.method import Census, Growth, NoClusterError, Sample
from cksmote_cli.settings import CanopyOptions
from cksmote_cli.tasks import Mapper

# Canopy is quadratic, so it and k-means see at most this many rows of the class.
CANOPY_ROWS = 1000
# A cluster is dropped below this multiple of the whole table's ratio. Clusters here are small and
# their ratios noisy: at 1, a class that overlaps the others loses so many that the G-mean falls.
TABLE_RATIO_MULTIPLE = 0.4


@dataclass(frozen=True)
class CkSmote:
    options: CanopyOptions
    paper: bool = False
    mapper: Mapper = map

    def cluster(
        self, sample: Sample, grown: list[int], rng: np.random.Generator
    ) -> list[Clustering]:
        """Cluster each class on its own rows."""
        rows = [
            deepcopy(rng).permutation(np.flatnonzero(sample.classes == which)) for which in grown
        ]
        return list(
            self.mapper(self._cluster_class, (sample.points[r[:CANOPY_ROWS]] for r in rows))
        )

    def _cluster_class(self, points: np.ndarray) -> Clustering:
        canopies = Canopies.of(points)
        t1, t2 = self.options.t1, self.options.t2
        t2 = t2 or (t1 / T1_PER_T2 if t1 else canopies.auto_t2())
        t1 = t1 or T1_PER_T2 * t2
        start = canopies.centres(t1, t2)
        centres = kmeans(points, start if self.paper else _without_fringes(start, points, t1))
        cluster = nearest(points, centres)
        reach = np.full(len(centres), t2)  # or as far as its farthest row
        np.maximum.at(reach, cluster, distance(points, centres[cluster]))
        return Clustering(centres, reach, {"t1": t1, "t2": t2})

    def grow(self, census: Census, n_new: int, rng: np.random.Generator) -> Growth:
        members = members_by_cluster(census.cluster, len(census.other_rows))
        sizes = np.array([len(rows) for rows in members])
        if sizes.max() < 2:
            flag = "--t2" if self.options.t2 else "--t1"
            raise NoClusterError(f"every cluster holds a single row. Raise {flag}")

        ratio = filtering.ratios(sizes, census.other_rows)
        threshold = (
            0.0
            if self.paper
            else filtering.passable(sizes, ratio, TABLE_RATIO_MULTIPLE * census.table_ratio)
        )
        verdict = filtering.judge(sizes, ratio, threshold)
        kept = verdict == filtering.Verdict.KEPT

        # In the paper every row is as likely a seed as any other, so clusters share by size.
        share = np.zeros(len(sizes))
        share[kept] = (
            sizes[kept] / sizes[kept].sum()
            if self.paper
            else allocation.fair_shares(sizes[kept], ratio[kept])
        )
        new_rows = interpolate(members, allocation.quotas(share, n_new), None, rng)

        spread = np.array(list(self.mapper(lambda m: mean_distance(census.points[m]), members)))
        chosen = {"clusters": len(sizes), "threshold": threshold}
        return Growth(census.other_rows, ratio, verdict, spread, share, new_rows, chosen)


def _without_fringes(centres: np.ndarray, points: np.ndarray, t1: float) -> np.ndarray:
    """Drop each canopy of a row or two that overlaps a larger one, so that its rows join in.

    Alone they would make nothing, and the class would lose its edges. Far-off rows stay alone.
    """
    is_group = np.bincount(nearest(points, centres), minlength=len(centres)) >= GROUP_ROWS
    if not is_group.any():
        return centres
    groups = centres[is_group]
    return np.asarray(
        centres[is_group | (distance(centres, groups[nearest(centres, groups)]) > 2 * t1)]
    )
