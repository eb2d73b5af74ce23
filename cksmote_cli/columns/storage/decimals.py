"""Find the decimal type that holds numbers which neither an integer nor a float keeps."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import (
    as_mask,
    byte_lengths,
    find_text,
    replace_where,
    text_list,
)
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers import grammar

# Stands for a decimal until `DecimalSize` has found how many digits it needs.
ANY_DECIMAL = pa.decimal128(38, 0)


@dataclass(frozen=True)
class DecimalSize:
    """The most digits that some numbers have before and after the decimal mark."""

    whole_digits: int = 1
    decimals: int = 0

    @classmethod
    def of(cls, numbers: Array) -> "DecimalSize":
        """Measure `numbers`, which are bare text without exponents."""
        digits = pc.ascii_ltrim(numbers.drop_null(), "+-")
        lengths = byte_lengths(digits)
        points = find_text(digits, ".")
        whole_digits = np.where(points < 0, lengths, points)
        return cls(
            int(whole_digits.max(initial=1)), int((lengths - whole_digits - 1).max(initial=0))
        )

    def __or__(self, other: "DecimalSize") -> "DecimalSize":
        return DecimalSize(
            max(self.whole_digits, other.whole_digits), max(self.decimals, other.decimals)
        )

    @property
    def best_type(self) -> pa.DataType:
        """A decimal of this size, or text if it has more digits than Spark and DuckDB read."""
        precision = self.whole_digits + self.decimals
        if precision > ANY_DECIMAL.precision:
            return pa.string()
        return pa.decimal128(precision, self.decimals)


def without_exponents(bare: Array) -> Array:
    """Return `bare` numbers with 1e-3 written out as 0.001."""
    has_exponent = as_mask(pc.match_substring(bare, "e", ignore_case=True))
    if not has_exponent.any():
        return bare
    # Cutting a longer number short leaves it too long for a decimal, and bounds the memory.
    longest = 2 * ANY_DECIMAL.precision
    written_out = [
        f"{grammar.parse_number(cell, '.'):f}"[:longest]
        for cell in text_list(bare.filter(has_exponent))
    ]
    return replace_where(bare, has_exponent, pa.array(written_out))
