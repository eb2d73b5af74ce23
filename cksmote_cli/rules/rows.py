"""A table as the rules see it: numbers, and the levels of the columns that are copied."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.columns.new_cells.fingerprints import (
    column_multipliers,
    float_keys,
)

# A double holds every whole number up to about here.
MAX_EXACT_UNITS = 1e15
# Copies of a row are no evidence for a rule, so the search counts each once. But a table with
# fewer distinct rows than this repeats them because it has few possible rows.
MIN_DISTINCT_ROWS = 100
# The search shuffles the sample with a fixed seed, so the same rows always give the same rules.
_SHUFFLE_SEED = 0
# This many columns tell most rows apart.
_MAX_HASHED_COLUMNS = 32
# Among this many times the square root of the rows, over twenty cells repeat another if most cells
# of the column do. In a continuous column, at most this many are repeats or missing.
_PROBE_ROWS_PER_SQRT = 8
_MAX_PROBE_REPEATS = 2
_MIN_ROWS_TO_PROBE = 2000


@dataclass(frozen=True)
class Variable:
    """A column of numbers, or a number taken from a column, such as the year of a date.

    New rows copy a variable from their parent unless it `is_interpolated`. `decimals` is its
    precision, or None if it uses all the digits of a float. If it keeps only its first few digits,
    a value may be off by `relative_error` of itself.
    """

    name: str
    column: int
    is_interpolated: bool
    decimals: int | None
    relative_error: float = 0.0

    def __hash__(self) -> int:
        return self.column  # it is looked up so often that hashing every field shows

    @property
    def resolution(self) -> float:
        """The distance between two adjacent values at this precision."""
        return 0.0 if self.decimals is None else 10.0**-self.decimals

    def rounded(self, values: FloatArray) -> FloatArray:
        return values if self.decimals is None else np.round(values, self.decimals)

    def in_units(self, values: FloatArray) -> FloatArray:
        """Return the values as whole multiples of the resolution."""
        assert self.decimals is not None
        return np.asarray(np.rint(values * 10.0**self.decimals))


@dataclass(frozen=True)
class Factor:
    """A column, or a part of a date, that new rows copy and whose values are taken as levels."""

    name: str
    column: int


@dataclass(frozen=True)
class Rows:
    """Some rows: the `values` of variables, NaN where missing, and the `levels` of factors.

    Levels are numbered from 0 as in the sample. One that the sample lacks is -1.
    """

    values: Mapping[Variable, FloatArray]
    levels: Mapping[Factor, IntArray]

    def take(self, rows: IntArray) -> "Rows":
        return Rows(
            values={variable: values.take(rows) for variable, values in self.values.items()},
            levels={factor: levels.take(rows) for factor, levels in self.levels.items()},
        )


@dataclass(frozen=True)
class ValueCounts:
    """The sorted distinct `values` of a variable, and the `counts` of cells that hold each."""

    values: FloatArray
    counts: IntArray

    @classmethod
    def of(cls, cells: FloatArray) -> "ValueCounts":
        return cls(*np.unique(cells[~np.isnan(cells)], return_counts=True))

    @cached_property
    def n_cells(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def singleton_share(self) -> float:
        """The share of cells whose value occurs once.

        It is the Good-Turing estimate of the chance that one more row would bring a new value.
        """
        return int(np.count_nonzero(self.counts == 1)) / max(self.n_cells, 1)


class Sample:
    """The training rows in which rules are sought."""

    def __init__(self, with_copies: Rows, classes: IntArray, features: list[Factor]) -> None:
        """Rows are copies when they agree on the interpolated variables and on `features`.

        `classes` has the class of each row, where 0 is the largest.
        """
        n_rows = len(classes)
        self.with_copies = with_copies
        self.small_class_rows = np.flatnonzero(classes > 0)
        self.variables = list(with_copies.values)
        self.interpolated = [variable for variable in self.variables if variable.is_interpolated]
        self.factors = list(with_copies.levels)
        distinct = self._distinct_rows(n_rows, features)
        # In random order, the first rows are a fair sample and neighbouring rows a random pair.
        self._order = np.random.default_rng(_SHUFFLE_SEED).permutation(distinct)
        self.n_rows = len(distinct)

    @cached_property
    def rows(self) -> Rows:
        """The distinct rows, in random order."""
        return self.with_copies.take(self._order)

    @cached_property
    def value_counts(self) -> dict[Variable, ValueCounts]:
        """The counts among the distinct rows, for each interpolated variable not `continuous`."""
        counted = [each for each in self.interpolated if each not in self.continuous]
        return {each: ValueCounts.of(self.rows.values[each]) for each in counted}

    @cached_property
    def continuous(self) -> dict[Variable, FloatArray]:
        """The variables whose first rows hardly repeat a value, with the sorted values of those.

        They can be no keys and have no known values, so their values are not counted.
        """
        if self.n_rows < _MIN_ROWS_TO_PROBE or not self.interpolated:
            return {}
        probes = self.matrix(self.interpolated, int(_PROBE_ROWS_PER_SQRT * self.n_rows**0.5))
        probes.sort(axis=1)  # NaN goes last
        n_repeats = np.count_nonzero(~(probes[:, 1:] > probes[:, :-1]), axis=1)
        return {
            variable: probe[:-_MAX_PROBE_REPEATS]  # without any NaN
            for variable, probe, n_own in zip(self.interpolated, probes, n_repeats, strict=True)
            if n_own <= _MAX_PROBE_REPEATS
        }

    def matrix(self, variables: list[Variable], max_rows: int) -> FloatArray:
        """Return the (variables, n) values of the first `max_rows` rows."""
        return np.array([self.rows.values[variable][:max_rows] for variable in variables])

    def _distinct_rows(self, n_rows: int, features: list[Factor]) -> IntArray:
        columns = [self.with_copies.values[variable] for variable in self.interpolated]
        columns += [self.with_copies.levels[factor].astype(float) for factor in features]
        if not columns or _surely_differ(columns[:_MAX_HASHED_COLUMNS]):
            return np.arange(n_rows)
        cells = np.column_stack(columns)
        whole_rows = cells.view(np.dtype((np.void, cells.strides[0]))).ravel()
        _, first_rows = np.unique(whole_rows, return_index=True)
        return np.sort(first_rows) if len(first_rows) >= MIN_DISTINCT_ROWS else np.arange(n_rows)


def _surely_differ(columns: list[FloatArray]) -> bool:
    """Whether no two rows have the same hash, which is far quicker to sort than whole rows."""
    hashes = np.zeros(len(columns[0]), np.int64)
    for column, multiplier in zip(columns, column_multipliers(len(columns)), strict=True):
        hashes += float_keys(column.astype(np.float64, copy=False)) * multiplier
    hashes.sort()
    return bool((hashes[1:] != hashes[:-1]).all())


def same_values(first: FloatArray, second: FloatArray) -> BoolArray:
    """Compare cell by cell, where two missing cells are the same."""
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))
