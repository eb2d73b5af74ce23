"""Read a table's cells as the variables and factors that rules are about."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import byte_lengths, is_nested, is_numeric, is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.new_cells.long_numbers import may_have_long_numbers
from cksmote_cli.columns.numbers.doubles import SAFE_DIGITS
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.columns.numbers.precision import Precision, float_type_of, precisions
from cksmote_cli.columns.values import factorize
from cksmote_cli.messages import in_a_sentence
from cksmote_cli.options.roles import Role
from cksmote_cli.rules import date_parts
from cksmote_cli.rules.digits import relative_error
from cksmote_cli.rules.rows import MAX_EXACT_UNITS, Factor, Rows, Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE

Part = TypeVar("Part")

# A copied column is no key unless this many of its cells repeat an earlier one.
MIN_REPEATED_CELLS = 20
_LONG_CELLS_TRIED = 200
_UNSEEN_LEVEL = -1


@dataclass(frozen=True)
class _Levels:
    """Reads a factor. `known` has its levels in the sample, and `part` takes it from a column."""

    known: Array
    part: Callable[[Array], Array]

    def read(self, cells: Array) -> IntArray:
        codes, distinct = factorize(self.part(cells))
        levels = pc.index_in(distinct, self.known).to_numpy(zero_copy_only=False)
        return np.asarray(np.nan_to_num(levels, nan=_UNSEEN_LEVEL).astype(np.int32)[codes])


class RowReader:
    """Learns from a sample which variables and factors there are, and reads them from any rows."""

    def __init__(self, columns: list[Column], cells: pa.RecordBatch, numbers: FloatArray) -> None:
        """`numbers` has the (number columns, n) values of the sample's `cells`."""
        self._cells = cells
        self._variables: dict[Variable, Callable[[Array], FloatArray]] = {}
        self._factors: dict[Factor, _Levels] = {}
        self._sample_values: dict[Variable, FloatArray] = {}
        self._sample_levels: dict[Factor, IntArray] = {}
        float_types = [
            float_type_of(cells.field(each.index).type)
            for each in columns
            if each.role is Role.NUMBER
        ]
        measured = zip(numbers, _precisions(numbers, float_types), strict=True)
        for column in columns:
            if column.role is Role.NUMBER:
                assert column.notation is not None
                self._add_number(column, column.notation, *next(measured))
            elif column.role in (Role.CATEGORY, Role.CARRY):
                self._add_copied(column)

    def sample_rows(self) -> Rows:
        """Return the sample, with all its variables and factors."""
        return Rows(dict(self._sample_values), dict(self._sample_levels))

    def variable_of(self, column: Column) -> Variable | None:
        """Return a column as one variable, even if it is read as codes, or else None."""
        if column.role in (Role.LABEL, Role.ID):
            return None
        cells = self._cells.column(column.index)
        if not self._whole_column_variables(column) and _could_hold_numbers(cells):
            notation = Notation(column.decimal_mark)
            if (reading := notation.read(cells)).fits:
                self._add_number(column, notation, reading.values)
        return next(iter(self._whole_column_variables(column)), None)

    def read(
        self, cells: pa.RecordBatch, variables: Iterable[Variable], factors: Iterable[Factor]
    ) -> Rows:
        return Rows(
            values={each: self._variables[each](cells.column(each.column)) for each in variables},
            levels={each: self._factors[each].read(cells.column(each.column)) for each in factors},
        )

    def _whole_column_variables(self, column: Column) -> list[Variable]:
        whole = column.index, in_a_sentence(column.name)
        return [each for each in self._variables if (each.column, each.name) == whole]

    def _add_number(
        self,
        column: Column,
        notation: Notation,
        values: FloatArray,
        precision: Precision | None = None,
    ) -> None:
        """Add a number column, unless its numbers are too long for a float to tell apart."""
        n_huge = np.count_nonzero(np.abs(values) >= MAX_EXACT_UNITS)
        cells = self._cells.column(column.index)
        if n_huge <= MAX_DIRTY_SHARE * len(values) and not _merge_as_floats(cells, values):
            self._add_variable(column, notation, values, precision)

    def _add_copied(self, column: Column) -> None:
        cells = self._cells.column(column.index)
        if is_nested(cells.type):
            return
        if column.date_format is not None:
            self._add_date(column, column.date_format.parse, has_time=column.date_format.has_time)
        elif column.notation is not None:
            self._add_number(column, column.notation, column.notation.read(cells).values)
        self._add_factor(Factor(in_a_sentence(column.name), column.index), _as_it_is, cells)

    def _add_date(self, column: Column, parse: Callable[[Array], Array], *, has_time: bool) -> None:
        dates, whole_name = parse(self._cells.column(column.index)), in_a_sentence(column.name)
        for name, (number, decimals) in date_parts.numbers(whole_name, has_time=has_time).items():
            variable = Variable(name, column.index, is_interpolated=False, decimals=decimals)
            self._variables[variable] = partial(_read_date_part, parse, number)
            self._sample_values[variable] = number(dates)
        for name, part in date_parts.factors(whole_name, has_time=has_time).items():
            read = partial(_read_date_part, parse, part)
            self._add_factor(Factor(name, column.index), read, part(dates))

    def _add_variable(
        self, column: Column, notation: Notation, values: FloatArray, precision: Precision | None
    ) -> None:
        float_type = float_type_of(self._cells.field(column.index).type)
        precision = precision or precisions(values[None], float_type)[0]
        variable = Variable(
            name=in_a_sentence(column.name),
            column=column.index,
            is_interpolated=column.role is Role.NUMBER,
            decimals=precision.decimals,
        )
        variable = replace(variable, relative_error=relative_error(values, variable.resolution))
        # As a double, the single-precision 0.1 is 0.100000001, which no computed value equals.
        needs_rounding = float_type != np.float64

        def as_meant(values: FloatArray) -> FloatArray:
            return variable.rounded(values) if needs_rounding else values

        self._variables[variable] = lambda cells: as_meant(notation.read(cells).values)
        self._sample_values[variable] = as_meant(values)

    def _add_factor(self, factor: Factor, part: Callable[[Array], Array], cells: Array) -> None:
        codes, known = factorize(cells)
        if 1 < len(known) <= max(len(codes) - MIN_REPEATED_CELLS, len(codes) // 2):
            self._factors[factor] = _Levels(known, part)
            self._sample_levels[factor] = codes


def _precisions(numbers: FloatArray, float_types: list[np.dtype[Any]]) -> list[Precision]:
    """Return the precision of each number column. Those of one type are judged in one call."""
    by_type = {
        float_type: iter(
            precisions(numbers[[each == float_type for each in float_types]], float_type)
        )
        for float_type in set(float_types)
    }
    return [next(by_type[float_type]) for float_type in float_types]


def _merge_as_floats(cells: Array, values: FloatArray) -> bool:
    """Whether long cells that differ read as the same float, as most of a few of them show."""
    if pa.types.is_integer(cells.type) or not may_have_long_numbers(cells, values):
        return False
    text = cells.cast(pa.string()).fill_null("")
    rows = np.flatnonzero((byte_lengths(text) > SAFE_DIGITS) & ~np.isnan(values))[
        :_LONG_CELLS_TRIED
    ]
    return 2 * len(np.unique(values[rows])) < len(text.take(rows).unique())


def _as_it_is(cells: Array) -> Array:
    return cells


def _read_date_part(
    parse: Callable[[Array], Array], part: Callable[[Array], Part], cells: Array
) -> Part:
    return part(parse(cells))


def _could_hold_numbers(cells: Array) -> bool:
    return is_text(cells.type) or is_numeric(cells.type) or pa.types.is_boolean(cells.type)
