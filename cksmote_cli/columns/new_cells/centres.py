"""The centre of each cluster in a number column: the mean or the median of its cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Centres:
    """Finds the centres of k clusters, one column at a time.

    `cluster` is the cluster of each row. `order` lists the rows cluster by cluster, and each
    cluster's part of it runs from `starts` to `stops`.
    """

    cluster: IntArray
    order: IntArray
    starts: IntArray
    stops: IntArray
    use_medians: bool

    @classmethod
    def plan(cls, cluster: IntArray, *, use_medians: bool) -> "Centres":
        """Group the rows once, for all columns."""
        sizes = np.bincount(cluster)
        stops = np.cumsum(sizes)
        return cls(cluster, np.argsort(cluster, kind="stable"), stops - sizes, stops, use_medians)

    def of_floats(self, values: FloatArray) -> FloatArray:
        """Return the (k,) centres. A NaN cell does not count, and a cluster of them has NaN."""
        counts = np.bincount(self.cluster, ~np.isnan(values)).astype(np.intp)
        # Both ways divide before they add, so that no sum overflows.
        if self.use_medians:
            ordered = values[self.order]
            for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True):
                ordered[start:stop].sort()  # NaN goes last
            lower, upper = self.starts + (counts - 1) // 2, self.starts + counts // 2
            centres = ordered[lower] / 2 + ordered[upper] / 2
        else:
            centres = np.bincount(
                self.cluster, np.nan_to_num(values / counts.clip(1)[self.cluster])
            )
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
