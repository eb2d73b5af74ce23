"""Choose how many decimals the new values of a class get."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.columns.numbers.doubles import SAFE_DIGITS

# New values are whole units of their last decimal. A 64-bit integer holds this many digits.
_MAX_DECIMALS = 18
# Stands for the decimals of a value that needs every digit of its float.
_ALL_DIGITS = 99
# A binary search over the decimals takes these steps, and may look beyond the most there can be.
_SEARCH_STEPS = (16, 8, 4, 2, 1)
_POWERS = 10.0 ** np.arange(sum(_SEARCH_STEPS) + 1)
# Precision is judged on this many values. They are the same ones whatever the run's seed.
_PROBE_VALUES = 500
_PROBE_SEED = 0
# Arithmetic leaves noise in a double's last bits, as in 0.30000000000000004.
_DOUBLE_NOISE = 4 * np.finfo(np.float64).eps
# A few values with far more decimals than the rest are wild. This share of the cells may have
# been computed, as 11.4333333333333 was, and have at least this many decimals more.
_COMPUTED_SHARE = 0.1
_COMPUTED_EXTRA_DECIMALS = 8
# This share may have been loosely typed, with at least this many more.
_TYPED_SHARE = 0.01
_TYPED_EXTRA_DECIMALS = 4
_WILD = ((_COMPUTED_EXTRA_DECIMALS, _COMPUTED_SHARE), (_TYPED_EXTRA_DECIMALS, _TYPED_SHARE))
# One value is wild whatever its share, provided that it has this many others to differ from.
_MIN_ORDINARY_VALUES = 2
# A class with fewer values may be round by chance, so the whole column is the better guide.
_MIN_OWN_VALUES = 10
# A class borrows up to this many decimals from its column: whole prices in a column of cents.
_BORROWED_DECIMALS = 3


@dataclass(frozen=True)
class Precision:
    """The `decimals` that some values need, apart from a few wild ones. None means all digits.

    With more than `max_decimals`, the values would have too many digits for their float.
    """

    decimals: int | None
    n_values: int
    max_decimals: int


def precisions(values: FloatArray, float_type: np.dtype[Any]) -> list[Precision]:
    """Return the precision of each of m columns of a float type, from their (m, n) `values`.

    NaN does not count.
    """
    sizes = np.abs(probe_values(values))
    counts = _count_by_decimals(_needed_decimals(sizes, float_type), ~np.isnan(sizes))
    n_values = counts.sum(axis=1)
    # The largest values may be wild. What counts is the room that all the others have.
    limits = _max_units(float_type) / _POWERS[_MAX_DECIMALS::-1]
    room = _MAX_DECIMALS - np.searchsorted(limits, _largest_ordinary(sizes, n_values), side="right")
    most = map(_without_wild_values, counts.tolist())
    return [
        Precision(decimals if decimals <= max_decimals else None, n_own, max_decimals)
        for decimals, n_own, max_decimals in zip(
            most, n_values.tolist(), room.tolist(), strict=True
        )
    ]


def float_type_of(data_type: pa.DataType) -> np.dtype[Any]:
    """Return a float column's own type, and float64 for any other column."""
    return np.dtype(f"f{data_type.byte_width}" if pa.types.is_floating(data_type) else "f8")


def class_decimals(own: Precision, column: Precision) -> int | None:
    """Return the decimals for a class: enough for its `own` values, and mostly its column's."""
    if own.decimals is None:
        return None
    has_enough_values = own.n_values >= _MIN_OWN_VALUES
    if column.decimals is None:
        return own.decimals if has_enough_values else None
    if has_enough_values and column.decimals > own.decimals + _BORROWED_DECIMALS:
        return own.decimals
    return max(own.decimals, min(column.decimals, own.max_decimals))


@lru_cache  # most columns ask for the same rows
def probe_rows(n_rows: int) -> IntArray:
    """Return a few row numbers. They are random, since a stride could fall in with a pattern."""
    if n_rows <= _PROBE_VALUES:
        return np.arange(n_rows)
    return np.random.default_rng(_PROBE_SEED).integers(n_rows, size=_PROBE_VALUES, dtype=np.intp)


