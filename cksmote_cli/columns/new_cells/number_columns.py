"""Prepare number columns for interpolation: learn each class's precision, range and spelling."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.arrays import is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.new_cells.floats import FloatInterpolator
from cksmote_cli.columns.new_cells.grid import Grid
from cksmote_cli.columns.new_cells.long_numbers import (
    ExactInterpolator,
    may_have_long_numbers,
    needs_exact_arithmetic,
)
from cksmote_cli.columns.new_cells.protocol import Interpolator
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.columns.numbers.precision import (
    class_decimals,
    fits_decimals,
    float_type_of,
    precisions,
    probe_rows,
)
from cksmote_cli.columns.numbers.spelling import Spelling
from cksmote_cli.columns.values import factorize

# A value that misses a grid by at most this share of itself is on it, but for a float's noise.
_NOISE = 1e-14


@dataclass(frozen=True)
class NumberColumns:
    """The real rows of the growing classes, in m number columns of one type and notation.

    They are worked on together, because a wide table would otherwise spend its time on calls.

    Attributes:
        columns: Their positions in the table.
        values: The (m, n) numbers that their `cells` read as.
        special_values: For each, the values that are copied and never interpolated.
        sample_values: Their values in a sample of all classes, which show their precision.
        class_rows: The rows of each class.
        centres: What finds the clusters' centres, if new rows may step toward them.
    """

    columns: list[int]
    cells: list[Array]
    values: FloatArray
    notation: Notation
    special_values: list[FloatArray]
    sample_values: FloatArray
    class_rows: dict[int, IntArray]
    centres: Centres | None

    def interpolators(self) -> list[Interpolator]:
        """Return one for each column that needs exact arithmetic, and one for all the others."""
        members = range(len(self.columns))
        exact = [member for member in members if self._needs_exact_arithmetic(member)]
        found: list[Interpolator] = list(map(self._exact_interpolator, exact))
        if len(exact) < len(members):
            found.append(self._float_interpolator([each for each in members if each not in exact]))
        return found

    @property
    def _float_type(self) -> np.dtype[Any]:
        return float_type_of(self.cells[0].type)

    @cached_property
    def _ordinary_values(self) -> FloatArray:
        return self._without_special_values(self.values)

    @cached_property
    def _class_values(self) -> dict[int, FloatArray]:
        values = self._ordinary_values
        return {index: values.take(rows, axis=1) for index, rows in self.class_rows.items()}

    @cached_property
    def _decimals(self) -> dict[int, list[int | None]]:
        """The decimals that each class gets in each column."""
        of_columns = precisions(self._without_special_values(self.sample_values), self._float_type)
        return {
            index: list(map(class_decimals, precisions(values, self._float_type), of_columns))
            for index, values in self._class_values.items()
        }

    def _without_special_values(self, values: FloatArray) -> FloatArray:
        if not any(map(len, self.special_values)):
            return values
        values = values.copy()
        for column_values, special_values in zip(values, self.special_values, strict=True):
            for special in special_values.astype(self._float_type):
                np.copyto(column_values, np.nan, where=column_values == special)
        return values

    def _needs_exact_arithmetic(self, member: int) -> bool:
        if not may_have_long_numbers(self.cells[member], self.values[member]):
            return False
        for class_index, all_rows in self.class_rows.items():
            rows = all_rows[~np.isnan(self._class_values[class_index][member])]
            if needs_exact_arithmetic(
                self.cells[member],
                rows[probe_rows(len(rows))],
                self.notation,
                needs_all_digits=self._decimals[class_index][member] is None,
            ):
                return True
        return False

    def _exact_interpolator(self, member: int) -> ExactInterpolator:
        return ExactInterpolator.of(
            self.columns[member],
            self.cells[member],
            ~np.isnan(self._ordinary_values[member]),
            self.centres,
            self._spelling(member, decimals=None),
        )

    def _float_interpolator(self, members: list[int]) -> FloatInterpolator:
        ends, grids = np.empty((len(members), self.values.shape[1])), {}
        for class_index, rows in self.class_rows.items():
            grids[class_index], ends[:, rows] = Grid.fit(
                self._class_values[class_index][members],
                [self._decimals[class_index][member] for member in members],
                self._float_type,
            )
        is_copied = np.isnan(ends)
        copy_codes = _numbered(self.values[members], is_copied) if is_copied.any() else None
        if self.centres is not None:
            ends = np.hstack([ends, self.centres.of_floats(ends)])
        return FloatInterpolator(
            columns=[self.columns[member] for member in members],
            data_type=self.cells[0].type,
            ends=_compact(ends),
            copy_codes=copy_codes,
            grids=grids,
            spellings=list(map(self._spellings, members)),
        )

    def _spellings(self, member: int) -> dict[int | None, Spelling]:
        used = {decimals[member] for decimals in self._decimals.values()}
        return {decimals: self._spelling(member, decimals) for decimals in used}

    def _spelling(self, member: int, decimals: int | None) -> Spelling:
        """Learn how a column writes numbers of these `decimals`, passing over its wild cells."""
        cells, values = self.cells[member], self.values[member]
        if not is_text(cells.type):
            return Spelling()
        if decimals is not None:
            with np.errstate(all="ignore"):
                units = values * 10.0**decimals
                is_on_grid = np.abs(units - np.rint(units)) <= _NOISE * np.abs(units)
            is_on_grid &= fits_decimals(values, decimals, values.dtype)
            values = np.where(is_on_grid, values, np.nan)
        return Spelling.learn(cells, values, self.notation.decimal)


def _numbered(values: FloatArray, is_wanted: BoolArray) -> IntArray:
    """Number the different wanted `values` from 1, and give 0 to the others."""
    wanted = values[is_wanted]
    codes, distinct = factorize(pa.array(np.where(np.isnan(wanted), np.nan, wanted + 0.0)))
    numbered = np.zeros(values.shape, np.min_scalar_type(len(distinct)))
    numbered[is_wanted] = codes + 1
    return numbered


def _compact(ends: FloatArray) -> FloatArray:
    """Return `ends` in single precision if that loses nothing, which halves their memory."""
    with np.errstate(over="ignore"):
        singles = ends.astype(np.float32)
    return singles if ((singles == ends) | np.isnan(ends)).all() else ends
