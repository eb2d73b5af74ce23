"""Choose a Parquet type for a text column of a CSV file, and convert its cells to it.

A type is chosen only if it keeps every value and keeps different codes different. Any cell may be
the odd one, so each chunk gives a `Fit`, and the fits of all chunks are combined.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import as_mask, text_buffers, text_bytes
from cksmote_cli.columns import grammar
from cksmote_cli.columns.codes import CodeSpellings
from cksmote_cli.columns.doubles import kept_by_floats
from cksmote_cli.columns.numbers import Notation, Numbers, bare_numbers, matches, with_decimal_point
from cksmote_cli.columns.roles import Column
from cksmote_cli.columns.values import EXACT_INTEGERS, encode
from cksmote_cli.options.roles import Role

# Stands for a decimal until `DecimalSize` has found how many digits it needs.
ANY_DECIMAL = pa.decimal128(38, 0)
_INTEGERS = [pa.int64(), pa.uint64()]
_NUMBERS = [*_INTEGERS, pa.float64(), ANY_DECIMAL]
_PROBE_CELLS = 20
_UTC = r"Z|[-+]00(?::?00)?"
_OFFSET = re.compile(r"([-+][0-9]{2}):?([0-9]{2})?$")
# Nanoseconds since 1970 overflow outside the years 1677 to 2262.
_YEAR_WITH_NANOSECONDS = r"(?:1[7-9]|2[01])[0-9]{2}-.*"


@dataclass(frozen=True)
class Fit:
    """The types that hold some cells of a column, best first, and how those cells spell codes."""

    types: list[pa.DataType]
    codes: CodeSpellings = CodeSpellings()  # noqa: RUF009 (it is frozen)

    def __and__(self, other: "Fit") -> "Fit":
        return Fit([kind for kind in self.types if kind in other.types], self.codes | other.codes)

    @property
    def best_type(self) -> pa.DataType:
        """The first type that fits, or text, which always does."""
        return self.types[0] if self.types and not self.codes.could_merge else pa.string()


def candidate_types(column: Column, text: pa.Array) -> list[pa.DataType]:
    """Return the types worth trying for a column that starts with `text`, best first."""
    if column.role is Role.NUMBER:
        return _NUMBERS
    types = [*_INTEGERS, pa.float64(), pa.bool_(), pa.date32()]
    if column.role is Role.CARRY:  # elsewhere, two spellings of one time are two codes
        first = next(filter(None, text.to_pylist()), "")
        zones = [None, "UTC"]
        if offset := _OFFSET.search(first):
            zones.append(f"{offset[1]}:{offset[2] or '00'}")
        types += [pa.timestamp(unit, zone) for zone in zones for unit in ("us", "ns")]
    return types


def find_fit(column: Column, text: pa.Array, candidates: list[pa.DataType]) -> Fit:
    """Return those of `candidates` that hold every cell of `text`."""
    if not candidates:
        return Fit([])
    if column.role not in (Role.NUMBER, Role.ID):
        text = pc.unique(text)
    fitting, codes = [], CodeSpellings()
    if any(kind in _NUMBERS for kind in candidates):
        numbers = _notation(column).read(text)
        if not len(numbers.strays) and not _has_words(column, text, numbers):
            fitting += _number_types(column, text, numbers)
        if fitting and column.role is not Role.NUMBER:
            codes = CodeSpellings.of_numbers(column, text.filter(np.isfinite(numbers.values)))
    if others := [kind for kind in candidates if kind not in _NUMBERS]:
        filled = text.filter(pc.not_equal(text, ""))
        fitting += [kind for kind in others if _holds(kind, filled)]
        if pa.bool_() in fitting:
            codes |= CodeSpellings.of_booleans(column, filled)
    return Fit([kind for kind in candidates if kind in fitting], codes)


def _notation(column: Column) -> Notation:
    """Return how to read a column for storing. A sentinel such as `--na -999` is still a value."""
    notation = column.notation or Notation(column.decimal_mark)
    words = tuple(marker for marker in notation.na if not grammar.is_number(marker))
    return replace(notation, na=words)


def _has_words(column: Column, text: pa.Array, numbers: Numbers) -> bool:
    """Return whether a column of text or codes has a cell such as `NA`, which is a value there."""
    if column.notation is not None or column.role is Role.LABEL:
        return False
    return not matches(text.filter(np.isnan(numbers.values)).drop_null(), r"\s*").all()


def _number_types(column: Column, text: pa.Array, numbers: Numbers) -> list[pa.DataType]:
    values, bare = numbers.values, _bare(column, text, numbers)
    if _has_leading_zero(bare) or (not numbers.is_plain and _has_unit(text)):
        return []  # 007 is a code, and $5 would lose its unit
    if _infinities(text, values).any():
        return [pa.float64()] if kept_by_floats(bare, values).all() else []

    types = [ANY_DECIMAL]
    is_large = bool((np.abs(values) >= EXACT_INTEGERS).any())
    content = text_bytes(bare).to_pybytes()
    if not any(character in content for character in (b".", b"e", b"E")):
        negative = np.signbit(values) & ~np.isnan(values)
        if is_large:
            types += [kind for kind in _INTEGERS if _casts(_without_plus(bare), kind)]
        elif not negative.any():
            types += _INTEGERS
        elif (values[negative] != 0).all():  # only a float has -0
            types.append(pa.int64())
        if is_large and column.role is not Role.NUMBER:
            return types  # a long code is no float, even if one happens to equal it
    if kept_by_floats(bare, values).all():
        types.append(pa.float64())
    return types


def _bare(column: Column, text: pa.Array, numbers: Numbers) -> pa.Array:
    """Return the numbers of a column without strays as bare text, with null where missing."""
    if not numbers.is_plain:
        return bare_numbers(text, column.decimal_mark)
    pointed = with_decimal_point(text, column.decimal_mark)
    missing = np.isnan(numbers.values)
    if missing.sum() == text.null_count:
        return pointed
    return pc.if_else(pa.array(missing), None, pointed)


def _has_leading_zero(bare: pa.Array) -> bool:
    offsets, data = text_buffers(bare)
    starts = offsets[:-1][np.diff(offsets) > 1]
    second = data.take(starts[data.take(starts) == ord("0")] + 1)
    return bool(((second >= ord("0")) & (second <= ord("9"))).any())


def _has_unit(text: pa.Array) -> bool:
    content = text_bytes(text).to_pybytes()
    forms = [form for form, plain in grammar.PLAIN_FORMS.items() if plain in grammar.UNITS]
    return any(unit.encode() in content for unit in [*grammar.UNITS, *forms])


def _infinities(text: pa.Array, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return, for each cell that has no value, the infinity that it spells, or else 0."""
    missing = np.isnan(values)
    if missing.sum() == text.null_count:
        return np.zeros(text.null_count)
    codes, spelled = encode(text.filter(missing))
    found = np.zeros(len(spelled))
    for at, cell in enumerate(spelled.to_pylist()):
        if (marker := grammar.marker_form(cell or "")) in grammar.INFINITIES:
            found[at] = -np.inf if marker.startswith("-") else np.inf
    return np.asarray(found[codes])


