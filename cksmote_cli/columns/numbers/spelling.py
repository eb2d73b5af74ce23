"""Write new numbers the way their text column writes its own."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.array_types import FloatArray
from cksmote_cli.arrays import as_mask, concatenate_text, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.decimal_text import decimal_text
from cksmote_cli.columns.numbers.grammar import CURRENCIES, UNITS, with_leading_minus

# Among this many cells, one would have dropped a trailing zero if the column did that.
_EXAMPLE_CELLS = 48
# Splits a cell that is known to be a number into its currency, its digits and its unit.
_AFFIXES = re.compile(rf"[-+]?([{CURRENCIES}]\s?)?(.*?)(\s?[{UNITS}])?", re.DOTALL)
_SIGN_AFTER_CURRENCY = re.compile(rf"[{CURRENCIES}][^\S\n]?-")
_LAST_GROUP = re.compile(r"\d(\D)\d{3}$")
_UNGROUPED_THOUSANDS = r"^(-?\d+)(\d{3})"
_DECIMAL64_DIGITS = 18
# How a ledger writes a negative amount, by the last character of one that it has written.
_LEDGER_NEGATIVES = {")": r"(\1)", "-": r"\1-"}


def as_decimal(units: NDArray[np.int64], decimals: int) -> Array:
    """Return `units` of 10^-decimals as a decimal array, exactly and without a copy."""
    data_type = pa.decimal64(_DECIMAL64_DIGITS, decimals)
    return pa.Array.from_buffers(data_type, len(units), [None, pa.py_buffer(units.data)])


@dataclass(frozen=True)
class Spelling:
    """How a text column writes its numbers.

    `fixed_decimals` is set when all cells have that many. Otherwise trailing zeros are dropped,
    which leaves `12.0` if the column has `always_point`, and `12` if not. `grouping` sets off
    thousands. `sign_first` chooses `-$5` over `$-5`. `negative` gives `(5)` or `5-` for `-5`.
    """

    decimal_mark: str = "."
    fixed_decimals: int | None = None
    always_point: bool = False
    grouping: str = ""
    prefix: str = ""
    suffix: str = ""
    sign_first: bool = True
    negative: str = ""

    @classmethod
    def learn(cls, text: Array, values: FloatArray, decimal_mark: str) -> "Spelling":
        """Learn from a few cells with `values`: the first, one with a fraction, and the largest."""
        rows = np.flatnonzero(np.isfinite(values))
        if not len(rows):
            return cls(decimal_mark)
        finite = values if len(rows) == len(values) else values[rows]
        fraction_row = rows[(finite != np.rint(finite)).argmax()]
        largest_row = rows[np.abs(finite).argmax()]
        examples = text.take(np.append(rows[:_EXAMPLE_CELLS], [fraction_row, largest_row]))
        cells = [cell.strip() for cell in text_list(examples)]
        lowest = text[int(rows[finite.argmin()])].as_py().strip()
        if negative := _LEDGER_NEGATIVES.get(lowest[-1], ""):
            cells = list(map(with_leading_minus, cells))
        (first_prefix, _, first_suffix), (prefix, largest, suffix) = map(
            _split_affixes, (cells[0], cells[-1])
        )
        decimals = {
            len(cell.rstrip(UNITS).rstrip().partition(decimal_mark)[2])
            for cell in cells
            if "e" not in cell.lower()
        }
        last_group = _LAST_GROUP.search(largest.partition(decimal_mark)[0])
        return cls(
            decimal_mark=decimal_mark,
            fixed_decimals=min(decimals) if len(decimals) == 1 else None,
            always_point=0 not in decimals,
            grouping=last_group[1] if last_group and last_group[1] not in "eE" else "",
            prefix=prefix if prefix == first_prefix else "",
            suffix=suffix if suffix == first_suffix else "",
            sign_first=not _SIGN_AFTER_CURRENCY.search("\n".join(cells)),
            negative=negative,
        )

    def spell_units(self, units: NDArray[np.int64], decimals: int) -> Array:
        """Return `units` of 10^-decimals as the column would write them."""
        min_decimals = 1 if self.always_point else 0
        if self.fixed_decimals is not None and self.fixed_decimals >= decimals:
            min_decimals = max(self.fixed_decimals, min_decimals)
        text = decimal_text(units, decimals, min(min_decimals, decimals))
        if min_decimals > decimals:
            zeros = "0" * (min_decimals - decimals)
            text = concatenate_text(text, zeros if decimals else f".{zeros}")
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
        if self.negative:
            text = pc.replace_substring_regex(text, "^-(.*)", self.negative)
        return text


def _split_affixes(number: str) -> tuple[str, ...]:
    match = _AFFIXES.fullmatch(number)
    assert match is not None  # the pattern matches any text
    return match.groups("")
