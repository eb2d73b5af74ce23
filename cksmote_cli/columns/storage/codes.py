"""Tell whether storing labels or codes as numbers or booleans could make two of them equal."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import (
    as_mask,
    byte_lengths,
    find_text,
    text_bytes,
    text_list,
)
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.numbers.notation import matches, tidy, with_decimal_point
from cksmote_cli.columns.values import class_key
from cksmote_cli.options.roles import Role

# Two cells of this form are the same number only if one has more trailing zeros.
_REGULAR = r"(?:0|-?[1-9][0-9]*)(?:\.[0-9]+)?|-0\.[0-9]*[1-9][0-9]*"
# How programs print very large and small numbers. A code such as 85E7 has no sign in its exponent.
_SCIENTIFIC = r"-?[0-9](?:\.[0-9]+)?e[-+][0-9]+"
_FLAG = r"[01](?:\.0+)?"


@dataclass(frozen=True)
class CodeSpellings:
    """How some cells of a column are spelled. Those of two chunks combine with `|`.

    Remembering every code would take memory without bound. Instead this notes whether the styles
    that occur leave room for two spellings of one value, as those of 250.1 and 401.90 do.

    `padded_decimals` is the most decimals of a cell that ends in a zero. `only_flags` says that
    every cell is 0 or 1, and then 1 and 1.0 are the same.
    """

    is_irregular: bool = False
    min_decimals: float = math.inf
    padded_decimals: int = 0
    only_flags: bool = True
    booleans: frozenset[str] = frozenset()

    @classmethod
    def of_numbers(cls, column: Column, text: Array) -> "CodeSpellings":
        """Describe cells that all read as numbers."""
        if not len(text):
            return cls()
        text = with_decimal_point(tidy(_as_compared(column, text)), column.decimal_mark)
        if text_bytes(text).to_pybytes().isdigit():  # leading zeros have already ruled numbers out
            only_flags = pc.is_in(text, pa.array(["0", "1"])).false_count == 0
            return cls(min_decimals=0, only_flags=only_flags)
        if column.role is Role.CARRY or (column.role is Role.CATEGORY and column.notation):
            text = text.filter(~matches(text, _SCIENTIFIC))  # these columns may hold quantities
            if not len(text):
                return cls(only_flags=False)
        points = find_text(text, ".")
        decimals = np.where(points < 0, 0, byte_lengths(text) - points - 1)
        return cls(
            is_irregular=not matches(text, _REGULAR).all(),
            min_decimals=int(decimals.min()),
            padded_decimals=int(decimals[as_mask(pc.ends_with(text, "0"))].max(initial=0)),
            only_flags=bool(matches(text, _FLAG).all()),
        )

    @classmethod
    def of_booleans(cls, column: Column, text: Array) -> "CodeSpellings":
        """Describe cells that all read as true or false."""
        return cls(booleans=frozenset(text_list(pc.unique(_as_compared(column, text)))))

    def __or__(self, other: "CodeSpellings") -> "CodeSpellings":
        return CodeSpellings(
            is_irregular=self.is_irregular or other.is_irregular,
            min_decimals=min(self.min_decimals, other.min_decimals),
            padded_decimals=max(self.padded_decimals, other.padded_decimals),
            only_flags=self.only_flags and other.only_flags,
            booleans=self.booleans | other.booleans,
        )

    @property
    def could_merge(self) -> bool:
        """Whether two different cells might be stored as the same value."""
        return (
            self.is_irregular
            or (self.padded_decimals > self.min_decimals and not self.only_flags)
            or len({spelling.lower() for spelling in self.booleans}) < len(self.booleans)
        )


def _as_compared(column: Column, text: Array) -> Array:
    """Return `text` with one spelling for each class, if the column is the label."""
    if column.role is not Role.LABEL:
        return text
    return pa.array([class_key(cell) for cell in text_list(text)], pa.string())
