"""Write whole units of a last decimal as text, such as 1250 thousandths as `1.25`.

This is most of the work of writing new rows as CSV. Arrow's cast from a decimal takes over twice as
long, keeps trailing zeros, and gives small numbers an exponent.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.arrays import null_where, pooled_array
from cksmote_cli.arrow_types import Array

# Digits are looked up four at a time, as that many fill a 32-bit word.
_GROUP_DIGITS = 4
_GROUP_SIZE = 10**_GROUP_DIGITS
_DIGITS = np.indices([10] * _GROUP_DIGITS, np.uint8).reshape(_GROUP_DIGITS, -1)
_GROUP_TEXT = np.ascontiguousarray(_DIGITS.T + ord("0")).view(np.uint32).ravel()
_GROUP_TRAILING_ZEROS = np.cumprod(_DIGITS[::-1] == 0, axis=0).sum(axis=0, dtype=np.uint8)
# A double with this many decimals and of this size has at most 15 digits, which are its shortest
# form. Arrow, too, writes such a one without an exponent.
_SHORT_DECIMALS = 6
_MAX_SHORT_SIZE = 1e9
_PROBE_VALUES = 20


def decimal_text(units: NDArray[np.int64], decimals: int, min_decimals: int) -> Array:
    """Return `units` of 10^-decimals, with trailing zeros dropped down to `min_decimals`.

    Each number is first written with leading zeros into a field of fixed width, and then cut out.
    """
    digits = np.abs(units)
    whole = digits // 10**decimals
    max_whole_digits = len(str(whole.max(initial=0)))
    fraction_width = decimals + 1 if decimals else 0
    if decimals:  # moving the whole part one place up leaves a 0 where the point goes
        digits += whole * (9 * 10**decimals)
    n_groups = (max_whole_digits + fraction_width) // _GROUP_DIGITS + 1  # with room for a sign
    fields, n_zeros = _zero_padded(digits, n_groups, max_zeros=decimals - min_decimals)
    width = fields.shape[1]
    if decimals:
        fields[:, -fraction_width] = ord(".")
        if not min_decimals:
            n_zeros += n_zeros == decimals  # the point goes with the last decimal

    field_stops = np.arange(width, width * len(units) + 1, width, dtype=np.int32)
    n_characters = np.full(len(units), fraction_width + 1, np.uint8)
    for place in range(1, max_whole_digits):
        n_characters += whole >= 10**place
    starts = np.subtract(field_stops, n_characters, dtype=np.int32)
    if (is_negative := units < 0).any():
        fields.ravel()[(starts - 1).astype(np.intp)] = ord("-")  # cut off again where not needed
        starts -= is_negative
    return _cut_out(fields, starts, np.subtract(field_stops, n_zeros, dtype=np.int32))


def short_float_text(floats: Array) -> Array | None:
    """Return doubles in their shortest form, such as `2.0` and `0.25`, if all have few digits."""
    values = floats.fill_null(0).to_numpy() if floats.null_count else floats.to_numpy()
    if _short_units(values[:_PROBE_VALUES]) is None or (units := _short_units(values)) is None:
        return None
    text = decimal_text(units, _SHORT_DECIMALS, min_decimals=1)
    return null_where(text, floats.is_null()) if floats.null_count else text


def _short_units(values: NDArray[np.float64]) -> NDArray[np.int64] | None:
    if not (np.abs(values) < _MAX_SHORT_SIZE).all():
        return None
    units = np.rint(values * 10**_SHORT_DECIMALS).astype(np.int64)
    # Comparing bits tells -0.0 from 0.0.
    gives_back = (units / 10**_SHORT_DECIMALS).view(np.int64) == values.view(np.int64)
    return units if gives_back.all() else None


def _zero_padded(
    numbers: NDArray[np.int64], n_groups: int, *, max_zeros: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return the (n, width) digits of `numbers`, and how many zeros end each, up to `max_zeros`."""
    groups = pooled_array((len(numbers), n_groups), _GROUP_TEXT.dtype)
    n_zeros = np.zeros(len(numbers), np.uint8)
    for from_right in range(n_groups):
        group = numbers
        if from_right < n_groups - 1:
            numbers = numbers // _GROUP_SIZE
            group = group - numbers * _GROUP_SIZE  # quicker than a remainder
        groups[:, -1 - from_right] = _GROUP_TEXT.take(group, mode="clip")
        if (n_digits_done := from_right * _GROUP_DIGITS) < max_zeros:
            n_zeros += (n_zeros == n_digits_done) * _GROUP_TRAILING_ZEROS.take(group, mode="clip")
    return groups.view(np.uint8), np.minimum(n_zeros, max_zeros)


def _cut_out(data: NDArray[np.uint8], starts: NDArray[np.int32], stops: NDArray[np.int32]) -> Array:
    """Return the text between each start and its stop. The ranges are in order and apart."""
    offsets = np.zeros(2 * len(starts) + 1, np.int32)
    offsets[1::2], offsets[2::2] = starts, stops
    buffers = [None, pa.py_buffer(offsets.data), pa.py_buffer(data.data)]
    gaps_and_cells = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)
    return gaps_and_cells.take(np.arange(1, len(offsets), 2, dtype=np.int32))
