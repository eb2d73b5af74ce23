"""The centre of each cluster in a number column: the mean or the median of its cells."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.grouping import stable_order


@dataclass(frozen=True)
class Centres:
    """Finds the centres of k clusters.

    `order` lists the rows cluster by cluster, and each cluster's part of it runs from `starts` to
    `stops`.
    """

    order: IntArray
    starts: IntArray
    stops: IntArray
    use_medians: bool

    @classmethod
    def plan(cls, cluster: IntArray, *, use_medians: bool) -> "Centres":
        """Group the rows once, for all columns, given the cluster of each."""
        sizes = np.bincount(cluster)
        stops = np.cumsum(sizes)
        return cls(stable_order(cluster), stops - sizes, stops, use_medians)

    def of_floats(self, values: FloatArray) -> FloatArray:
        """Return the (m, k) centres of m columns. NaN does not count; a cluster of it has NaN."""
        ordered = values.take(self.order, axis=1)
        counts = self._sums(~np.isnan(ordered), np.intp)
        # Both ways divide before they add, so that no sum overflows.
        if self.use_medians:
            for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True):
                ordered[:, start:stop].sort(axis=1)  # NaN goes last
            middles = self.starts + (counts - 1) // 2, self.starts + counts // 2
            lower, upper = (np.take_along_axis(ordered, each, axis=1) for each in middles)
            centres = lower / 2 + upper / 2
        else:
            sizes = self.stops - self.starts
            centres = self._sums(np.nan_to_num(ordered / counts.clip(1).repeat(sizes, 1)), float)
        return np.where(counts > 0, centres, np.nan)

    def of_integers(
        self, values: NDArray[np.object_], usable: BoolArray
    ) -> tuple[NDArray[np.object_], BoolArray]:
        """Return the rounded centres of Python integers, and whether each cluster has one."""
        centres = np.zeros(len(self.starts), object)
        has_centre = np.zeros(len(self.starts), bool)
        for cluster, rows in enumerate(np.split(self.order, self.stops[:-1])):
            cells = sorted(values[rows[usable[rows]]])
            if self.use_medians:
                cells = cells[(len(cells) - 1) // 2 : len(cells) // 2 + 1]
            if cells:
                centres[cluster] = (sum(cells) + len(cells) // 2) // len(cells)
                has_centre[cluster] = True
        return centres, has_centre

    def _sums(self, ordered: NDArray[Any], dtype: type) -> NDArray[Any]:
        """Return each cluster's sum of (m, n) values that are in cluster order."""
        sums = np.add.reduceat(ordered, self.starts, axis=1, dtype=dtype)
        return np.where(self.stops > self.starts, sums, 0)
