"""Types for the text columns of a CSV file: the narrowest that lose no cell of any row."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import as_mask, text_bytes
from cksmote_cli.columns.numbers import CURRENCIES, MISSING, Notation
from cksmote_cli.columns.roles import Column
from cksmote_cli.settings import Role

_INTEGERS = [pa.int64(), pa.uint64()]
_NUMBERS = [*_INTEGERS, pa.float64()]
_OTHERS = [pa.bool_(), pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")]
# In order of preference. Text, which always fits, is the last resort.
TYPES = [*_NUMBERS, *_OTHERS]
_PROBE_CELLS = 20


def fitting_types(
    column: Column, text: pa.Array, candidates: list[pa.DataType]
) -> list[pa.DataType]:
    """Those of `candidates` that hold every cell of `text`."""
    fitting = []
    if any(kind in _NUMBERS for kind in candidates):
        fitting += _number_types(column, text)
    if others := [kind for kind in candidates if kind in _OTHERS]:
        filled = text.filter(pc.not_equal(text, ""))
        fitting += [kind for kind in others if _casts(filled, kind)]
    return [kind for kind in candidates if kind in fitting]


def _number_types(column: Column, text: pa.Array) -> list[pa.DataType]:
    notation = column.notation or Notation()
    numbers = notation.read(text)
    values, filled = numbers.values, np.isfinite(numbers.values)
    if (
        column.notation is None
        and _count(text.filter(~filled), r"\S")
        and column.role is not Role.LABEL
    ):
        return []  # in a text column, NA is text
    if len(numbers.strays) or _holds_codes(column, text):
        return []
    large = np.abs(values) >= 2**53
    is_whole = not (values != np.rint(values))[filled].any() and not _count(
        text, rf"(?i)\d[{notation.decimal}e]|inf"
    )
    if not is_whole:  # a float would round a long integer
        return [] if _count(text.filter(large), r"^\s*[-+]?\d+\s*$") else [pa.float64()]
    if large.any():
        digits = pc.utf8_trim_whitespace(text.filter(filled))
        return [kind for kind in _INTEGERS if _casts(digits, kind)]
    return [kind for kind in _NUMBERS if kind != pa.uint64() or not (values < 0).any()]


def _holds_codes(column: Column, text: pa.Array) -> bool:
    """007 is a code, as are +44 and 85E7 outside a number column. $5 and 5% would lose a unit."""
    content = text_bytes(text).to_pybytes()
    signs = CURRENCIES + "%" + "+E" * (column.role in (Role.ID, Role.CARRY))
    if any(sign.encode() in content for sign in signs) and _count(
        text, f"[{signs}].*\\d|\\d.*[{signs}]"
    ):
        return True
    starts = as_mask(pc.starts_with(text, "0")) & ~as_mask(pc.starts_with(text, "0."))
    return _count(text.filter(starts | as_mask(pc.starts_with(text, " "))), r"^\s*0\d") > 0


def _count(text: pa.Array, pattern: str) -> int:
    return int(pc.match_substring_regex(text, pattern).true_count)


def _casts(text: pa.Array, kind: pa.DataType) -> bool:
    try:
        text.slice(0, _PROBE_CELLS).cast(kind)  # a cast that fails pays for every bad cell
        text.cast(kind)
    except pa.ArrowInvalid:
        return False
    return kind != pa.bool_() or not _count(text, r"\d")


def stored_as(column: Column, text: pa.Array, kind: pa.DataType) -> pa.Array:
    """`text` in one of its `fitting_types`, or as it is."""
    if kind == text.type:
        return text
    if kind in _OTHERS:
        return pc.if_else(pc.equal(text, ""), None, text).cast(kind)
    notation = column.notation or Notation()
    # A sentinel named with --na is still the user's value, so it is stored.
    values = replace(notation, na=()).read(text).values
    missing = np.isnan(values)
    if kind == pa.float64():
        if missing.any():
            values = np.where(as_mask(pc.match_substring_regex(text, "(?i)inf|∞")), np.inf, values)
            values[np.isinf(values) & as_mask(pc.match_substring(text, "-"))] = -np.inf
        return pa.array(values, mask=np.isnan(values))
    if (np.abs(values) >= 2**53).any():
        return pc.if_else(pa.array(missing), None, pc.utf8_trim_whitespace(text)).cast(kind)
    return pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing).cast(kind)


def would_lose(spelling: str) -> bool:
    """Whether a number column would store `spelling` as null."""
    return spelling.strip().lower() in MISSING
