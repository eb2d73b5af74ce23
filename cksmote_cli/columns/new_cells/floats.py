"""Interpolate a number column in floats, keeping its precision, its type and its special values."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.arrays import is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.new_cells.long_numbers import (
    ExactInterpolator,
    may_have_long_numbers,
    needs_exact_arithmetic,
)
from cksmote_cli.columns.new_cells.protocol import Interpolator, Keys, Steps, Values
from cksmote_cli.columns.numbers.precision import (
    Precision,
    class_decimals,
    fits_decimals,
    float_type_of,
    probe_rows,
)
from cksmote_cli.columns.numbers.spelling import Spelling, as_decimal

# A value that misses a grid by at most this share of itself is on it, but for a float's noise.
_NOISE = 1e-14


def make_interpolator(
    cells: Array,
    values: Values,
    *,
    decimal_mark: str,
    special_values: FloatArray,
    sample_values: FloatArray,
    class_rows: dict[int, IntArray],
    centres: Centres | None,
) -> Interpolator:
    """Prepare to interpolate the `cells` of the growing classes, which read as `values`.

    `special_values` are copied and never interpolated. `sample_values` come from all classes, and
    show the column's precision. `class_rows` says which cells each class has. Given `centres`,
    new rows may also step toward the clusters' centres.
    """
    float_type = float_type_of(cells.type)
    special_values = special_values.astype(float_type)
    is_usable = _is_usable(values, special_values)
    usable_sample = sample_values[_is_usable(sample_values, special_values)]
    column_precision = Precision.of(usable_sample, float_type)
    may_be_long = may_have_long_numbers(cells)

    ends = np.full(len(values), np.nan)
    grids: dict[int, Grid] = {}
    spellings: dict[int | None, Spelling] = {}
    for class_index, all_rows in class_rows.items():
        rows = all_rows[is_usable[all_rows]]
        class_values = values[rows]
        decimals = class_decimals(Precision.of(class_values, float_type), column_precision)
        if may_be_long and needs_exact_arithmetic(
            cells, rows[probe_rows(len(rows))], decimal_mark, needs_all_digits=decimals is None
        ):
            spelling = _learn_spelling(cells, values, decimal_mark, None)
            return ExactInterpolator.of(cells, is_usable, centres, spelling)
        if decimals is not None:  # a wild value may be too large for the grid
            fits = fits_decimals(class_values, decimals, float_type)
            rows, class_values = rows[fits], class_values[fits]
        if decimals not in spellings:
            spellings[decimals] = _learn_spelling(cells, values, decimal_mark, decimals)
        grid = grids[class_index] = Grid.within(class_values, decimals, float_type)
        if grid.minimum <= grid.maximum:
            ends[rows] = grid.to_units(class_values).clip(grid.minimum, grid.maximum)
    copied_rows = np.flatnonzero(np.isnan(ends))
    if centres is not None:
        ends = np.append(ends, centres.of_floats(ends))
    return FloatInterpolator(
        _compact(ends), copied_rows, values[copied_rows], grids, spellings, cells.type
    )


def _compact(ends: Values) -> FloatArray:
    """Return `ends` in single precision if that loses nothing, which halves their memory."""
    with np.errstate(over="ignore"):
        singles = ends.astype(np.float32)
    return singles if ((singles == ends) | np.isnan(ends)).all() else ends


def _is_usable(values: FloatArray, special_values: FloatArray) -> BoolArray:
    is_usable: BoolArray = np.isfinite(values)
    for value in special_values:
        is_usable &= values != value
    return is_usable


def _learn_spelling(
    cells: Array, values: Values, decimal_mark: str, decimals: int | None
) -> Spelling:
    """Learn how the column writes numbers of these `decimals`, passing over its wild cells."""
    if not is_text(cells.type):
        return Spelling()
    if decimals is not None:
        with np.errstate(all="ignore"):
            units = values * 10.0**decimals
            is_on_grid = np.abs(units - np.rint(units)) <= _NOISE * np.abs(units)
        is_on_grid &= fits_decimals(values, decimals, values.dtype)
        values = np.where(is_on_grid, values, np.nan)
    return Spelling.learn(cells, values, decimal_mark)


def _keys(units: Values) -> Keys:
    bits = (units + 0.0).view(np.int64)  # adding zero turns -0 into 0
    # Round values differ only in their top bits, which a fingerprint's multiplier would push out.
    return np.asarray(bits ^ (bits >> 32))


@dataclass(frozen=True)
class Grid:
    """The values that the new cells of one class may take.

    They are the whole units of the last of `decimals` from `minimum` to `maximum`, so with two
    decimals 1.25 is 125 units. Without `decimals`, they are all floats in that range.
    """

    decimals: int | None
    minimum: float
    maximum: float

    @classmethod
    def within(cls, values: Values, decimals: int | None, float_type: np.dtype[Any]) -> "Grid":
        """Return the widest grid within the range of `values`, which may be an empty one."""
        if not len(values):
            return cls(decimals, math.inf, -math.inf)
        smallest, largest = float(values.min()), float(values.max())
        if decimals is None:
            return cls(None, smallest, largest)
        scale = 10.0**decimals
        minimum, maximum = round(smallest * scale), round(largest * scale)
        if float_type.type(minimum / scale) < smallest:
            minimum += 1
        if float_type.type(maximum / scale) > largest:
            maximum -= 1
        return cls(decimals, minimum, maximum)

    def to_units(self, values: Values) -> Values:
        """Return `values` in the nearest whole units, as a new array."""
        if self.decimals is None:
            return values.copy()
        units: Values = values * 10.0**self.decimals
        return np.rint(units, out=units)

    def to_values(self, units: Values) -> Values:
        return units / 10.0**self.decimals if self.decimals else units


@dataclass(frozen=True)
class FloatInterpolator:
    """Interpolates a column whose numbers a float holds.

    `ends` has the real rows and then the cluster centres, each in the units of its class's grid.
    It is NaN for special values and missing cells, so a step from or to one copies the parent.
    Those are the `copied_rows`, and their keys are made from their `copied_values`.
    `grids` go by class, and `spellings` by a grid's decimals.
    """

    ends: FloatArray
    copied_rows: IntArray
    copied_values: Values
    grids: dict[int, Grid]
    spellings: dict[int | None, Spelling]
    data_type: pa.DataType

    def real_keys(self, rows: IntArray) -> Keys:
        units = self._ends_at(rows)
        is_copied = np.isnan(units)
        keys = _keys(units)
        # Inverted, so that the special value 5 differs from five units of the grid.
        places = np.searchsorted(self.copied_rows, rows[is_copied])
        keys[is_copied] = ~_keys(self.copied_values[places])
        return keys

    def interpolate(self, steps: Steps) -> Values:
        grid = self.grids[steps.class_index]
        start, units = self._ends_at(steps.parent), self._ends_at(steps.far_end)
        with np.errstate(over="ignore", invalid="ignore"):
            units -= start
            units *= steps.fraction
            units += start
        if grid.decimals is None:
            units[np.isinf(units)] = np.nan  # the two ends are too far apart for a float
        else:
            units += steps.rounding_offset
            np.floor(units, out=units)
        # Rounding errors could carry a value past an end.
        units.clip(grid.minimum, grid.maximum, out=units)
        return grid.to_values(units)

    def to_cells(self, steps: Steps, values: Values) -> tuple[Array, Keys]:
        grid = self.grids[steps.class_index]
        units = grid.to_units(values)
        units[np.isnan(units)] = 0
        keys = _keys(units)
        if pa.types.is_floating(self.data_type):
            floats = grid.to_values(units).astype(float_type_of(self.data_type), copy=False)
            return pa.array(floats), keys

        spelling = self.spellings[grid.decimals]
        cells: Array
        if grid.decimals is None:  # the column is text, or it would have needed exact arithmetic
            cells = spelling.decorate(pa.array(units).cast(pa.string()))
        elif is_text(self.data_type):
            cells = spelling.spell_units(units.astype(np.int64), grid.decimals)
        elif pa.types.is_decimal(self.data_type):
            cells = as_decimal(units.astype(np.int64), grid.decimals)
        else:
            cells = pa.array(units.astype(np.int64))
        return cells.cast(self.data_type), keys

    def _ends_at(self, rows: IntArray) -> Values:
        return self.ends.take(rows).astype(np.float64, copy=False)
