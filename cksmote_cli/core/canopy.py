"""Canopy clustering, which gives C-K-SMOTE its number of clusters and their starting centres."""

import math
from dataclasses import dataclass

import numpy as np

from cksmote_cli.core.distances import all_distances

T1_PER_T2 = 1.5
# A canopy that takes fewer rows than this out of the pool is not a group of its own.
GROUP_ROWS = 3
# `auto` seeks this many groups per square root of the rows.
GROUPS_PER_ROOT = 1.5
# It tries T2 from twice the mean distance between rows down to a fiftieth of it.
T2_LADDER = 2 * 0.8 ** np.arange(21)
# It stops before this share of the rows lies too far from any other to join a cluster.
MOST_STRAYS = 0.25


@dataclass(frozen=True)
class Canopies:
    """The canopies of (n, d) points, taken in the order given. `apart` is (n, n).

    This is the classic algorithm. The C-K-SMOTE paper words it as a stream, but never says when
    a row between T2 and T1 leaves the pool, so as written there it need not end.
    """

    points: np.ndarray
    apart: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray) -> "Canopies":
        return cls(points, all_distances(points))

    def centres(self, t1: float, t2: float) -> np.ndarray:
        """(k, d): the mean of the rows within T1 that were still in the pool."""
        taken_by = self._taken_by(t2)
        firsts = np.unique(taken_by)
        members = (self.apart[firsts] <= t1) & (taken_by >= firsts[:, None])
        centres = members @ self.points.astype(float) / members.sum(axis=1, keepdims=True)
        return np.asarray(centres, self.points.dtype)

    def _taken_by(self, t2: float) -> np.ndarray:
        """For each row, the first row of the canopy that takes it out of the pool."""
        near = self.apart <= t2
        taken_by = np.arange(len(near))
        in_pool = np.ones(len(near), bool)
        for row in np.flatnonzero(near.sum(axis=1) > 1).tolist():
            if in_pool[row]:
                taken_by[near[row] & in_pool] = row
                in_pool &= ~near[row]
        return taken_by

    def auto_t2(self) -> float:
        """The largest T2 that parts the rows into enough groups, or else into the most."""
        n_rows = len(self.points)
        spread = self.apart.sum() / (n_rows * (n_rows - 1)) or 1.0
        best, most = 0.0, -1
        gaps = np.partition(self.apart, 1, axis=1)[:, 1]
        for multiple in T2_LADDER:
            t2 = float(f"{multiple * spread:.3g}")  # as the report shows it, so it can be typed
            if (gaps > 2 * T1_PER_T2 * t2).mean() > MOST_STRAYS and best:
                break
            n_groups = self._count_groups(t2)
            if n_groups > most:
                best, most = t2, n_groups
            if n_groups >= GROUPS_PER_ROOT * math.sqrt(n_rows) or 2 * n_groups < most - 1:
                break
        return best

    def _count_groups(self, t2: float) -> int:
        """Pairs count too, when no row is alone and no two canopies overlap."""
        taken_by = self._taken_by(t2)
        sizes = np.unique(taken_by, return_counts=True)[1]
        if (
            sizes.min() > 1
            and (self.apart[taken_by != taken_by[:, None]] > 2 * T1_PER_T2 * t2).all()
        ):
            return len(sizes)
        return int((sizes >= GROUP_ROWS).sum())
