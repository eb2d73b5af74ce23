"""Interpolate a number column, keeping its precision, its type and its special values."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.arrays import is_text
from cksmote_cli.columns.long_numbers import LongMeasure, needs_exact_arithmetic
from cksmote_cli.columns.precision import Precision, class_decimals, fits_decimals, probe_rows
from cksmote_cli.columns.roles import Column
from cksmote_cli.columns.spelling import Spelling, as_decimal
from cksmote_cli.columns.steps import Measure, Steps

# A value is a state, not a measurement, when half the cells hold it, or when a twentieth do and
# it stands far above the next most common value.
_STATE_MAJORITY, _STATE_SHARE, _STATE_LEAD, _STATE_CELLS, _MOST_STATES = 0.5, 0.05, 4, 5, 3
# A value that misses a grid by at most this share of itself is on it, but for a float's noise.
_NOISE = 1e-14


def find_states(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the values that dominate a column, such as 0 for no capital gain or -1 for never."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    common = np.flatnonzero(counts >= max(_STATE_CELLS, _STATE_SHARE * counts.sum()))
    if not len(common):
        return distinct[:0]
    order = np.argsort(-counts, kind="stable")
    top = counts[order[: _MOST_STATES + 1]]
    stands_out = (top[:-1] >= _STATE_LEAD * top[1:]) | (top[:-1] >= _STATE_MAJORITY * counts.sum())
    n_states = np.flatnonzero(stands_out[: len(common)]).max(initial=-1) + 1
    return np.asarray(distinct[order[:n_states]])


def measure(
    column: Column,
    cells: pa.Array,
    *,
    sample: NDArray[np.float64],
    class_rows: dict[int, NDArray[np.intp]],
    cluster: NDArray[np.intp] | None,
) -> Measure:
    """Prepare to interpolate `cells`, which belong to the classes being grown.

    `class_rows` says which cells each class has, and `sample` has values from all classes. Given
    each row's `cluster`, new rows may also step toward the clusters' centres.
    """
    assert column.notation is not None
    kind, values, mark = cells.type, column.notation.read(cells).values, column.notation.decimal
    stored = np.dtype(f"f{kind.byte_width}" if pa.types.is_floating(kind) else "f8")
    states = np.concatenate([find_states(values), find_states(sample)])
    usable = np.isfinite(values) & ~np.isin(values, states)
    of_column = Precision.of(sample[np.isfinite(sample) & ~np.isin(sample, states)], stored)

    ends = np.full(len(values), np.nan)
    # States and missing cells have no place on a grid, so their keys are their own bits.
    keys = _keys(values, None)
    grids: dict[int, _Grid] = {}
    spellings: dict[int | None, Spelling] = {}
    for class_index, all_rows in class_rows.items():
        rows = all_rows[usable[all_rows]]
        decimals = class_decimals(Precision.of(values[rows], stored), of_column)
        few_cells = cells.take(rows[probe_rows(len(rows))])
        if needs_exact_arithmetic(few_cells, mark, needs_all_digits=decimals is None):
            return LongMeasure.of(cells, usable, cluster, _spelling(cells, values, mark, None))
        if decimals is not None:  # a wild value may be too large for the grid
            rows = rows[fits_decimals(values[rows], decimals, stored)]
        if decimals not in spellings:
            spellings[decimals] = _spelling(cells, values, mark, decimals)
        grid = grids[class_index] = _Grid.over(values[rows], decimals, stored, spellings[decimals])
        if grid.least <= grid.most:
            ends[rows] = grid.units(values[rows])
            keys[rows] = _keys(ends[rows], decimals)
    if cluster is not None:
        ends = np.append(ends, _centres(ends, cluster))
    return _FloatMeasure(ends, keys, grids, kind)


def _spelling(
    cells: pa.Array, values: NDArray[np.float64], mark: str, decimals: int | None
) -> Spelling:
    """Learn how the column writes numbers of these `decimals`, passing over its wild cells."""
    if not is_text(cells.type):
        return Spelling()
    if decimals is not None:
        with np.errstate(all="ignore"):
            units = values * 10.0**decimals
            is_tame = np.abs(units - np.rint(units)) <= _NOISE * np.abs(units)
        is_tame &= fits_decimals(values, decimals, values.dtype)
        values = np.where(is_tame, values, np.nan)
    return Spelling.learn(cells, values, mark)


def _centres(ends: NDArray[np.float64], cluster: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return each cluster's mean, which is NaN if none of its rows has a value."""
    n_values = np.bincount(cluster, ~np.isnan(ends))
    means = np.bincount(cluster, np.nan_to_num(ends) / n_values.clip(min=1)[cluster])
    return np.where(n_values > 0, means, np.nan)


