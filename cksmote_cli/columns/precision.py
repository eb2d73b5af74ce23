"""Choose how many decimals the new values of a class get."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.columns.doubles import SAFE_DIGITS

_MOST_DECIMALS = 18
_POWERS = 10.0 ** np.arange(_MOST_DECIMALS + 1)[:, None]
# Stands for the decimals of a value that needs every digit of its float.
_ALL_DIGITS = 99
_PROBE_VALUES = 500
# Values are wild if they need this many more decimals than the rest, and are at most this share:
# a tenth of the cells may be computed, as 11.4333333333333 is, and a hundredth loosely typed.
_COMPUTED_SHARE, _TYPED_SHARE = 0.1, 0.01
_WILD = ((8, _COMPUTED_SHARE), (4, _TYPED_SHARE))
# One value is wild whatever its share, provided that it has this many others to differ from.
_FEWEST_TAME = 2
# A class with fewer values may be round by chance, so the whole column is the better guide.
_TELLING_VALUES = 10
# A class borrows up to this many decimals from its column: whole prices in a column of cents.
_BORROWED_DECIMALS = 3


@dataclass(frozen=True)
class Precision:
    """The `decimals` that some values need, apart from a few wild ones. None means all digits.

    With more than `most_decimals`, the values would have too many digits for their float.
    """

    decimals: int | None
    n_values: int
    most_decimals: int

    @classmethod
    def of(cls, values: NDArray[np.float64], stored: np.dtype[Any]) -> "Precision":
        """Find the precision of finite `values`, whose column has the float type `stored`."""
        values = values[probe_rows(len(values))]
        decimals = _without_wild_values(needed_decimals(values, stored))
        if not len(values):
            return cls(0, 0, _MOST_DECIMALS)
        n_too_large = (np.abs(values) >= _most_units(stored) / _POWERS).sum(axis=1)
        has_room = [_are_few(count, len(values), _COMPUTED_SHARE) for count in n_too_large.tolist()]
        most_decimals = sum(has_room) - 1
        return cls(decimals if decimals <= most_decimals else None, len(values), most_decimals)


def class_decimals(own: Precision, column: Precision) -> int | None:
    """Return the decimals for a class: enough for its `own` values, and mostly its column's."""
    if own.decimals is None:
        return None
    is_telling = own.n_values >= _TELLING_VALUES
    if column.decimals is None:
        return own.decimals if is_telling else None
    if is_telling and column.decimals > own.decimals + _BORROWED_DECIMALS:
        return own.decimals
    return max(own.decimals, min(column.decimals, own.most_decimals))


def probe_rows(n_rows: int) -> NDArray[np.intp]:
    """Return a few row numbers. They are random, since a stride could fall in with a pattern."""
    if n_rows <= _PROBE_VALUES:
        return np.arange(n_rows)
    return np.random.default_rng(0).integers(n_rows, size=_PROBE_VALUES, dtype=np.intp)


def needed_decimals(values: NDArray[np.float64], stored: np.dtype[Any]) -> NDArray[np.intp]:
    """Return the fewest decimals that give back each value."""
    # Arithmetic leaves noise in a double's last bits, as in 0.30000000000000004.
    noise = 4 * np.finfo(stored).eps if stored == np.float64 else 0
    with np.errstate(all="ignore"):
        units = np.rint(values * _POWERS)
        is_close = np.abs((units / _POWERS).astype(stored) - values) <= noise * np.abs(values)
    gives_back = is_close & (np.abs(units) < _most_units(stored))
    return np.where(gives_back.any(axis=0), gives_back.argmax(axis=0), _ALL_DIGITS)


def fits_decimals(
    values: NDArray[np.float64], decimals: int, stored: np.dtype[Any]
) -> NDArray[np.bool_]:
    """Return which values are small enough to be counted exactly in units of the last decimal."""
    return np.asarray(np.abs(values) < _most_units(stored) / 10.0**decimals)


def _most_units(stored: np.dtype[Any]) -> float:
    if stored == np.float64:
        return 10.0**SAFE_DIGITS
    return 2.0 ** (int(np.finfo(stored).nmant) + 1)


def _without_wild_values(needed: NDArray[np.intp]) -> int:
    """Return the most decimals that are `needed`, after dropping outliers from the top down."""
    counts = np.bincount(needed, minlength=1)
    occurring = np.flatnonzero(counts).tolist() or [0]
    most: int = occurring[-1]
    for fewer, more in zip(occurring[-2::-1], occurring[::-1], strict=False):
        n_above = int(counts[more : most + 1].sum())
        if any(
            more - fewer >= gap and _are_few(n_above, len(needed), share) for gap, share in _WILD
        ):
            most = fewer
    return most


def _are_few(n_odd: int, n_values: int, share: float) -> bool:
    return n_odd <= share * n_values or (n_odd == 1 and n_values > _FEWEST_TAME)
