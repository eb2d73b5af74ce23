"""A time of day that is written as a number, such as 1745, has no minute 78."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.rows import Rows, Sample, Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule
from cksmote_cli.rules.special_values import special_values_of

MINUTES_IN_AN_HOUR = 60
MIDNIGHT = 2400
# Three in five numbers end in a possible minute, so this many all do by chance 3 times in 10^6.
MIN_DISTINCT_TIMES = 25
# Prices in fifties, and years from 1900 to 1959, have too few different minutes or hours.
MIN_DISTINCT_MINUTES = 8
MIN_DISTINCT_HOURS = 6
# Counts that seldom reach 60 are no times, so this share of the cells must be past one o'clock.
MIN_LATER_SHARE = 0.5


@dataclass(frozen=True)
class ClockTime(Rule):
    """The last two digits are a minute. Where they are not, the parent's time is taken."""

    kind = "calendar"

    variable: Variable

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    def describe(self) -> str:
        return f"{self.variable.name} is a time of day, written like 1745"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        values = rows.values[self.variable]
        return _are_times(values) | np.isnan(values)


def find_clock_times(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    rules: list[Rule] = []
    for variable, column in sample.value_counts.items():
        if variable.decimals != 0 or len(column.values) < MIN_DISTINCT_TIMES:
            continue
        is_ordinary = ~np.isin(column.values, special_values_of(found, variable))
        values, counts = column.values[is_ordinary], column.counts[is_ordinary]
        is_time = _are_times(values)
        hours, minutes = np.divmod(values[is_time], 100)
        if (
            counts[~is_time].sum() <= MAX_DIRTY_SHARE * counts.sum()
            and np.count_nonzero(~is_time) <= MAX_DIRTY_SHARE * len(values)
            and counts[is_time][hours > 0].sum() >= MIN_LATER_SHARE * counts.sum()
            and np.count_nonzero(hours) >= MIN_DISTINCT_TIMES
            and len(np.unique(minutes)) >= MIN_DISTINCT_MINUTES
            and len(np.unique(hours)) >= MIN_DISTINCT_HOURS
        ):
            rules.append(ClockTime(variable))
    return rules


def _are_times(values: FloatArray) -> BoolArray:
    return np.asarray((values >= 0) & (values <= MIDNIGHT) & (values % 100 < MINUTES_IN_AN_HOUR))
