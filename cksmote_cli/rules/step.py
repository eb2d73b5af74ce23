"""Columns whose values lie a fixed step apart, such as amounts in 25s or prices that end in .99."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.rows import MAX_EXACT_UNITS, Rows, Sample, ValueCounts, Variable, same_values
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule, format_number
from cksmote_cli.rules.special_values import special_values_of

# Candidate steps are the common divisors of this many groups of this many distinct values. One
# dirty value spoils only its own group.
N_GROUPS = 12
GROUP_VALUES = 10
_EVEN_SHARES = np.linspace(0, 1, N_GROUPS * GROUP_VALUES)
# The most that the chance may be of so many distinct values all being multiples by accident.
MAX_CHANCE = 1e-4


@dataclass(frozen=True)
class Step(Rule):
    """Values are `offset` more than a multiple of `units`, both in the variable's last decimal."""

    kind = "step"

    variable: Variable
    units: int
    offset: int

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable,)

    @property
    def moved(self) -> Variable:
        return self.variable

    def describe(self) -> str:
        step = format_number(self.units * self.variable.resolution)
        offset = format_number(self.offset * self.variable.resolution)
        more = f"{offset} more than " if self.offset else ""
        return f"{self.variable.name} is {more}a multiple of {step}"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        new = rows.values[self.variable]
        steps = (self.variable.in_units(new) - self.offset) / self.units
        is_parents = same_values(new, parents.values[self.variable])
        return np.asarray((steps == np.rint(steps)) | is_parents)

    def repair(self, rows: Rows, parents: Rows) -> dict[Variable, FloatArray]:
        """Round to the step. A value halfway between two multiples goes toward the parent's."""
        new, parent = rows.values[self.variable], parents.values[self.variable]
        units = self.variable.in_units(new) - self.offset + np.sign(parent - new) / 4
        units = np.rint(units / self.units) * self.units + self.offset
        rounded = self.variable.rounded(units * self.variable.resolution)
        return {self.variable: np.where(new == parent, new, rounded)}


def step_of(rules: Sequence[Rule], variable: Variable) -> int:
    """Return the step that `rules` give `variable`, in its last decimal, or 1."""
    for rule in rules:
        if isinstance(rule, Step) and rule.variable == variable:
            return rule.units
    return 1


def find_steps(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    rules: list[Rule] = []
    for variable in sample.interpolated:
        if variable.decimals is None:
            continue
        probe = sample.continuous.get(variable)
        if probe is not None and not _candidate_steps(variable.in_units(probe)):
            continue
        column = sample.value_counts.get(variable) or ValueCounts.of(sample.rows.values[variable])
        is_ordinary = column.values != 0  # a multiple of anything
        for value in special_values_of(found, variable):
            is_ordinary &= column.values != value
        units, counts = variable.in_units(column.values[is_ordinary]), column.counts[is_ordinary]
        if not len(units) or np.abs(units).max() >= MAX_EXACT_UNITS:
            continue
        for step in _candidate_steps(units):
            remainders, remainder_of = np.unique(units % step, return_inverse=True)
            commonest = np.bincount(remainder_of, counts).argmax()
            is_on_step, offset = remainder_of == commonest, int(remainders[commonest])
            is_obeyed = counts[~is_on_step].sum() <= MAX_DIRTY_SHARE * counts.sum()
            # Any two values give a step and an offset, so they are no evidence.
            n_witnesses = is_on_step.sum() - (2 if offset else 0)
            if is_obeyed and n_witnesses * math.log(step) >= -math.log(MAX_CHANCE):
                rules.append(Step(variable, step, offset))
                break
    return rules


def _candidate_steps(units: FloatArray) -> list[int]:
    """Return the steps above 1 that divide a group of values or their gaps, largest first."""
    spread = (_EVEN_SHARES * (len(units) - 1)).astype(np.intp)
    groups = units[spread].astype(np.int64).reshape(GROUP_VALUES, N_GROUPS)
    divisors = np.gcd.reduce([groups, groups - groups[0]], axis=1)
    return sorted(set(divisors[divisors > 1].tolist()), reverse=True)
