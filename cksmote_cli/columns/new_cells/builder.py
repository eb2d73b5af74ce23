"""Build new rows in two stages: interpolate the numbers, then make the cells of every column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray
from cksmote_cli.arrays import pooled_array
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.fingerprints import FingerprintSet, column_multiplier
from cksmote_cli.columns.new_cells.protocol import CellMaker, Interpolator, Keys, Steps, Values

# From one number column to the next, a row's rounding offset turns by this much (the golden ratio)
# within [0, 1). With one offset for all columns, the same rows would round back to their parent in
# each, and repeat it.
_OFFSET_TURN = 0.6180339887498949


@dataclass(frozen=True)
class Builder:
    """Builds new rows from the `real` ones. Each column has an interpolator or a cell maker.

    `inherited_fingerprints` has the part of each real row's fingerprint that comes from the
    columns which are not interpolated. A new row shares that part with its parent.
    """

    real: pa.RecordBatch
    interpolators: dict[int, Interpolator]
    cell_makers: dict[int, CellMaker]
    multipliers: list[np.int64]
    inherited_fingerprints: Keys
    real_fingerprints: FingerprintSet

    @classmethod
    def of(cls, real: pa.RecordBatch, makers: Sequence[CellMaker | Interpolator]) -> "Builder":
        """Return a builder, given what makes the cells of each column of `real`."""
        multipliers = [column_multiplier(index) for index in range(len(makers))]
        interpolators: dict[int, Interpolator] = {}
        cell_makers: dict[int, CellMaker] = {}
        inherited, interpolated = np.zeros(len(real), np.int64), np.zeros(len(real), np.int64)
        all_rows = np.arange(len(real))
        for index, maker in enumerate(makers):
            if isinstance(maker, Interpolator):
                interpolators[index] = maker
                interpolated += maker.real_keys(all_rows) * multipliers[index]
            else:
                cell_makers[index] = maker
                if (keys := maker.real_keys()) is not None:
                    inherited += keys * multipliers[index]
        return cls(
            real=real,
            interpolators=interpolators,
            cell_makers=cell_makers,
            multipliers=multipliers,
            inherited_fingerprints=inherited,
            real_fingerprints=FingerprintSet.of(inherited + interpolated),
        )

    def interpolate(self, steps: Steps) -> dict[int, Values]:
        """Return the new values of each number column. NaN stands for the parent's cell."""
        values = {}
        for position, (index, interpolator) in enumerate(self.interpolators.items()):
            offset = steps.rounding_offset + position * _OFFSET_TURN % 1
            offset -= offset >= 1
            values[index] = pooled_array(steps.fraction.shape, np.dtype(np.float64))
            values[index][:] = interpolator.interpolate(replace(steps, rounding_offset=offset))
        return values

    def to_cells(self, steps: Steps, values: Mapping[int, Values]) -> tuple[pa.RecordBatch, int]:
        """Return the new rows that have these `values`, and how many repeat a real row."""
        columns = {index: maker.make(steps) for index, maker in self.cell_makers.items()}
        fingerprints = self.inherited_fingerprints[steps.parent]
        for index in self.interpolators:
            columns[index], keys = self._number_cells(index, steps, values[index])
            fingerprints += keys * self.multipliers[index]
        in_order = [columns[index] for index in range(len(columns))]
        rows = pa.RecordBatch.from_arrays(in_order, schema=self.real.schema)
        return rows, self.real_fingerprints.count_members(fingerprints)

    def _number_cells(self, index: int, steps: Steps, values: Values) -> tuple[Array, Keys]:
        """Return a number column's cells and keys, with the parent's wherever a value is NaN."""
        interpolator = self.interpolators[index]
        cells, keys = interpolator.to_cells(steps, values)
        copies_parent = np.isnan(values)
        if copies_parent.any():
            parents = steps.parent[copies_parent]
            keys[copies_parent] = interpolator.real_keys(parents)
            cells = _replaced(cells, copies_parent, self.real.column(index).take(parents))
        return cells, keys


def _replaced(cells: Array, mask: BoolArray, replacements: Array) -> Array:
    """Return `cells` with `replacements` where `mask` is set, for an array of any type."""
    order = np.arange(len(cells))
    order[mask] = len(cells) + np.arange(len(replacements))
    return pa.concat_arrays([cells, replacements]).take(order)
