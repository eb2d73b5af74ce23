"""Fresh ids: a count that goes on from the highest one in the table, in the column's type."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_text, uuid_text
from cksmote_cli.columns.roles import Column
from cksmote_cli.columns.values import EXACT_INTEGERS
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted

TEXT_PREFIX = "synthetic-"
_UUID_PREFIX = "00000000-0000-4000-8000-"
_UUID = r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"

# Longer ids are passed over: no count reaches them, and Arrow holds at most 76 digits.
_MOST_DIGITS = 70
_SERIAL = re.compile(rf"[0-9]{{1,{_MOST_DIGITS}}}")

Span = tuple[int, int]


@dataclass(frozen=True)
class FreshIds:
    """Ids are `prefix` and a serial number padded to `width`, from `first` on."""

    column: Column
    prefix: str = ""
    width: int = 0
    first: int = 1

    @classmethod
    def like(cls, column: Column, sample: pa.Array) -> "FreshIds":
        if sample.type == pa.uuid():
            return cls(column, _UUID_PREFIX, 12)
        if not is_text(sample.type):
            return cls(column)
        text = pc.utf8_trim_whitespace(sample.cast(pa.string())).drop_null()
        if column.notation is not None:
            padded = text.filter(pc.match_substring_regex(text, rf"^0\d{{1,{_MOST_DIGITS}}}$"))
            return cls(column, width=len(padded[0].as_py()) if len(padded) else 0)
        if pc.all(pc.match_substring_regex(text, _UUID)).as_py():
            return cls(column, _UUID_PREFIX, 12)
        return cls(column, TEXT_PREFIX)

    def span(self, cells: pa.Array) -> Span:
        """Bounds on the serial numbers that `cells` already use."""
        if not self.prefix:
            if pa.types.is_integer(cells.type) or pa.types.is_decimal(cells.type):
                least, most = pc.min_max(cells).as_py().values()
                return math.floor(least or 0), math.ceil(most or 0)
            assert self.column.notation is not None
            values = replace(self.column.notation, na=()).read(cells).values
            most = float(np.fmax.reduce(values, initial=0))
            if most < EXACT_INTEGERS or not is_text(cells.type):
                return 0, math.ceil(most)
        text = pc.utf8_trim_whitespace(
            uuid_text(cells) if cells.type == pa.uuid() else cells.cast(pa.string())
        )
        ours = text.filter(pc.starts_with(text, self.prefix)).to_pylist()
        serials = (_SERIAL.fullmatch(cell[len(self.prefix) :]) for cell in ours)
        return 0, max((int(serial[0]) for serial in serials if serial), default=0)

    def after(self, used: Span, n_new: int, kind: pa.DataType) -> "FreshIds":
        """Placed so that `n_new` ids collide with none and fit `kind`."""
        least, most = _limits(kind)
        if used[1] + n_new <= most:
            return replace(self, first=used[1] + 1)
        if used[0] - n_new >= least and not pa.types.is_floating(kind):
            return replace(self, first=used[0] - n_new)
        raise DataError(
            f"The {kind} id column {quoted(self.column.name)} has no room for {n_new:,} fresh ids. "
            "Widen its type, or name it with --carry."
        )

    def make(self, start: int, stop: int, kind: pa.DataType) -> pa.Array:
        """The ids of new rows `start` to `stop`."""
        first, last = self.first + start, self.first + stop
        if last < 2**63 and first >= -(2**63):
            serials = pa.array(np.arange(first, last, dtype=np.int64))
        else:
            serials = pa.array([Decimal(serial) for serial in range(first, last)])
        if pa.types.is_decimal(kind):
            serials = serials.cast(pa.decimal256(76, 0))
        if is_text(kind) or self.prefix:
            digits = pc.ascii_lpad(serials.cast(pa.string()), self.width, "0")
            serials = pc.binary_join_element_wise(self.prefix, digits, "")
        if kind == pa.uuid():
            return pa.array([UUID(text).bytes for text in serials.to_pylist()], kind)
        return serials.cast(kind)


def _limits(kind: pa.DataType) -> tuple[float, float]:
    """The range in which `kind` holds every whole number."""
    if pa.types.is_signed_integer(kind):
        return -(2 ** (kind.bit_width - 1)), 2 ** (kind.bit_width - 1) - 1
    if pa.types.is_unsigned_integer(kind):
        return 0, 2**kind.bit_width - 1
    if pa.types.is_decimal(kind):
        most = 10 ** (kind.precision - kind.scale) - 1
        return -most, most
    if pa.types.is_floating(kind):
        return 0, 2 ** (np.finfo(f"f{kind.byte_width}").nmant + 1)
    return 0, math.inf
