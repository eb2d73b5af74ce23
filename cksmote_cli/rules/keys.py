"""Keys: ways to divide rows into groups, within which another column may vary less."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.rules.known_values import is_discrete
from cksmote_cli.rules.rows import Factor, Rows, Sample, Variable
from cksmote_cli.rules.rule import Rule, format_number
from cksmote_cli.rules.special_values import special_values_of

# A key is judged on at most this many rows.
SEARCH_ROWS = 4000
# A search compares at most this many cells in all, which takes about a tenth of a second. A wide
# table's later keys are not tried.
SEARCH_CELLS = 10_000_000


@dataclass(frozen=True)
class FactorKey:
    """Groups rows by a copied column."""

    factor: Factor

    @property
    def name(self) -> str:
        return self.factor.name

    def groups(self, rows: Rows) -> IntArray:
        return rows.levels[self.factor]


@dataclass(frozen=True, eq=False)
class ValueKey:
    """Groups rows by the value of a number column. `values` are those of the sample, sorted."""

    variable: Variable
    values: FloatArray

    @property
    def name(self) -> str:
        return self.variable.name

    def groups(self, rows: Rows) -> IntArray:
        """Missing cells are the last group, and a value that the sample lacks is -1."""
        cells = rows.values[self.variable]
        position = np.searchsorted(self.values, cells)
        is_known = (self.values.take(position, mode="clip") == cells) | np.isnan(cells)
        return np.where(is_known, position, -1)


@dataclass(frozen=True)
class StateKey:
    """Groups rows by whether a number is ordinary, missing, or one of its special values."""

    variable: Variable
    special_values: tuple[float, ...]
    has_missing: bool

    @property
    def name(self) -> str:
        states = [format_number(value) for value in self.special_values]
        if self.has_missing:
            states.append("missing")
        return f"whether {self.variable.name} is {' or '.join(states)}"

    def groups(self, rows: Rows) -> IntArray:
        cells = rows.values[self.variable]
        groups = np.isnan(cells).astype(np.intp)
        for group, value in enumerate(self.special_values, start=2):
            groups[cells == value] = group
        return groups


Key: TypeAlias = FactorKey | ValueKey | StateKey


def key_variables(keys: Sequence[Key]) -> tuple[Variable, ...]:
    return tuple(key.variable for key in keys if not isinstance(key, FactorKey))


def key_factors(keys: Sequence[Key]) -> tuple[Factor, ...]:
    return tuple(key.factor for key in keys if isinstance(key, FactorKey))


def factor_keys(sample: Sample) -> list[Key]:
    return [FactorKey(factor) for factor in sample.factors]


def value_keys(sample: Sample, max_values: float = np.inf) -> list[Key]:
    """Return a key for each discrete number column, those with the fewest values first."""
    keys = [
        ValueKey(variable, column.values)
        for variable, column in sample.value_counts.items()
        if is_discrete(column) and len(column.values) <= max_values
    ]
    keys.sort(key=lambda key: len(key.values))
    return list(keys)


def state_keys(sample: Sample, found: Sequence[Rule]) -> list[Key]:
    keys: list[Key] = []
    for variable in sample.interpolated:
        special_values = special_values_of(found, variable)
        has_missing = bool(np.isnan(sample.rows.values[variable]).any())
        if special_values or has_missing:
            keys.append(StateKey(variable, special_values, has_missing))
    return keys


def within_budget(keys: list[Key], sample: Sample) -> list[Key]:
    """Return as many of the keys as can be compared with every number column."""
    cells_per_key = min(sample.n_rows, SEARCH_ROWS) * len(sample.interpolated)
    return keys[: max(SEARCH_CELLS // max(cells_per_key, 1), 1)]
