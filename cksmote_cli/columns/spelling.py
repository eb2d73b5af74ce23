"""Write new numbers the way their text column writes its own."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import as_mask
from cksmote_cli.columns.grammar import CURRENCIES, UNITS

_EXAMPLES = 48
# Splits a cell that is known to be a number into its currency, its digits and its unit.
_AFFIXES = re.compile(rf"[-+]?([{CURRENCIES}]\s?)?(.*?)(\s?[{UNITS}])?", re.DOTALL)
_ARROW_PLAIN_DECIMALS = 6  # with more, Arrow writes a small decimal in exponent form


def as_decimal(units: np.ndarray, decimals: int) -> pa.Array:
    """int64 `units` of 10^-decimals, exactly and without a copy."""
    return pa.Array.from_buffers(
        pa.decimal64(18, decimals), len(units), [None, pa.py_buffer(units)]
    )


@dataclass(frozen=True)
class Spelling:
    """`fixed` is the number of decimals when all cells have the same; else trailing zeros go,
    leaving `12.0` if the column has `always_point` and `12` if not."""

    mark: str = "."
    fixed: int | None = None
    always_point: bool = False
    grouping: str = ""
    prefix: str = ""
    suffix: str = ""
    sign_first: bool = True

    @classmethod
    def learn(cls, text: pa.Array, values: np.ndarray, mark: str) -> "Spelling":
        """From a few of the cells: the first ones, the largest, and one with a fraction."""
        rows = np.flatnonzero(np.isfinite(values))
        if not len(rows):
            return cls(mark)
        fraction = rows[(values[rows] != np.rint(values[rows])).argmax()]
        largest = rows[np.abs(values[rows]).argmax()]
        picked = text.take(np.append(rows[:_EXAMPLES], [fraction, largest])).to_pylist()
        parts = [match.groups("") for cell in picked if (match := _AFFIXES.fullmatch(cell.strip()))]
        digits = [body for _, body, _ in parts]
        places = {len(body.partition(mark)[2]) for body in digits if "e" not in body.lower()}
        grouping = re.search(r"\d(\D)\d{3}$", digits[-1].partition(mark)[0])
        return cls(
            mark=mark,
            fixed=min(places) if len(places) == 1 else None,
            always_point=0 not in places,
            grouping=grouping[1] if grouping and grouping[1] not in "eE" else "",
            prefix=parts[0][0] if parts[0][0] == parts[-1][0] else "",
            suffix=parts[0][2] if parts[0][2] == parts[-1][2] else "",
            sign_first=not any(body.startswith("-") for body in digits),
        )

    def of_units(self, units: np.ndarray, decimals: int) -> pa.Array:
        """Spell int64 multiples of 10^-decimals."""
        text = (
            as_decimal(units, decimals).cast(pa.string())
            if decimals
            else pa.array(units).cast(pa.string())
        )
        if decimals > _ARROW_PLAIN_DECIMALS:
            small = np.abs(units) < 10 ** (decimals - _ARROW_PLAIN_DECIMALS)
            if small.any():
                digits = pc.ascii_lpad(
                    pa.array(np.abs(units[small])).cast(pa.string()), decimals, "0"
                )
                whole = pc.if_else(pa.array(units[small] < 0), "-0", "0")
                text = pc.replace_with_mask(
                    text, pa.array(small), pc.binary_join_element_wise(whole, digits, ".")
                )
        if self.fixed is not None and self.fixed > decimals:
            text = pc.binary_join_element_wise(
                text, "0" * (self.fixed - decimals), "" if decimals else "."
            )
        elif decimals and self.fixed != decimals:
            text = self._trimmed(text, units // 10**decimals * 10**decimals == units)
        elif not decimals and self.always_point:
            text = pc.binary_join_element_wise(text, "0", ".")
        return self.dressed(text)

    def _trimmed(self, text: pa.Array, whole: np.ndarray) -> pa.Array:
        text = pc.ascii_rtrim(text, "0")
        if not whole.any():
            return text
        if not self.always_point:
            return pc.ascii_rtrim(text, ".")
        return pc.binary_join_element_wise(text, pc.if_else(pa.array(whole), "0", ""), "")

    def dressed(self, text: pa.Array) -> pa.Array:
        """Plain numbers with the column's decimal mark, grouping and unit."""
        if self.mark != ".":
            text = pc.replace_substring(text, ".", self.mark)
        ungrouped = r"^(-?\d+)(\d{3})"
        while self.grouping and as_mask(pc.match_substring_regex(text, ungrouped)).any():
            text = pc.replace_substring_regex(text, ungrouped, rf"\1{self.grouping}\2")
        if self.prefix or self.suffix:
            text = pc.binary_join_element_wise(self.prefix, text, self.suffix, "")
        if self.prefix and self.sign_first:
            text = pc.replace_substring(text, f"{self.prefix}-", f"-{self.prefix}")
        return text