def probe_values(values: FloatArray) -> FloatArray:
    """Return a few of each column's (m, n) values that are not NaN, padded with NaN."""
    probes = values.take(probe_rows(values.shape[1]), axis=1)
    is_missing = np.isnan(values)
    for column in np.flatnonzero(is_missing.any(axis=1)):
        filled = values[column][~is_missing[column]]
        probe = filled[probe_rows(len(filled))]
        probes[column, : len(probe)], probes[column, len(probe) :] = probe, np.nan
    return probes


def _needed_decimals(sizes: FloatArray, float_type: np.dtype[Any]) -> IntArray:
    """Return the fewest decimals that give back each of some absolute values."""
    tolerances = sizes * (_DOUBLE_NOISE if float_type == np.float64 else 0)
    decimals = np.zeros(sizes.shape, np.int8)
    with np.errstate(all="ignore"):
        for step in _SEARCH_STEPS:
            powers = _POWERS[step - 1 :].take(decimals, mode="clip")
            errors = np.rint(sizes * powers)
            errors /= powers
            errors = errors.astype(float_type, copy=False) - sizes
            are_too_few = np.abs(errors, out=errors) > tolerances
            # Beyond the digits of a float, rounding errors would mislead the search.
            are_too_few &= sizes * powers < _max_units(float_type)
            decimals += are_too_few * np.int8(step)
        has_room = np.rint(sizes * _POWERS.take(decimals, mode="clip")) < _max_units(float_type)
    return np.where(has_room & (decimals <= _MAX_DECIMALS), decimals, _ALL_DIGITS)


def _count_by_decimals(needed: IntArray, is_filled: BoolArray) -> IntArray:
    """Return, for each column, how many of its values need each number of decimals."""
    n_columns, width = len(needed), _ALL_DIGITS + 1
    bins = needed + width * np.arange(n_columns)[:, None]
    return np.bincount(bins[is_filled], minlength=n_columns * width).reshape(n_columns, width)


def _largest_ordinary(sizes: FloatArray, n_values: IntArray) -> FloatArray:
    """Return each column's largest size but for a few, or 0 if it has none."""
    ranks = [n_own - _few_of(n_own, _COMPUTED_SHARE) - 1 for n_own in n_values.tolist()]
    if not sizes.size:
        return np.zeros(len(sizes))
    ordered = np.sort(sizes, axis=1)  # NaN goes last
    return np.asarray(np.nan_to_num(ordered[np.arange(len(sizes)), ranks]))


def fits_decimals(
    values: FloatArray, decimals: int | FloatArray, float_type: np.dtype[Any]
) -> BoolArray:
    """Return which values are small enough to be counted exactly in units of the last decimal."""
    return np.asarray(np.abs(values) < _max_units(float_type) / 10.0**decimals)


def _max_units(float_type: np.dtype[Any]) -> float:
    """Return how many units of a last decimal a float of this type counts exactly."""
    if float_type == np.float64:
        return 10.0**SAFE_DIGITS
    return 2.0 ** (int(np.finfo(float_type).nmant) + 1)


def _without_wild_values(counts: list[int]) -> int:
    """Return the most decimals that values need, after dropping outliers from the top down."""
    occurring = list(compress(range(len(counts)), counts)) or [0]
    highest = occurring[-1]
    for fewer, more in zip(occurring[-2::-1], occurring[::-1], strict=False):
        for extra, share in _WILD:
            if more - fewer >= extra and sum(counts[more : highest + 1]) <= _few_of(
                sum(counts), share
            ):
                highest = fewer
    return highest


def _few_of(n_values: int, share: float) -> int:
    """Return how many of these values may be odd ones."""
    return max(int(share * n_values), 1 if n_values > _MIN_ORDINARY_VALUES else 0)
