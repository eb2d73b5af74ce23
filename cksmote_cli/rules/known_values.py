"""Columns that take only certain values, such as codes, tiers or the readings of a gauge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.rows import Rows, Sample, ValueCounts, Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule, format_number
from cksmote_cli.rules.special_values import special_values_of
from cksmote_cli.rules.step import step_of

# A column is discrete when under this share of its cells hold a value that is seen only once.
MAX_SINGLETON_SHARE = 0.1
# A value that never occurs is impossible, and not just rare, if it lies next to one this common.
COMMON_VALUE_CELLS = 8
# Codes with many rare ones are known by their spikes instead: this share of the cells hold a value
# that occurs this often, next to one that never does. Up to this share may then be singletons.
MIN_SPIKE_SHARE = 0.25
SPIKE_CELLS = 4
MAX_SINGLETON_SHARE_WITH_SPIKES = 0.3
# Fewer cells than this say too little.
MIN_CELLS = 20
# The description lists the values if there are at most this many.
LISTED_VALUES = 6


@dataclass(frozen=True, eq=False)
class KnownValues(Rule):
    """A new value is one of the sorted `values`. Special values are not among them."""

    kind = "known values"

    variable: Variable
    values: FloatArray

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    @property
    def moved(self) -> Variable:
        return self.variable

    def describe(self) -> str:
        if len(self.values) <= LISTED_VALUES:
            listed = ", ".join(map(format_number, self.values))
            return f"{self.variable.name} takes only values that occur: {listed}"
        return f"{self.variable.name} takes only values that occur ({len(self.values):,} of them)"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        new = rows.values[self.variable]
        holds = np.isnan(new) | (new == parents.values[self.variable])
        changed = np.flatnonzero(~holds)
        holds[changed] = self._at_or_above(new[changed]) == new[changed]
        return np.asarray(holds)

    def repair(self, rows: Rows, parents: Rows) -> dict[Variable, FloatArray]:
        """Take the nearest known value. A tie goes toward the parent's."""
        new, parent = rows.values[self.variable].copy(), parents.values[self.variable]
        changed = np.flatnonzero(~np.isnan(new) & (new != parent))
        values = new[changed]
        position = np.searchsorted(self.values, values)
        below = self.values.take(position - 1, mode="clip")
        above = self.values.take(position, mode="clip")
        toward_parent = np.sign(parent[changed] - values) * self.variable.resolution / 4
        new[changed] = np.where(values + toward_parent < below / 2 + above / 2, below, above)
        return {self.variable: new}

    def _at_or_above(self, values: FloatArray) -> FloatArray:
        return self.values.take(np.searchsorted(self.values, values), mode="clip")


def is_discrete(column: ValueCounts) -> bool:
    """Whether one more real row would rarely bring a new value."""
    return column.n_cells >= MIN_CELLS and column.singleton_share < MAX_SINGLETON_SHARE


def find_known_values(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    rules: list[Rule] = []
    for variable, column in sample.value_counts.items():
        if column.n_cells < MIN_CELLS or column.singleton_share >= MAX_SINGLETON_SHARE_WITH_SPIKES:
            continue
        # A column that is nearly always 0 has few singletons, whatever its other values are.
        is_ordinary = ~np.isin(column.values, special_values_of(found, variable))
        ordinary = ValueCounts(column.values[is_ordinary], column.counts[is_ordinary])
        spacing = step_of(found, variable) * variable.resolution
        if _has_holes(ordinary, _is_next_to_hole(column.values, is_ordinary, spacing)):
            rules.append(KnownValues(variable, ordinary.values))
    return rules


def _is_next_to_hole(values: FloatArray, is_ordinary: BoolArray, spacing: float) -> BoolArray:
    """Return which ordinary values lie more than one `spacing` from the next value.

    The gap to a special value beyond them all does not count, as no new value can fall in it.
    """
    is_inside = (
        np.logical_or.accumulate(is_ordinary) & np.logical_or.accumulate(is_ordinary[::-1])[::-1]
    )
    is_hole = (np.diff(values) > 1.5 * spacing) & is_inside[:-1] & is_inside[1:]
    return np.asarray((np.append(is_hole, False) | np.append(False, is_hole))[is_ordinary])


def _has_holes(column: ValueCounts, is_next_to_hole: BoolArray) -> bool:
    """Whether values are absent that chance would have given. If not, rounding is enough."""
    if column.n_cells < MIN_CELLS:
        return False
    counts = column.counts[is_next_to_hole]
    common_share = counts[counts >= COMMON_VALUE_CELLS].sum() / column.n_cells
    spike_share = counts[counts >= SPIKE_CELLS].sum() / column.n_cells
    if is_discrete(column) and common_share > MAX_DIRTY_SHARE:
        return True
    has_spikes = spike_share >= MIN_SPIKE_SHARE
    return bool(has_spikes and column.singleton_share < MAX_SINGLETON_SHARE_WITH_SPIKES)
