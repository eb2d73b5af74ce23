"""Values that stand for a state and not an amount, such as 0 for none or -999 for unknown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.rows import Rows, Sample, ValueCounts, Variable
from cksmote_cli.rules.rule import Rule, format_number

# A special value is held by at least this many cells.
MIN_CELLS = 5
# A column has at most this many dominant values, and as many special values at each end.
MAX_VALUES = 3
# A value dominates the table, or its small classes, if this share of their cells hold it...
MAJORITY_SHARE = 0.5
# ...or if this share do, and it is this many times as common as the next value.
DOMINANT_SHARE = 0.05
DOMINANT_LEAD = 4
# Several values can dominate only in a column with this many distinct values.
MIN_VALUES_FOR_SEVERAL = 30
# The values at an end of the range are compared with this many values next to them.
NEIGHBOR_VALUES = 8
# They are special if they are this many times as common as those, or as far apart from them.
END_LEAD = 10
# A value at an end is too rare to matter below this share of the cells.
MIN_END_SHARE = 0.001


@dataclass(frozen=True)
class SpecialValues(Rule):
    """A new row has a special value exactly when its parent has.

    It needs no repair, because interpolation treats these values as it does missing cells.
    """

    kind = "special values"

    variable: Variable
    values: tuple[float, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    def describe(self) -> str:
        listed = " or ".join(map(format_number, self.values))
        return f"{self.variable.name} is {listed} only where the parent's is"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        new, parent = rows.values[self.variable], parents.values[self.variable]
        holds = np.ones(len(new), bool)
        for value in self.values:
            holds &= (new == value) == (parent == value)
        return holds


def special_values_of(rules: Sequence[Rule], variable: Variable) -> tuple[float, ...]:
    """Return the values of `variable` that `rules` call special."""
    for rule in rules:
        if isinstance(rule, SpecialValues) and rule.variable == variable:
            return rule.values
    return ()


def find_special_values(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    rules: list[Rule] = []
    for variable in sample.interpolated:
        # Copies count here, as rows that are special throughout are copies of each other.
        cells = sample.with_copies.values[variable]
        copies_per_row = len(cells) / sample.n_rows
        probe = sample.continuous.get(variable) if copies_per_row == 1 else None
        if probe is not None and not (
            _has_common_value(_at_the_ends(cells, probe))
            or _has_common_value(cells[sample.small_class_rows])
        ):
            continue
        column = sample.value_counts.get(variable) if copies_per_row == 1 else None
        column = column or ValueCounts.of(cells)
        min_end_count = max(MIN_CELLS * copies_per_row, MIN_END_SHARE * column.n_cells)
        values = {
            *_dominant(column),
            *_dominant(ValueCounts.of(cells[sample.small_class_rows])),
            *_at_the_start(column, min_end_count),
            *_at_the_start(ValueCounts(column.values[::-1], column.counts[::-1]), min_end_count),
        }
        if values:
            rules.append(SpecialValues(variable, tuple(sorted(map(float, values)))))
    return rules


def _at_the_ends(cells: FloatArray, probe: FloatArray) -> FloatArray:
    """Return the cells with the few lowest and highest values. `probe` has some, in order."""
    return np.asarray(cells[(cells <= probe[2 * MAX_VALUES]) | (cells >= probe[-2 * MAX_VALUES])])


def _has_common_value(cells: FloatArray) -> bool:
    """Return whether any value is in enough cells to be special."""
    ordered = np.sort(cells)
    return bool((ordered[MIN_CELLS - 1 :] == ordered[: 1 - MIN_CELLS]).any())


def _dominant(column: ValueCounts) -> FloatArray:
    """Return the commonest values, if they stand far above the rest."""
    min_count = max(MIN_CELLS, DOMINANT_SHARE * column.n_cells)
    if column.counts.max(initial=0) < min_count:
        return column.values[:0]
    commonest = np.argsort(-column.counts, kind="stable")[: MAX_VALUES + 1]
    counts = column.counts[commonest]
    # In a column of a few levels, the three commonest always stand above the fourth.
    max_values = MAX_VALUES if len(column.values) >= MIN_VALUES_FOR_SEVERAL else 1
    for n_values in range(min(max_values, len(counts) - 1), 0, -1):
        count, next_count = counts[n_values - 1], counts[n_values]
        stands_out = count >= DOMINANT_LEAD * next_count or count >= MAJORITY_SHARE * column.n_cells
        if count >= min_count and stands_out:
            return column.values[commonest[:n_values]]
    return column.values[:0]


def _at_the_start(column: ValueCounts, min_count: float) -> FloatArray:
    """Return the first few values, if they are a spike or lie apart, as codes and caps do."""
    for n_values in range(min(MAX_VALUES, len(column.values) - NEIGHBOR_VALUES), 0, -1):
        counts, neighbors = column.counts[:n_values], slice(n_values, n_values + NEIGHBOR_VALUES)
        if counts.sum() < min_count * n_values:
            continue
        is_spike = counts.min() >= END_LEAD * column.counts[neighbors].max()
        # Halved, so that the differences of the largest floats do not overflow.
        gaps = np.abs(np.diff(column.values[n_values - 1 : neighbors.stop] / 2))
        lies_apart = gaps[0] / END_LEAD >= np.median(gaps[1:])
        if is_spike or lies_apart:
            return column.values[:n_values]
    return column.values[:0]
