"""Make new rows obey the rules.

Each rule repairs the cells that it can. Then every rule is checked, and where one is still broken,
its variables take the values of the parent, the real row that the new row is nearest to. That is
repeated until nothing changes. It always ends, because at worst the row becomes its parent.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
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
    """Return the values of `rows`, changed so that they obey `rules`, which are in repair order."""
    final = {variable: values.copy() for variable, values in rows.values.items()}
    pending = np.arange(len(next(iter(final.values()))))
    is_reverted = {variable: np.zeros(len(pending), bool) for variable in final}
    with np.errstate(all="ignore"):  # an undefined result counts as a broken rule
        while len(pending):
            rows = _repair(rules, rows, parents, is_reverted)
            for rule in rules:
                is_broken = ~rule.holds(rows, parents)
                for variable in rule.variables:
                    is_reverted[variable] |= is_broken

            is_changed = np.zeros(len(pending), bool)
            values = {}
            for variable, repaired in rows.values.items():
                values[variable] = np.where(
                    is_reverted[variable], parents.values[variable], repaired
                )
                is_changed |= (values[variable] != repaired) & ~np.isnan(repaired)
                final[variable][pending] = values[variable]

            changed = np.flatnonzero(is_changed)
            pending, parents = pending[changed], parents.take(changed)
            rows = Rows(values, rows.levels).take(changed)
            is_reverted = {variable: mask[changed] for variable, mask in is_reverted.items()}
    return final


def _repair(
    rules: Sequence[Rule], rows: Rows, parents: Rows, is_reverted: dict[Variable, BoolArray]
) -> Rows:
    """Apply each rule's repair in turn, except to cells that have gone back to the parent's."""
    values = dict(rows.values)
    for rule in rules:
        for variable, repaired in rule.repair(Rows(values, rows.levels), parents).items():
            values[variable] = np.where(is_reverted[variable], values[variable], repaired)
    return Rows(values, rows.levels)