def _keys(units: NDArray[np.float64], decimals: int | None) -> NDArray[np.int64]:
    if decimals is not None:
        return units.astype(np.int64)
    bits = units.view(np.int64)
    return np.asarray(bits ^ (bits >> 32))


@dataclass(frozen=True)
class _Grid:
    """The values that the new cells of one class may take.

    They are the whole units of the last of `decimals` from `least` to `most`. Without `decimals`,
    they are all floats in that range.
    """

    decimals: int | None
    least: float
    most: float
    spelling: Spelling

    @classmethod
    def over(
        cls,
        values: NDArray[np.float64],
        decimals: int | None,
        stored: np.dtype[Any],
        spelling: Spelling,
    ) -> "_Grid":
        """Return the widest grid within the range of `values`, which may be an empty one."""
        if not len(values):
            return cls(decimals, math.inf, -math.inf, spelling)
        smallest, largest = float(values.min()), float(values.max())
        if decimals is None:
            return cls(None, smallest, largest, spelling)
        scale = 10.0**decimals
        least, most = round(smallest * scale), round(largest * scale)
        if stored.type(least / scale) < smallest:
            least += 1
        if stored.type(most / scale) > largest:
            most -= 1
        return cls(decimals, least, most, spelling)

    def units(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the points of the grid that are nearest to `values`."""
        if self.decimals is None:
            return values
        return np.asarray(np.rint(values * 10.0**self.decimals).clip(self.least, self.most))


@dataclass(frozen=True)
class _FloatMeasure:
    """`ends` has the rows and then the cluster centres, each in the units of its class's grid.

    It is NaN for states and missing cells, which a new row copies and never moves toward.
    """

    ends: NDArray[np.float64]
    keys: NDArray[np.int64]
    grids: dict[int, _Grid]
    kind: pa.DataType

    def between(self, steps: Steps) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.bool_]]:
        grid = self.grids[steps.class_index]
        start, new = self.ends.take(steps.parent), self.ends.take(steps.other)
        with np.errstate(over="ignore", invalid="ignore"):
            new -= start
            new *= steps.fraction
            new += start
        if grid.decimals is not None:
            new += 0.5 if steps.dither is None else steps.dither
            np.floor(new, out=new)
        copies_parent = ~np.isfinite(new)
        new.clip(grid.least, grid.most, out=new)  # rounding errors could carry a value past an end
        new[copies_parent] = 0
        keys = _keys(new, grid.decimals)
        return self._cells(grid, new, keys), keys, copies_parent

    def _cells(self, grid: _Grid, new: NDArray[np.float64], units: NDArray[np.int64]) -> pa.Array:
        if is_text(self.kind):
            if grid.decimals is None:
                return grid.spelling.dressed(pa.array(new).cast(pa.string())).cast(self.kind)
            return grid.spelling.of_units(units, grid.decimals).cast(self.kind)
        if pa.types.is_floating(self.kind):
            values = new / 10.0 ** (grid.decimals or 0)
            return pa.array(values.astype(f"f{self.kind.byte_width}", copy=False))
        assert grid.decimals is not None
        if pa.types.is_decimal(self.kind):
            return as_decimal(units, grid.decimals).cast(self.kind)
        return pa.array(units).cast(self.kind)
