"""Choose how many decimals the new values of a class get."""

from dataclasses import dataclass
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
        decimals = _without_wild_values(needed_decimals(values, float_type))
        if not len(values):
            return cls(0, 0, _MAX_DECIMALS)
        n_too_large = (np.abs(values) >= _max_units(float_type) / _POWERS).sum(axis=1)
        has_room = [_are_few(count, len(values), _COMPUTED_SHARE) for count in n_too_large.tolist()]
        max_decimals = sum(has_room) - 1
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
        is_close = np.abs((units / _POWERS).astype(float_type) - values) <= noise * np.abs(values)
    gives_back = is_close & (np.abs(units) < _max_units(float_type))
    return np.where(gives_back.any(axis=0), gives_back.argmax(axis=0), _ALL_DIGITS)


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
        n_above = int(counts[more : highest + 1].sum())
        if any(
            more - fewer >= extra and _are_few(n_above, len(needed), share)
            for extra, share in _WILD
        ):
            highest = fewer
    return highest


def _are_few(n_odd: int, n_values: int, share: float) -> bool:
    return n_odd <= share * n_values or (n_odd == 1 and n_values > _MIN_ORDINARY_VALUES)
