"""Find, in every column at once, the bins in which one set of rows most outweighs another."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.report.analysis.bins import MISSING, N_VALUE_BINS


@dataclass(frozen=True)
class Ranges:
    """For each of m columns, the bins from `first` to `last`."""

    first: IntArray
    last: IntArray

    def total(self, by_bin: FloatArray) -> FloatArray:
        """Return the sum of (m, N_BINS) values over each column's range."""
        bins = np.arange(by_bin.shape[1])
        is_inside = (bins >= self.first[:, None]) & (bins <= self.last[:, None])
        return np.asarray((by_bin * is_inside).sum(axis=1))


def best_ranges(gain: FloatArray, is_ordered: BoolArray, two_sided_cost: float) -> Ranges:
    """Return the range of each column over which the (m, N_BINS) `gain` adds up to the most.

    A range is the missing cells, one level of a category, or a run of ordered bins. A run that is
    open at one end reads more easily, so one with two ends has to win by `two_sided_cost`.
    """
    n_columns = len(gain)
    columns, values = np.arange(n_columns), gain[:, :N_VALUE_BINS]
    through = np.cumsum(values, axis=1)
    before = through - values
    # The best run that ends at a bin starts where the sum before it is lowest.
    run_end = (through - np.minimum.accumulate(before, axis=1)).argmax(axis=1)
    run_start = np.where(np.arange(N_VALUE_BINS) <= run_end[:, None], before, np.inf).argmin(axis=1)
    level, missing = values.argmax(axis=1), np.full(n_columns, MISSING)
    lowest, highest = np.zeros(n_columns, np.intp), np.full(n_columns, N_VALUE_BINS - 1)

    # The candidates: from the lowest bin, up to the highest, any run, one level, and missing.
    first = np.array([lowest, before.argmin(axis=1), run_start, level, missing])
    last = np.array([through.argmax(axis=1), highest, run_end, level, missing])
    gains = np.vstack([through[columns, last[:-1]] - before[columns, first[:-1]], gain[:, MISSING]])
    gains[2] -= two_sided_cost
    gains[:3, ~is_ordered] = -np.inf
    gains[3, is_ordered] = -np.inf
    best = gains.argmax(axis=0)
    return Ranges(first[best, columns], last[best, columns])
