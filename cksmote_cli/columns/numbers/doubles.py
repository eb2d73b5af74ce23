"""Tell which written numbers a float64 keeps.

A float keeps a number if printing the float gives the number back, either in its shortest form or
to as many digits as were written. So it keeps 0.1 and 0.10000000000000001, but neither
1234567890.12345678 nor 1e-400.
"""

from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.arrays import (
    find_text,
    text_buffers,
    text_list,
)
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.grammar import parse_number
from cksmote_cli.columns.values import factorize

# A float keeps every number of this many digits, unless it is nearly too small for a float.
SAFE_DIGITS = 15
_SMALLEST_SAFE = np.finfo(np.float64).smallest_normal
_SHORTEST_TOO_SMALL = len("1e-308")
# The exact decimal form of a float has at most this many digits.
_MAX_FLOAT_DIGITS = 767

# The quick test compares the last four digits of numbers that have up to nineteen. The nearest
# float is at most 1,110 units of the last digit away, so the other digits cannot differ.
_TAIL_DIGITS = 4
_MAX_UNITS = 1e19
# Splitting a larger power of ten could overflow.
_MAX_DECIMALS = 280
# Veltkamp's constant, which splits a float into two halves.
_SPLITTER = 2.0**27 + 1
# The quick test makes many temporary arrays, and at this length they stay in the CPU's cache.
_SLICE_CELLS = 8192


def kept_by_floats(bare: Array, values: NDArray[np.float64]) -> BoolArray:
    """Return which of the `bare` numbers their floats, `values`, keep. NaN counts as kept."""
    offsets, data = text_buffers(bare)
    lengths = np.diff(offsets)
    doubtful = (lengths > SAFE_DIGITS) & np.isfinite(values)
    if doubtful.any():
        points = find_text(bare, ".")
        ends = offsets[1:]
        decimals_start = offsets[:-1] + points + 1
        for first in range(0, len(bare), _SLICE_CELLS):
            rows = slice(first, first + _SLICE_CELLS)
            is_print = _ends_as_its_float(data, decimals_start[rows], ends[rows], values[rows])
            doubtful[rows] &= ~(is_print & (points[rows] >= 0))
    doubtful |= (np.abs(values) < _SMALLEST_SAFE) & (lengths >= _SHORTEST_TOO_SMALL)

    kept = ~doubtful
    if doubtful.any():
        codes, spelled = factorize(bare.filter(doubtful))
        kept[doubtful] = np.array([float_keeps(cell) for cell in text_list(spelled)])[codes]
    return np.asarray(kept)


def float_keeps(bare: str) -> bool:
    """Return whether a float keeps one number. This is the definition, and it is slow."""
    value = float(bare)
    if repr(value) == bare:
        return True
    number = parse_number(bare, ".")
    if number is None:
        return False
    if number == Decimal(repr(value)):
        return True
    n_digits = len(bytes(number.as_tuple().digits).rstrip(b"\0"))
    return n_digits <= _MAX_FLOAT_DIGITS and number == Decimal(f"{value:.{n_digits - 1}e}")


def _ends_as_its_float(
    data: NDArray[np.uint8],
    decimals_start: IntArray,
    ends: NDArray[np.int32],
    values: NDArray[np.float64],
) -> BoolArray:
    """Return True where a cell is surely a print of its float, and False where that is unknown.

    Printing every float would take longer than the rest of a conversion to Parquet. Instead each
    is multiplied by ten to the power of its cell's decimals, and the last digits are compared.
    """
    tail = _bytes_before(data, ends)
    exponent: NDArray[np.int32] | int = 0
    has_exponent = (tail[:, 0] == ord("e")) | (tail[:, 0] == ord("E"))  # as in e-05
    if has_exponent.any():
        has_exponent &= tail[:, 1] < ord("0")
        size = 10 * (tail[:, 2].astype(np.int32) - ord("0")) + tail[:, 3] - ord("0")
        exponent = np.where(has_exponent, np.where(tail[:, 1] == ord("-"), -size, size), 0)
        ends = np.where(has_exponent, ends - _TAIL_DIGITS, ends)
        tail = _bytes_before(data, ends)

    digits = tail - np.uint8(ord("0"))  # any other character wraps around to more than 9
    all_digits = (digits > 9).view(np.uint32).ravel() == 0
    written = digits[:, 0].astype(np.int32)
    for place in range(1, _TAIL_DIGITS):
        written = 10 * written + digits[:, place]

    decimals = ends - decimals_start - exponent
    with np.errstate(all="ignore"):
        product, error = _times_power_of_ten(np.abs(values), decimals)
        whole = product.astype(np.uint64)
        last_digits = whole - whole // 10**_TAIL_DIGITS * 10**_TAIL_DIGITS
        difference = (
            (last_digits.astype(np.int32) - written) + (product - np.floor(product)) + error
        )
        agrees = np.abs(difference) < 0.5
    in_reach = (product < _MAX_UNITS) & (decimals >= 0) & (decimals <= _MAX_DECIMALS)
    return np.asarray(agrees & all_digits & in_reach)


def _bytes_before(data: NDArray[np.uint8], ends: NDArray[np.int32]) -> NDArray[np.uint8]:
    """Return the four bytes before each of `ends`, with shape (n, 4)."""
    words = np.ndarray((len(data) - 3,), np.uint32, data, strides=(1,))
    return np.asarray(words[np.maximum(ends - 4, 0, dtype=np.intp)].view(np.uint8).reshape(-1, 4))


def _times_power_of_ten(
    values: NDArray[np.float64], exponents: IntArray
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return `values * 10**exponents` and its rounding error, by Dekker's exact product."""
    power, power_error = (table.take(exponents, mode="clip") for table in _powers_of_ten())
    product = values * power
    value_high, value_low = _halves(values)
    power_high, power_low = _halves(power)
    error = value_high * power_high - product
    error += value_high * power_low
    error += value_low * power_high
    error += value_low * power_low
    return product, error + values * power_error


def _halves(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Split floats into two parts of 26 bits, whose products are exact."""
    scaled = values * _SPLITTER
    high = scaled - (scaled - values)
    return high, values - high


@cache
def _powers_of_ten() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the floats nearest to 1, 10, 100 and so on, and what each of them lacks."""
    powers = [10**exponent for exponent in range(_MAX_DECIMALS + 1)]
    errors = [float(power - Fraction(float(power))) for power in powers]
    return np.array(powers, np.float64), np.array(errors)
