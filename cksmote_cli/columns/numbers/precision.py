"""Choose how many decimals the new values of a class get."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.columns.numbers.doubles import SAFE_DIGITS

# Arrow's 64-bit decimal, through which new values are spelled, has this many digits.
_MAX_DECIMALS = 18
_POWERS = 10.0 ** np.arange(_MAX_DECIMALS + 1)[:, None]
# Stands for the decimals of a value that needs every digit of its float.
_ALL_DIGITS = 99
_DIGITS_SAVED = _ALL_DIGITS - np.arange(_MAX_DECIMALS + 1, dtype=np.uint8)[:, None]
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

    @classmethod
    def of(cls, values: FloatArray, float_type: np.dtype[Any]) -> "Precision":
        """Find the precision of finite `values`, whose column has the float type `float_type`."""
        values = values[probe_rows(len(values))]
        if not len(values):
            return cls(0, 0, _MAX_DECIMALS)
        decimals = _without_wild_values(needed_decimals(values, float_type))
        rank = len(values) - 1 - _few_of(len(values), _COMPUTED_SHARE)
        largest_ordinary = np.partition(np.abs(values), rank)[rank]
        has_room = largest_ordinary < _max_units(float_type) / _POWERS
        max_decimals = int(np.count_nonzero(has_room)) - 1
        return cls(decimals if decimals <= max_decimals else None, len(values), max_decimals)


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


def needed_decimals(values: FloatArray, float_type: np.dtype[Any]) -> IntArray:
    """Return the fewest decimals that give back each value."""
    noise = _DOUBLE_NOISE if float_type == np.float64 else 0
    with np.errstate(all="ignore"):
        units = np.rint(values * _POWERS)
        errors = (units / _POWERS).astype(float_type, copy=False) - values
        gives_back = np.abs(errors, out=errors) <= noise * np.abs(values)
    gives_back &= np.abs(units, out=units) < _max_units(float_type)
    # A maximum over the first axis takes a tenth of the time of `argmax`.
    return np.asarray(_ALL_DIGITS - (gives_back * _DIGITS_SAVED).max(axis=0))


def fits_decimals(values: FloatArray, decimals: int, float_type: np.dtype[Any]) -> BoolArray:
    """Return which values are small enough to be counted exactly in units of the last decimal."""
    return np.asarray(np.abs(values) < _max_units(float_type) / 10.0**decimals)


def _max_units(float_type: np.dtype[Any]) -> float:
    """Return how many units of a last decimal a float of this type counts exactly."""
    if float_type == np.float64:
        return 10.0**SAFE_DIGITS
    return 2.0 ** (int(np.finfo(float_type).nmant) + 1)


def _without_wild_values(needed: IntArray) -> int:
    """Return the most decimals that are `needed`, after dropping outliers from the top down."""
    counts = np.bincount(needed, minlength=1)
    occurring = np.flatnonzero(counts).tolist() or [0]
    highest: int = occurring[-1]
    for fewer, more in zip(occurring[-2::-1], occurring[::-1], strict=False):
        for extra, share in _WILD:
            if more - fewer >= extra and counts[more : highest + 1].sum() <= _few_of(
                len(needed), share
            ):
                highest = fewer
    return highest


def _few_of(n_values: int, share: float) -> int:
    """Return how many of these values may be odd ones."""
    return max(int(share * n_values), 1 if n_values > _MIN_ORDINARY_VALUES else 0)
