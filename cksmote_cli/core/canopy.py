"""Canopy clustering, which gives C-K-SMOTE its number of clusters and their starting centres."""

import math

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.core.clustering import kmeans_plusplus
from cksmote_cli.core.distances import all_distances, nearest_target, paired_distances

# A canopy is a group when it has at least this many rows of its own.
MIN_GROUP_ROWS = 3
# The automatic T2 aims at this many groups per square root of the rows.
GROUPS_PER_SQRT_ROWS = 3
# Assigning rows costs time per cluster, so at most this many smaller canopies start one.
SMALL_CANOPIES_PER_SQRT_ROWS = 1.5
# The automatic T2 is one of these multiples of the mean distance between rows, down to a fiftieth.
T2_MULTIPLES = 0.9 ** np.arange(38)


class Canopies:
    """The canopies of (n, d) points, taken in the order given. Memory is quadratic in n.

    This is the classic algorithm. The C-K-SMOTE paper words it as a stream, but never says when
    a row between T2 and T1 stops being a candidate, so as written there it need not end.
    """

    def __init__(self, points: FloatArray) -> None:
        self._points = points
        self._distances = all_distances(points)

    def centres(self, t1: float, t2: float) -> FloatArray:
        """Return the (k, d) means of the rows within T1 of each canopy's first row.

        Rows that an earlier canopy has removed from the candidates do not count.
        """
        removed_by = self._removed_by(t2)
        first_rows = np.unique(removed_by)
        is_member = (self._distances[first_rows] <= t1) & (removed_by >= first_rows[:, None])
        means = is_member @ self._points.astype(float) / is_member.sum(axis=1, keepdims=True)
        return np.asarray(means, self._points.dtype)

    def thinned_centres(self, t1: float, t2: float, rng: np.random.Generator) -> FloatArray:
        """Return the centres of the groups, and of the small canopies that overlap no group.

        With many columns most canopies hold a row or two. Their rows are the edges of a group, and
        had better join it. The small canopies that stay keep outliers from joining one.
        """
        centres, is_group = self.centres(t1, t2), self._are_groups(t2)
        groups, small = centres[is_group], centres[~is_group]
        if len(groups):
            to_group = paired_distances(small, groups[nearest_target(small, groups)])
            small = small[to_group > 2 * t1]  # any nearer, and two canopies of radius T1 overlap
        max_small = math.ceil(SMALL_CANOPIES_PER_SQRT_ROWS * math.sqrt(len(self._points)))
        if len(small) > max_small:
            small = kmeans_plusplus(small, max_small, rng)
        return np.concatenate([groups, small])

    def auto_t2(self, n_classes: int = 1) -> float:
        """Return the largest T2 that gives enough groups, or else the T2 that gives the most.

        If none gives two groups, it is the smallest, so that k-means can still part the rows.
        Every row of the table is compared with the clusters of all `n_classes` growing classes, so
        the more classes there are, the fewer groups are enough.
        """
        n_rows = len(self._points)
        mean_distance = self._distances.sum() / (n_rows * (n_rows - 1)) or 1.0
        candidates = (T2_MULTIPLES * mean_distance).tolist()
        enough_groups = GROUPS_PER_SQRT_ROWS * math.sqrt(n_rows / n_classes)

        best_t2, most_groups = candidates[-1], 1
        for t2 in candidates:
            n_groups = self._are_groups(t2).sum()
            if n_groups > most_groups:
                best_t2, most_groups = t2, n_groups
            have_dissolved = n_groups == 0 and most_groups > 1
            if n_groups >= max(enough_groups, 2) or have_dissolved:
                break
        return float(best_t2)

    def t2_with_a_pair(self) -> float:
        """Return a T2 at which some canopy is sure to have two rows of its own."""
        closest_pair = np.partition(self._distances, 1, axis=1)[:, 1].min()
        return float(closest_pair / T2_MULTIPLES[1])  # one step above, to outlast rounding

    def _are_groups(self, t2: float) -> BoolArray:
        """Return whether each canopy is a group."""
        _, sizes = np.unique(self._removed_by(t2), return_counts=True)
        return sizes >= MIN_GROUP_ROWS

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
