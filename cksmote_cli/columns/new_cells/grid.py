"""The values that new cells may take: those of their class's precision, within its range."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.columns.new_cells.protocol import Values
from cksmote_cli.columns.numbers.precision import fits_decimals


@dataclass(frozen=True)
class Grid:
    """The values that the new cells of one class may take, in m columns. Arrays are (m, 1).

    They are the whole units of a column's last decimal from its `minimum` to its `maximum`. With
    two `decimals` the `scale` is 100, and 1.25 is 125 units. A column whose decimals are None may
    take any float in its range, and has the scale 1.
    """

    decimals: list[int | None]
    has_decimals: BoolArray
    scale: FloatArray
    minimum: FloatArray
    maximum: FloatArray

    @classmethod
    def fit(
        cls, values: FloatArray, decimals: list[int | None], float_type: np.dtype[Any]
    ) -> tuple["Grid", Values]:
        """Return the widest grid within the range of (m, n) `values`, and them in its units.

        A value that the grid cannot stand for, because it is wildly large, gives NaN.
        """
        has_decimals = np.array([[each is not None] for each in decimals])
        places = np.array([[each or 0] for each in decimals], float)
        is_too_large = has_decimals & ~fits_decimals(values, places, float_type)
        if is_too_large.any():
            values = np.where(is_too_large, np.nan, values)
        smallest = np.fmin.reduce(values, axis=1, keepdims=True, initial=np.inf)
        largest = np.fmax.reduce(values, axis=1, keepdims=True, initial=-np.inf)

        scale = 10.0**places
        minimum, maximum = np.rint(smallest * scale), np.rint(largest * scale)
        minimum += (minimum / scale).astype(float_type) < smallest
        maximum -= (maximum / scale).astype(float_type) > largest
        minimum = np.where(has_decimals, minimum, smallest)
        maximum = np.where(has_decimals, maximum, largest)
        is_empty = minimum > maximum
        minimum[is_empty] = maximum[is_empty] = np.nan
        # Adding zero turns -0 into 0, or every new zero would be clipped to a signed one.
        grid = cls(decimals, has_decimals, scale, minimum + 0.0, maximum + 0.0)
        return grid, grid.clipped(grid.to_units(values))

    def to_units(self, values: FloatArray) -> Values:
        """Return `values` in the nearest whole units, as a new array."""
        units: Values = values * self.scale
        return np.rint(units, out=units, where=self._rounded_columns)

    def to_values(self, units: Values) -> Values:
        return np.asarray(units / self.scale)

    def rounded_down(self, units: Values, offsets: FloatArray) -> Values:
        """Add the `offsets` and round down, in place, in the columns that have decimals."""
        np.add(units, offsets, out=units, where=self._rounded_columns)
        return np.floor(units, out=units, where=self._rounded_columns)

    def clipped(self, units: Values) -> Values:
        """Keep `units` within the range, in place. An empty range makes them NaN."""
        np.maximum(units, self.minimum, out=units)
        return np.minimum(units, self.maximum, out=units)

    @property
    def _rounded_columns(self) -> BoolArray | bool:
        return self.has_decimals if None in self.decimals else True  # a mask slows NumPy down