def _without_plus(bare: pa.Array) -> pa.Array:
    return pc.ascii_ltrim(bare, "+")


def _holds(kind: pa.DataType, filled: pa.Array) -> bool:
    """Return whether a boolean, date or timestamp type keeps every cell."""
    if not _casts(filled, kind):
        return False
    if kind == pa.bool_():
        return not matches(filled, "[01]").any()
    if not pa.types.is_timestamp(kind):
        return True
    if kind.unit == "ns" and not matches(filled, _YEAR_WITH_NANOSECONDS).all():
        return False
    if kind.tz is None:
        return True
    # A column has one time zone, so a cell with another offset would lose its local time.
    offset = _UTC
    if kind.tz != "UTC":
        hours, minutes = kind.tz.split(":")
        offset = f"{re.escape(hours)}(?::?{minutes})" + ("?" if minutes == "00" else "")
    return bool(matches(filled, f".*(?:{offset})").all())


def _casts(text: pa.Array, kind: pa.DataType) -> bool:
    try:
        text.slice(0, _PROBE_CELLS).cast(kind)  # a cast that fails pays for every bad cell
        text.cast(kind)
    except pa.ArrowInvalid:
        return False
    return True


@dataclass(frozen=True)
class DecimalSize:
    """The most digits that some numbers have before and after the decimal mark."""

    whole_digits: int = 1
    decimals: int = 0

    @classmethod
    def of(cls, column: Column, text: pa.Array) -> "DecimalSize":
        plain = _without_exponents(bare_numbers(text, column.decimal_mark).drop_null())
        digits = pc.ascii_ltrim(plain, "+-")
        lengths = pc.binary_length(digits).to_numpy()
        points = pc.find_substring(digits, ".").to_numpy()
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


def _without_exponents(bare: pa.Array) -> pa.Array:
    """Return `bare` numbers with 1e-3 written out as 0.001."""
    has_exponent = as_mask(pc.match_substring(bare, "e", ignore_case=True))
    if not has_exponent.any():
        return bare
    # Cutting a longer number short leaves it too long for a decimal, and bounds the memory.
    longest = 2 * ANY_DECIMAL.precision
    written_out = [
        f"{grammar.parse_number(cell, '.'):f}"[:longest]
        for cell in bare.filter(has_exponent).to_pylist()
    ]
    return pc.replace_with_mask(bare, pa.array(has_exponent), pa.array(written_out))


def stored_as(column: Column, text: pa.Array, kind: pa.DataType) -> pa.Array:
    """Return `text` in the type that was chosen for its column."""
    if kind == text.type:
        return text
    if pa.types.is_decimal(kind):
        return _without_exponents(bare_numbers(text, column.decimal_mark)).cast(kind)
    if kind not in _NUMBERS:
        return pc.if_else(pc.equal(text, ""), None, text).cast(kind)

    numbers = _notation(column).read(text)
    values = numbers.values
    missing = np.isnan(values)
    if kind == pa.float64():
        if not missing.any():
            return pa.array(values)
        infinities = _infinities(text, values)
        values = values.copy()
        values[missing] = np.where(infinities == 0, np.nan, infinities)
        return pa.array(values, mask=np.isnan(values))
    if (np.abs(values) >= EXACT_INTEGERS).any():
        return _without_plus(_bare(column, text, numbers)).cast(kind)
    return pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing).cast(kind)
