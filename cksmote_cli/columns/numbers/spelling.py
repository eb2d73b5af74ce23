"""Write new numbers the way their text column writes its own."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.arrays import (
    as_flags,
    as_mask,
    concatenate_text,
    if_else,
    replace_where,
    text_list,
)
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.grammar import CURRENCIES, UNITS

# Among this many cells, one would have dropped a trailing zero if the column did that.
_EXAMPLE_CELLS = 48
# Splits a cell that is known to be a number into its currency, its digits and its unit.
_AFFIXES = re.compile(rf"[-+]?([{CURRENCIES}]\s?)?(.*?)(\s?[{UNITS}])?", re.DOTALL)
_LAST_GROUP = re.compile(r"\d(\D)\d{3}$")
_UNGROUPED_THOUSANDS = r"^(-?\d+)(\d{3})"
# With more decimals than this, Arrow writes a small decimal in exponent form.
_ARROW_PLAIN_DECIMALS = 6
_DECIMAL64_DIGITS = 18


def as_decimal(units: NDArray[np.int64], decimals: int) -> Array:
    """Return `units` of 10^-decimals as a decimal array, exactly and without a copy."""
    data_type = pa.decimal64(_DECIMAL64_DIGITS, decimals)
    return pa.Array.from_buffers(data_type, len(units), [None, pa.py_buffer(units.data)])


@dataclass(frozen=True)
class Spelling:
    """How a text column writes its numbers.

    `fixed_decimals` is set when all cells have that many. Otherwise trailing zeros are dropped,
    which leaves `12.0` if the column has `always_point`, and `12` if not. `grouping` sets off
    thousands. `sign_first` chooses `-$5` over `$-5`.
    """

    decimal_mark: str = "."
    fixed_decimals: int | None = None
    always_point: bool = False
    grouping: str = ""
    prefix: str = ""
    suffix: str = ""
    sign_first: bool = True

    @classmethod
    def learn(cls, text: Array, values: FloatArray, decimal_mark: str) -> "Spelling":
        """Learn from a few cells with `values`: the first, one with a fraction, and the largest."""
        rows = np.flatnonzero(np.isfinite(values))
        if not len(rows):
            return cls(decimal_mark)
        fraction_row = rows[(values[rows] != np.rint(values[rows])).argmax()]
        largest_row = rows[np.abs(values[rows]).argmax()]
        examples = text.take(np.append(rows[:_EXAMPLE_CELLS], [fraction_row, largest_row]))
        matches = (_AFFIXES.fullmatch(cell.strip()) for cell in text_list(examples))
        prefixes, numbers, suffixes = zip(
            *(each.groups("") for each in matches if each), strict=True
        )

        without_exponent = [number for number in numbers if "e" not in number.lower()]
        decimals = {len(number.partition(decimal_mark)[2]) for number in without_exponent}
        last_group = _LAST_GROUP.search(numbers[-1].partition(decimal_mark)[0])
        return cls(
            decimal_mark=decimal_mark,
            fixed_decimals=min(decimals) if len(decimals) == 1 else None,
            always_point=0 not in decimals,
            grouping=last_group[1] if last_group and last_group[1] not in "eE" else "",
            prefix=prefixes[0] if prefixes[0] == prefixes[-1] else "",
            suffix=suffixes[0] if suffixes[0] == suffixes[-1] else "",
            sign_first=not any(number.startswith("-") for number in numbers),
        )

    def spell_units(self, units: NDArray[np.int64], decimals: int) -> Array:
        """Return `units` of 10^-decimals as the column would write them."""
        text = _plain_text(units, decimals)
        if self.fixed_decimals is not None and self.fixed_decimals > decimals:
            zeros = "0" * (self.fixed_decimals - decimals)
            text = concatenate_text(text, zeros if decimals else f".{zeros}")
        elif decimals and self.fixed_decimals != decimals:
            is_whole = units // 10**decimals * 10**decimals == units  # quicker than a remainder
            text = self._without_trailing_zeros(text, is_whole)
        elif not decimals and self.always_point:
            text = concatenate_text(text, ".0")
        return self.decorate(text)

    def decorate(self, text: Array) -> Array:
        """Give bare numbers the column's decimal mark, grouping and unit."""
        if self.decimal_mark != ".":
            text = pc.replace_substring(text, ".", self.decimal_mark)
        while self.grouping and as_mask(pc.match_substring_regex(text, _UNGROUPED_THOUSANDS)).any():
            text = pc.replace_substring_regex(text, _UNGROUPED_THOUSANDS, rf"\1{self.grouping}\2")
        if self.prefix or self.suffix:
            text = concatenate_text(self.prefix, text, self.suffix)
        if self.prefix and self.sign_first:
            text = pc.replace_substring(text, f"{self.prefix}-", f"-{self.prefix}")
        return text

    def _without_trailing_zeros(self, text: Array, is_whole: BoolArray) -> Array:
        text = pc.ascii_rtrim(text, "0")
        if not is_whole.any():
            return text
        if not self.always_point:
            return pc.ascii_rtrim(text, ".")
        return concatenate_text(text, if_else(as_flags(is_whole), "0", ""))


def _plain_text(units: NDArray[np.int64], decimals: int) -> Array:
    """Return `units` of 10^-decimals with a point, exactly that many decimals, and no exponent."""
    if not decimals:
        return pa.array(units).cast(pa.string())
    text: Array = as_decimal(units, decimals).cast(pa.string())
    if decimals <= _ARROW_PLAIN_DECIMALS:
        return text
    has_exponent = np.abs(units) < 10 ** (decimals - _ARROW_PLAIN_DECIMALS)
    if has_exponent.any():
        small = units[has_exponent]
        digits = pc.ascii_lpad(pa.array(np.abs(small)).cast(pa.string()), decimals, "0")
        written_out = concatenate_text(pc.if_else(pa.array(small < 0), "-0.", "0."), digits)
        text = replace_where(text, has_exponent, written_out)
    return text
