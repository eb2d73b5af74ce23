"""Interpolate number columns in floats, keeping their precision, type and special values."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.fingerprints import float_keys
from cksmote_cli.columns.new_cells.grid import Grid
from cksmote_cli.columns.new_cells.protocol import Keys, Steps, Values
from cksmote_cli.columns.numbers.precision import float_type_of
from cksmote_cli.columns.numbers.spelling import Spelling, as_decimal


@dataclass(frozen=True)
class FloatInterpolator:
    """Interpolates m columns of one `data_type`, whose numbers a float holds.

    For each column, `ends` has the real rows and then the cluster centres, in the units of their
    class's grid. It is NaN for special values and missing cells, so a step from or to one copies
    the parent. In the real rows, `copy_codes` number the different such cells from 1, and are 0
    elsewhere. They are None if there is no such cell. `grids` go by class, and a column's
    `spellings` by its decimals.
    """

    columns: list[int]
    data_type: pa.DataType
    ends: FloatArray
    copy_codes: IntArray | None
    grids: dict[int, Grid]
    spellings: list[dict[int | None, Spelling]]

    def real_keys(self, members: int | slice, rows: IntArray) -> Keys:
        units = self.ends[members].take(rows, axis=-1).astype(np.float64, copy=False)
        if self.copy_codes is None:
            return float_keys(units)
        codes = self.copy_codes[members].take(rows, axis=-1)
        # No number of units has a key as small as a code.
        return np.asarray(float_keys(units) * (codes == 0) + codes)

    def interpolate(self, steps: Steps, rounding_offsets: FloatArray) -> Values:
        grid = self.grids[steps.class_index]
        start, units = (
            self.ends.take(rows, axis=1, mode="clip").astype(np.float64, copy=False)
            for rows in (steps.parent, steps.far_end)
        )
        with np.errstate(over="ignore", invalid="ignore"):
            units -= start
            units *= steps.fraction
            units += start
        if None in grid.decimals:
            units[np.isinf(units)] = np.nan  # the two ends are too far apart for a float
        # Rounding errors could carry a value past an end.
        return grid.to_values(grid.clipped(grid.rounded_down(units, rounding_offsets)))

    def to_cells(self, steps: Steps, values: Values) -> tuple[list[Array], Keys]:
        grid = self.grids[steps.class_index]
        units = grid.to_units(values)
        np.copyto(units, 0, where=np.isnan(units))
        keys, (n_columns, n_rows) = float_keys(units), units.shape
        if pa.types.is_floating(self.data_type):
            floats = grid.to_values(units).astype(float_type_of(self.data_type), copy=False)
            return _split(pa.array(floats.ravel()), n_columns, n_rows), keys

        alike: defaultdict[tuple[int | None, Spelling], list[int]] = defaultdict(list)
        for member, decimals in enumerate(grid.decimals):
            alike[decimals, self.spellings[member][decimals]].append(member)
        cells: dict[int, Array] = {}
        for (decimals, spelling), members in alike.items():
            own_units = units if len(members) == n_columns else units[members]
            joined = self._as_cells(own_units.ravel(), decimals, spelling)
            cells |= zip(members, _split(joined, len(members), n_rows), strict=True)
        return [cells[member] for member in range(n_columns)], keys

    def _as_cells(self, units: FloatArray, decimals: int | None, spelling: Spelling) -> Array:
        cells: Array
        if decimals is None:  # the column is text, or it would have needed exact arithmetic
            cells = spelling.decorate(pa.array(units).cast(pa.string()))
        elif is_text(self.data_type):
            cells = spelling.spell_units(units.astype(np.int64), decimals)
        elif pa.types.is_decimal(self.data_type):
            cells = as_decimal(units.astype(np.int64), decimals)
        else:
            cells = pa.array(units.astype(np.int64))
        return cells if cells.type == self.data_type else cells.cast(self.data_type)


def _split(cells: Array, n_columns: int, n_rows: int) -> list[Array]:
    """Return the columns whose `cells` follow one another."""
    return [cells.slice(member * n_rows, n_rows) for member in range(n_columns)]
