"""Make new rows obey the rules.

Each rule repairs the cells that it can. Then every rule is checked, and where one is still broken,
its variables take the values of the parent, the real row that the new row is nearest to. That is
repeated until nothing changes. It always ends, because at worst the row becomes its parent.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.rules.rows import MAX_EXACT_UNITS, Rows, Variable
from cksmote_cli.rules.rule import Rule


@dataclass(frozen=True)
class Bounds(Rule):
    """Keeps a repair from taking a value out of its class's range. It is not in the report."""

    kind = "bounds"

    variable: Variable
    low: float
    high: float

    @classmethod
    def around(
        cls, variable: Variable, values: FloatArray, special_values: Sequence[float]
    ) -> "Bounds":
        """Return the range of a class's `values`, without the special and the wildly large ones."""
        is_ordinary = np.abs(values) < MAX_EXACT_UNITS * (variable.resolution or np.inf)
        ordinary = values[is_ordinary & ~np.isin(values, special_values)]
        return cls(variable, ordinary.min(initial=np.inf), ordinary.max(initial=-np.inf))

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    def describe(self) -> str:
        return f"{self.low} <= {self.variable.name} <= {self.high}"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        values = rows.values[self.variable]
        return np.asarray(~((values < self.low) | (values > self.high)))


def in_repair_order(rules: Sequence[Rule]) -> list[Rule]:
    """Put the rules that compute a variable last, each after those that compute its terms."""
    computing = [rule for rule in rules if rule.result is not None]
    needs = {
        rule: [other for other in computing if other is not rule and other.result in rule.inputs]
        for rule in computing
    }
    with suppress(CycleError):  # declared rules may go round in a circle; the check settles those
        computing = list(TopologicalSorter(needs).static_order())
    return [rule for rule in rules if rule.result is None] + computing


def enforce(rules: Sequence[Rule], rows: Rows, parents: Rows) -> dict[Variable, FloatArray]:
    """Return the values of `rows`, changed so that they obey `rules`, which are in repair order.

    A variable that no rule changes keeps its array.
    """
    with np.errstate(all="ignore"):  # an undefined result counts as a broken rule
        rows, is_reverted, changed = _repair_and_revert(rules, rows, parents, is_reverted={})
        final, pending = dict(rows.values), changed
        while len(changed):
            given, parents = rows.take(changed), parents.take(changed)
            is_reverted = {variable: mask[changed] for variable, mask in is_reverted.items()}
            rows, is_reverted, changed = _repair_and_revert(rules, given, parents, is_reverted)
            for variable, values in rows.values.items():
                if values is not given.values[variable]:
                    final[variable] = _with_cells(final[variable], pending, values)
            pending = pending[changed]
    return final


def _repair_and_revert(
    rules: Sequence[Rule], rows: Rows, parents: Rows, is_reverted: Mapping[Variable, BoolArray]
) -> tuple[Rows, dict[Variable, BoolArray], IntArray]:
    """Return the rows after one round, the cells that have gone back, and the rows to try again."""
    rows, is_reverted = _repair(rules, rows, parents, is_reverted), dict(is_reverted)
    for rule in rules:
        if (is_broken := ~rule.holds(rows, parents)).any():
            for variable in rule.variables:
                is_reverted[variable] = is_broken | is_reverted.get(variable, False)

    values = dict(rows.values)
    changes = [np.zeros(0, np.intp)]
    for variable, mask in is_reverted.items():
        reverted = np.flatnonzero(mask)
        repaired, restored = values[variable][reverted], parents.values[variable][reverted]
        changes.append(reverted[(restored != repaired) & ~np.isnan(repaired)])
        values[variable] = _with_cells(values[variable], reverted, restored)

    changed = np.flatnonzero(np.bincount(np.concatenate(changes)))
    return Rows(values, rows.levels), is_reverted, changed


def _with_cells(values: FloatArray, rows: IntArray, cells: FloatArray) -> FloatArray:
    changed = values.copy()
    changed[rows] = cells
    return changed


def _repair(
    rules: Sequence[Rule], rows: Rows, parents: Rows, is_reverted: Mapping[Variable, BoolArray]
) -> Rows:
    """Apply each rule's repair in turn, except to cells that have gone back to the parent's."""
    values = dict(rows.values)
    for rule in rules:
        for variable, repaired in rule.repair(Rows(values, rows.levels), parents).items():
            if variable in is_reverted:
                repaired = np.where(is_reverted[variable], values[variable], repaired)
            values[variable] = repaired
    return Rows(values, rows.levels)
