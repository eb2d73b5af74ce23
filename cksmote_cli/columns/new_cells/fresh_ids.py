"""Fresh ids: a count that goes on from the highest one in the table, in the column's type."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypeAlias
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import concatenate_text, is_text, text_list, uuid_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.new_cells.protocol import Steps
from cksmote_cli.columns.values import EXACT_INTEGERS
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted

TEXT_PREFIX = "synthetic-"
UUID_PREFIX = "00000000-0000-4000-8000-"
UUID_SERIAL_DIGITS = 12
_UUID = r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"

# Longer ids are passed over: no count reaches them, and they would not fit the widest decimal.
_MAX_DIGITS = 70
_WIDEST_DECIMAL = pa.decimal256(76, 0)
_SERIAL = re.compile(rf"[0-9]{{1,{_MAX_DIGITS}}}")
_INT64 = np.iinfo(np.int64)

# A lower and an upper bound on some serial numbers.
IdRange: TypeAlias = tuple[int, int]


@dataclass(frozen=True)
class IdFormat:
    """How a column's fresh ids look: `prefix`, then a serial number padded to `width` digits."""

    column: Column
    prefix: str = ""
    width: int = 0

    @classmethod
    def learn(cls, column: Column, sample: Array) -> "IdFormat":
        """Return the format that suits a sample of the column's cells."""
        if sample.type == pa.uuid():
            return cls(column, UUID_PREFIX, UUID_SERIAL_DIGITS)
        if not is_text(sample.type):
            return cls(column)
        text = pc.utf8_trim_whitespace(sample.cast(pa.string())).drop_null()
        if column.notation is not None:
            padded = text.filter(pc.match_substring_regex(text, rf"^0\d{{1,{_MAX_DIGITS}}}$"))
            return cls(column, width=len(padded[0].as_py()) if len(padded) else 0)
        if pc.all(pc.match_substring_regex(text, _UUID)).as_py():
            return cls(column, UUID_PREFIX, UUID_SERIAL_DIGITS)
        return cls(column, TEXT_PREFIX)

    def used_range(self, cells: Array) -> IdRange:
        """Return bounds on the serial numbers that `cells` already use."""
        if self.prefix:
            return 0, self._highest_written_serial(cells)
        if pa.types.is_integer(cells.type) or pa.types.is_decimal(cells.type):
            extremes = pc.min_max(cells)
            lowest, highest = extremes["min"].as_py(), extremes["max"].as_py()
            return math.floor(lowest or 0), math.ceil(highest or 0)
        assert self.column.notation is not None
        values = replace(self.column.notation, na=()).read(cells).values
        highest = float(np.fmax.reduce(values, initial=0))
        if highest >= EXACT_INTEGERS and is_text(cells.type):  # a float has lost its last digits
            return 0, self._highest_written_serial(cells)
        return 0, math.ceil(highest)

    def _highest_written_serial(self, cells: Array) -> int:
        text = uuid_text(cells) if cells.type == pa.uuid() else cells.cast(pa.string())
        text = pc.utf8_trim_whitespace(text)
        prefixed = text_list(text.filter(pc.starts_with(text, self.prefix)))
        serials = (_SERIAL.fullmatch(cell.removeprefix(self.prefix)) for cell in prefixed)
        return max((int(serial[0]) for serial in serials if serial), default=0)


@dataclass(frozen=True)
class FreshIds:
    """Makes the ids of new rows, counting from `first_serial`."""

    id_format: IdFormat
    data_type: pa.DataType
    first_serial: int

    @classmethod
    def avoiding(
        cls, used: IdRange, *, id_format: IdFormat, data_type: pa.DataType, n_new_rows: int
    ) -> "FreshIds":
        """Return ids above the `used` ones, or below them if `data_type` has no room above."""
        lowest_used, highest_used = used
        minimum, maximum = _whole_number_range(data_type)
        if highest_used + n_new_rows <= maximum:
            return cls(id_format, data_type, highest_used + 1)
        if lowest_used - n_new_rows >= minimum and not pa.types.is_floating(data_type):
            return cls(id_format, data_type, lowest_used - n_new_rows)
        raise DataError(
            f"The {data_type} id column {quoted(id_format.column.name)} has no room for "
            f"{n_new_rows:,} fresh ids. Widen its type, or name it with --carry."
        )

    @property
    def column(self) -> int:
        return self.id_format.column.index

    def real_keys(self) -> None:
        """Return None, since a row that differs only in its id is still a repeat."""

    def make(self, steps: Steps) -> Array:
        start = self.first_serial + steps.first_new_row
        stop = start + len(steps.parent)
        ids: Array
        if _INT64.min <= start and stop <= _INT64.max:
            ids = pa.array(np.arange(start, stop, dtype=np.int64))
        else:
            ids = pa.array([Decimal(serial) for serial in range(start, stop)])
        if pa.types.is_decimal(self.data_type):
            ids = ids.cast(_WIDEST_DECIMAL)  # Arrow casts no integer to a narrow decimal
        if is_text(self.data_type) or self.id_format.prefix:
            digits = pc.ascii_lpad(ids.cast(pa.string()), self.id_format.width, "0")
            ids = concatenate_text(self.id_format.prefix, digits)
        if self.data_type == pa.uuid():
            return pa.array([UUID(text).bytes for text in text_list(ids)], self.data_type)
        return ids.cast(self.data_type)


def _whole_number_range(data_type: pa.DataType) -> tuple[float, float]:
    """Return a range in which `data_type` holds every whole number."""
    if pa.types.is_signed_integer(data_type):
        return -(2 ** (data_type.bit_width - 1)), 2 ** (data_type.bit_width - 1) - 1
    if pa.types.is_unsigned_integer(data_type):
        return 0, 2**data_type.bit_width - 1
    if pa.types.is_decimal(data_type):
        maximum = 10 ** (data_type.precision - data_type.scale) - 1
        return -maximum, maximum
    if pa.types.is_floating(data_type):
        return 0, 2 ** (np.finfo(f"f{data_type.byte_width}").nmant + 1)
    return 0, math.inf
