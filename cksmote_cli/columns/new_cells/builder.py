"""Build new rows in two stages: interpolate the numbers, then make the cells of every column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import pooled_array
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.fingerprints import (
    FingerprintSet,
    column_multipliers,
    fingerprints_of,
)
from cksmote_cli.columns.new_cells.protocol import CellMaker, Interpolator, Keys, Steps, Values

# From one number column to the next, a row's rounding offset turns by this much (the golden ratio)
# within [0, 1). With one offset for all columns, the same rows would round back to their parent in
# each, and repeat it.
_OFFSET_TURN = 0.6180339887498949


@dataclass(frozen=True)
class Builder:
    """Builds new rows from the `real` ones. Each column has an interpolator or a cell maker.

    `offset_turns` and `multipliers` have an entry for each column of the table.
    `inherited_fingerprints` has the part of each real row's fingerprint that comes from the
    columns which are not interpolated. A new row shares that part with its parent.
    """

    real: pa.RecordBatch
    interpolators: list[Interpolator]
    cell_makers: list[CellMaker]
    offset_turns: FloatArray
    multipliers: Keys
    inherited_fingerprints: Keys
    real_fingerprints: FingerprintSet

    @classmethod
    def of(cls, real: pa.RecordBatch, makers: Sequence[CellMaker | Interpolator]) -> "Builder":
        """Return a builder, given what makes the cells of each column of `real`."""
        interpolators = [each for each in makers if isinstance(each, Interpolator)]
        cell_makers = [each for each in makers if not isinstance(each, Interpolator)]
        number_columns = sorted(column for each in interpolators for column in each.columns)
        offset_turns = np.zeros(real.num_columns)
        offset_turns[number_columns] = np.arange(len(number_columns)) * _OFFSET_TURN % 1

        multipliers = column_multipliers(real.num_columns)
        inherited = np.zeros(len(real), np.int64)
        for maker in cell_makers:
            if (keys := maker.real_keys()) is not None:
                inherited += keys * multipliers[maker.column]
        parts = (_real_fingerprints(multipliers, len(real), each) for each in interpolators)
        return cls(
            real=real,
            interpolators=interpolators,
            cell_makers=cell_makers,
            offset_turns=offset_turns,
            multipliers=multipliers,
            inherited_fingerprints=inherited,
            real_fingerprints=FingerprintSet.of(sum(parts, inherited)),
        )

    def interpolate(self, steps: Steps) -> list[Values]:
        """Return the new values from each interpolator. NaN stands for the parent's cell."""
        values = []
        for interpolator in self.interpolators:
            offsets = steps.rounding_offset + self.offset_turns[interpolator.columns, None]
            offsets -= offsets >= 1
            values.append(pooled_array(offsets.shape, np.dtype(np.float64)))
            values[-1][:] = interpolator.interpolate(steps, offsets)
        return values

    def by_column(self, values: Sequence[Values]) -> dict[int, FloatArray]:
        """Return a view of each number column's part of `values`."""
        return {
            column: column_values
            for interpolator, own_values in zip(self.interpolators, values, strict=True)
            for column, column_values in zip(interpolator.columns, own_values, strict=True)
        }

    def to_cells(self, steps: Steps, values: Sequence[Values]) -> tuple[pa.RecordBatch, int]:
        """Return the new rows that have these `values`, and how many repeat a real row."""
        columns = {maker.column: maker.make(steps) for maker in self.cell_makers}
        fingerprints = self.inherited_fingerprints[steps.parent]
        for interpolator, own_values in zip(self.interpolators, values, strict=True):
            cells, keys = self._number_cells(interpolator, steps, own_values)
            columns |= zip(interpolator.columns, cells, strict=True)
            fingerprints += fingerprints_of(keys, self.multipliers[interpolator.columns])
        in_order = [columns[index] for index in range(len(columns))]
        rows = pa.RecordBatch.from_arrays(in_order, schema=self.real.schema)
        return rows, self.real_fingerprints.count_members(fingerprints)

    def _number_cells(
        self, interpolator: Interpolator, steps: Steps, values: Values
    ) -> tuple[list[Array], Keys]:
        """Return an interpolator's cells and keys, with the parent's wherever a value is NaN."""
        cells, keys = interpolator.to_cells(steps, values)
        copies_parent = np.isnan(values)
        for member in np.flatnonzero(copies_parent.any(axis=1)).tolist():
            rows = np.flatnonzero(copies_parent[member])
            parents, real = steps.parent[rows], self.real.column(interpolator.columns[member])
            keys[member][rows] = interpolator.real_keys(member, parents)
            cells[member] = _replaced(cells[member], rows, real, parents)
        return cells, keys


def _real_fingerprints(multipliers: Keys, n_rows: int, interpolator: Interpolator) -> Keys:
    keys = interpolator.real_keys(slice(None), np.arange(n_rows))
    return fingerprints_of(keys, multipliers[interpolator.columns])


def _replaced(cells: Array, rows: IntArray, real: Array, parents: IntArray) -> Array:
    """Return `cells` with the `real` cells of `parents` in these `rows`, for any type."""
    if len(rows) == len(cells):
        return real.take(parents)
    if len(real) > len(cells):  # joining the whole column would take longer than choosing from it
        real, parents = real.take(parents), np.arange(len(parents))
    order = np.arange(len(cells))
    order[rows] = len(cells) + parents
    return pa.concat_arrays([cells, real]).take(order)
