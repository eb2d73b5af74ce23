"""Canopy clustering, which gives C-K-SMOTE its number of clusters and their starting centres."""

import math

import numpy as np
from scipy.spatial.distance import pdist, squareform

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core.distances import nearest_target, paired_distances
from cksmote_cli.options.methods import rounded_setting

# T1 is this multiple of T2, unless both are given.
T1_PER_T2 = 1.5
# A canopy is a group when it has at least this many rows of its own.
MIN_GROUP_ROWS = 3
# The automatic T2 aims at this many groups per square root of the rows.
GROUPS_PER_SQRT_ROWS = 1.5
# It tries these multiples of the mean distance between rows, from 2 down to a fiftieth.
T2_MULTIPLES = 2 * 0.8 ** np.arange(21)
# It stops before this share of the rows lies too far from any other row to join a cluster.
MAX_ISOLATED_SHARE = 0.25


class Canopies:
    """The canopies of (n, d) points, taken in the order given. Memory is quadratic in n.

    This is the classic algorithm. The C-K-SMOTE paper words it as a stream, but never says when
    a row between T2 and T1 stops being a candidate, so as written there it need not end.
    """

    def __init__(self, points: FloatArray) -> None:
        self._points = points
        self._distances = squareform(pdist(points))

    def centres(self, t1: float, t2: float) -> FloatArray:
        """Return the (k, d) means of the rows within T1 of each canopy's first row.

        Rows that an earlier canopy has removed from the candidates do not count.
        """
        removed_by = self._removed_by(t2)
        first_rows = np.unique(removed_by)
        is_member = (self._distances[first_rows] <= t1) & (removed_by >= first_rows[:, None])
        means = is_member @ self._points.astype(float) / is_member.sum(axis=1, keepdims=True)
        return np.asarray(means, self._points.dtype)

    def auto_t2(self) -> float:
        """Return the largest T2 that gives enough groups, or else the T2 that gives the most."""
        n_rows = len(self._points)
        mean_distance = self._distances.sum() / (n_rows * (n_rows - 1)) or 1.0
        distance_to_nearest = np.partition(self._distances, 1, axis=1)[:, 1]
        enough_groups = GROUPS_PER_SQRT_ROWS * math.sqrt(n_rows)

        best_t2, most_groups = 0.0, -1
        for multiple in T2_MULTIPLES:
            t2 = rounded_setting(multiple * mean_distance)
            isolated_share = (distance_to_nearest > _overlap_distance(T1_PER_T2 * t2)).mean()
            if best_t2 and isolated_share > MAX_ISOLATED_SHARE:
                break
            n_groups = self._count_groups(t2)
            if n_groups > most_groups:
                best_t2, most_groups = t2, n_groups
            groups_are_dissolving = 2 * n_groups < most_groups - 1
            if n_groups >= enough_groups or groups_are_dissolving:
                break
        return best_t2

    def _removed_by(self, t2: float) -> IntArray:
        """Return, for each row, the first row of the canopy that removes it from the candidates."""
        is_near = self._distances <= t2
        removed_by = np.arange(len(is_near))
        is_candidate = np.ones(len(is_near), bool)
        for row in np.flatnonzero(is_near.sum(axis=1) > 1).tolist():
            if is_candidate[row]:
                removed_by[is_near[row] & is_candidate] = row
                is_candidate &= ~is_near[row]
        return removed_by

    def _count_groups(self, t2: float) -> int:
        """Count the groups. Pairs count too, if no row is alone and no two canopies overlap."""
        removed_by = self._removed_by(t2)
        _, sizes = np.unique(removed_by, return_counts=True)
        if sizes.min() > 1:
            between_canopies = self._distances[removed_by != removed_by[:, None]]
            if (between_canopies > _overlap_distance(T1_PER_T2 * t2)).all():
                return len(sizes)
        return int((sizes >= MIN_GROUP_ROWS).sum())


def without_fringe_canopies(centres: FloatArray, points: FloatArray, t1: float) -> FloatArray:
    """Drop each canopy of a row or two that overlaps a group, so that its rows join the group.

    Alone, such rows would make no new rows, and the class would lose its edges. A canopy that is
    far from every group stays.
    """
    sizes = np.bincount(nearest_target(points, centres), minlength=len(centres))
    is_group = sizes >= MIN_GROUP_ROWS
    if not is_group.any():
        return centres
    groups = centres[is_group]
    distance_to_group = paired_distances(centres, groups[nearest_target(centres, groups)])
    return centres[is_group | (distance_to_group > _overlap_distance(t1))]


def _overlap_distance(t1: float) -> float:
    """Return the distance up to which two canopies overlap."""
    return 2 * t1
