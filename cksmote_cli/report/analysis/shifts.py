"""Compare each column's values between the real and the new rows of a class."""

import math
import re

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.options.roles import Role
from cksmote_cli.report.analysis.bins import MISSING, N_VALUE_BINS, RARE_LEVELS, BinnedRows
from cksmote_cli.report.analysis.ranges import Ranges, best_ranges
from cksmote_cli.report.model import FAR_SHIFT, SHARE_DECIMALS, ColumnComparison, Distribution

# A large shift is put down to chance if a fresh sample of real rows would give it this often.
CHANCE_PROBABILITY = 0.01
# A chart has up to this many bins, besides those for rare levels and missing cells.
CHART_BINS = 8
# A range with two ends is named only if it differs this much more than an open one.
_TWO_SIDED_COST = 0.01


def compare_columns(
    binned: BinnedRows, real: IntArray, new: IntArray, other: IntArray, *, with_charts: bool
) -> list[ColumnComparison]:
    """Compare the `real` and `new` rows of a class, largest shift first. `other` is of the rest."""
    shares = np.array([binned.shares(rows) for rows in (real, new, other)])
    real_shares, new_shares, other_shares = shares
    where = _largest_differences(binned, real_shares, new_shares)
    in_real, in_new = where.total(real_shares), where.total(new_shares)
    shift = np.abs(in_new - in_real)
    apart = _largest_differences(binned, real_shares, other_shares)
    separation = np.abs(apart.total(real_shares - other_shares))
    far = max(FAR_SHIFT, _shift_by_chance(len(real), len(new), len(binned.columns)))

    return [
        ColumnComparison(
            name=binned.columns[column].name,
            shift=_rounded(shift[column]),
            where=binned.describe(column, where.first[column], where.last[column]),
            real_share=_rounded(in_real[column]),
            new_share=_rounded(in_new[column]),
            moved_far=bool(shift[column] >= far),
            separation=_rounded(separation[column]),
            distribution=_distribution(binned, column, shares[:, column]) if with_charts else None,
        )
        for column in np.argsort(-shift, kind="stable").tolist()
    ]


def _largest_differences(binned: BinnedRows, first: FloatArray, second: FloatArray) -> Ranges:
    """Return the range of each column in which two sets of shares differ most, either way."""
    # An empty bin must never win a tie, as it may have no name.
    occupied = np.finfo(np.float32).eps * (first + second)
    more, fewer = (
        best_ranges(difference + occupied, binned.is_ordered, _TWO_SIDED_COST)
        for difference in (first - second, second - first)
    )
    is_more = more.total(first - second) >= fewer.total(second - first)
    return Ranges(
        np.where(is_more, more.first, fewer.first), np.where(is_more, more.last, fewer.last)
    )


def _shift_by_chance(n_real: int, n_new: int, n_columns: int) -> float:
    """Return the Kolmogorov-Smirnov bound on the difference of two samples in any column."""
    critical_value = math.sqrt(math.log(2 * n_columns / CHANCE_PROBABILITY) / 2)
    return critical_value * math.sqrt(1 / n_real + 1 / n_new)


def _distribution(binned: BinnedRows, column: int, shares: FloatArray) -> Distribution:
    """Merge a column's bins into a few. `shares` is (3, N_BINS): real, new and other rows."""
    # The new rows have no say, so that the charts of two methods have the same bins.
    scale, pooled = binned.scales[column], (shares[0] + shares[2])[:N_VALUE_BINS]
    occupied = np.flatnonzero(pooled)
    groups: list[tuple[str, list[int]]] = []
    if binned.columns[column].role is Role.CATEGORY:
        shown = occupied[:CHART_BINS].tolist()
        groups += [(scale.name(level, level), [level]) for level in shown]
        groups.append(("other values", sorted(set(range(RARE_LEVELS + 1)) - set(shown))))
    elif len(occupied):
        starts = _group_starts(pooled, occupied)
        for first, stop in zip(starts, [*starts[1:], N_VALUE_BINS], strict=True):
            groups.append((scale.name(first, stop - 1), list(range(first, stop))))
    groups.append(("missing", [MISSING]))

    totals = [
        (re.sub("^(=|from) ", "", name), shares[:, bins].sum(axis=1)) for name, bins in groups
    ]
    filled = [(name, total) for name, total in totals if total.any()]
    real, new, other = np.round([total for _, total in filled], SHARE_DECIMALS).T.tolist()
    return Distribution([name for name, _ in filled], real, new, other)


def _group_starts(pooled: FloatArray, occupied: IntArray) -> list[int]:
    """Return the first bins of a few groups of about equally many rows."""
    if len(occupied) > CHART_BINS:
        middles = (np.cumsum(pooled) - pooled / 2)[occupied] / pooled.sum()
        _, firsts = np.unique((middles * CHART_BINS).astype(int), return_index=True)
        occupied = occupied[firsts]
    return [0, *occupied[1:].tolist()]


def _rounded(share: float) -> float:
    return round(float(share), SHARE_DECIMALS)
