"""Interpolate a number column, keeping its precision, its type and its special values."""

from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_text
from cksmote_cli.columns.roles import Column
from cksmote_cli.columns.spelling import Spelling, as_decimal

# A value is a state, not a measurement, when half the cells hold it, or when a twentieth do and
# it stands far above the next most common value.
_STATE_MAJORITY, _STATE_SHARE, _STATE_LEAD, _STATE_CELLS, _MOST_STATES = 0.5, 0.05, 4, 5, 3
_MOST_DECIMALS = 18
# A value with more significant digits than this was computed, not typed or measured.
_TYPED_DIGITS, _COMPUTED_SHARE = 11, 0.1
_EXACT_UNITS = 1e15  # below this, a double counts in whole units exactly
_EXACT = Context(prec=200)


@dataclass(frozen=True)
class Steps:
    """Each new row lies `fraction` of the way from its `parent` row to `other`.

    `other` is a row or, counting on from the last row, a cluster's centre. A centre is off the
    column's grid, so rounding to nearest would favour common values; `dither` rounds at random.
    """

    parent: np.ndarray
    other: np.ndarray
    fraction: np.ndarray
    dither: np.ndarray | None


class Measure(Protocol):
    @property
    def keys(self) -> np.ndarray:
        """An int64 for each real row, equal where the values are."""

    def between(self, steps: Steps) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """New cells, their keys, and where the parent's cell stands instead."""


def find_states(values: np.ndarray) -> np.ndarray:
    """The values that dominate a column, such as 0 for no capital gain or -1 for never."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    common = np.flatnonzero(counts >= max(_STATE_CELLS, _STATE_SHARE * counts.sum()))
    if not len(common):
        return distinct[:0]
    order = np.argsort(-counts, kind="stable")
    top = counts[order[: _MOST_STATES + 1]]
    stands_out = (top[:-1] >= _STATE_LEAD * top[1:]) | (top[:-1] >= _STATE_MAJORITY * counts.sum())
    n_states = np.flatnonzero(stands_out[: len(common)]).max(initial=-1) + 1
    return np.asarray(distinct[order[:n_states]])


def find_decimals(values: np.ndarray, stored: np.dtype) -> int | None:
    """The column's precision: the fewest decimals that give back its values, or None for all.

    A few computed cells, such as 11.4333333333333 among tenths, do not set it.
    """
    decimals = _decimals_of_all(values, stored)
    if stored == np.float64 and (decimals is None or decimals > _TYPED_DIGITS - 3):
        with np.errstate(all="ignore"):
            digits = values * 10 ** (_TYPED_DIGITS - np.ceil(np.log10(np.abs(values))))
            computed = np.abs(digits - np.rint(digits)) > 1e-3
        if 0 < computed.mean() < _COMPUTED_SHARE and np.abs(values).max() < 10**_TYPED_DIGITS:
            return _decimals_of_all(values[~computed], stored)
    return decimals


def _decimals_of_all(values: np.ndarray, stored: np.dtype) -> int | None:
    is_double = stored == np.float64
    most_units = _EXACT_UNITS if is_double else 2.0 ** (np.finfo(stored).nmant + 1)
    noise = 4 * np.finfo(stored).eps if is_double else 0  # as in 0.30000000000000004
    largest = float(np.abs(values).max(initial=0))
    decimals = 0
    for left in (values[:64], values):  # a few values settle most of the search
        while True:
            if decimals > _MOST_DECIMALS or largest * 10.0**decimals >= most_units:
                return None
            left = left[
                np.abs(np.round(left, decimals).astype(stored) - left) > noise * np.abs(left)
            ]
            if not len(left):
                break
            decimals += 1
    return decimals


def measure(
    column: Column, cells: pa.Array, sample: np.ndarray, cluster: np.ndarray | None
) -> Measure:
    """For the `cells` of the rows being grown. With their `cluster`s, rows may step to centres."""
    assert column.notation is not None
    kind, values, mark = cells.type, column.notation.read(cells).values, column.notation.decimal
    both = np.concatenate([values, sample])
    states = np.concatenate([find_states(values), find_states(sample)])
    usable = np.isfinite(values) & ~np.isin(values, states)
    stored = np.dtype(f"f{kind.byte_width}" if pa.types.is_floating(kind) else "f8")
    decimals = find_decimals(both[np.isfinite(both) & ~np.isin(both, states)], stored)
    spelling = Spelling.learn(cells, values, mark) if is_text(kind) else Spelling()
    if decimals is None and (exact := _exact_units(cells, usable)) is not None:
        return _LongMeasure.of(exact, usable, cluster, kind, spelling)

    ends = np.where(usable, values, np.nan)
    if decimals is not None:
        ends = np.rint(ends * 10.0**decimals)
    # States and missing cells have no place on the grid, so their keys are their own bits.
    keys = np.where(usable, _keys(np.nan_to_num(ends), decimals), _keys(values, None))
    if cluster is not None:
        n_usable = np.bincount(cluster, usable)
        centres = np.bincount(cluster, np.nan_to_num(ends) / n_usable.clip(min=1)[cluster])
        ends = np.append(ends, np.where(n_usable > 0, _snapped(centres, decimals), np.nan))
    return _Measure(ends, keys, decimals, kind, spelling)


def _snapped(centres: np.ndarray, decimals: int | None) -> np.ndarray:
    """Without the summing error, which could carry a centre past the rows around it."""
    return centres if decimals is None else np.round(centres, 6)


def _keys(units: np.ndarray, decimals: int | None) -> np.ndarray:
    if decimals is not None:
        return units.astype(np.int64)
    bits = units.view(np.int64)
    return np.asarray(bits ^ (bits >> 32))


@dataclass(frozen=True)
class _Measure:
    """`ends` counts in the column's last decimal, and is NaN for states and missing cells."""

    ends: np.ndarray
    keys: np.ndarray
    decimals: int | None
    kind: pa.DataType
    spelling: Spelling

    def between(self, steps: Steps) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        start, new = self.ends.take(steps.parent), self.ends.take(steps.other)
        new -= start
        new *= steps.fraction
        new += start
        if self.decimals is not None:
            new += 0.5 if steps.dither is None else steps.dither
            np.floor(new, out=new)
        stands = ~np.isfinite(new)
        new[stands] = 0
        keys = _keys(new, self.decimals)
        return self._cells(new, keys), keys, stands

    def _cells(self, new: np.ndarray, units: np.ndarray) -> pa.Array:
        if is_text(self.kind):
            if self.decimals is None:
                return self.spelling.dressed(pa.array(new).cast(pa.string())).cast(self.kind)
            return self.spelling.of_units(units, self.decimals).cast(self.kind)
        if pa.types.is_floating(self.kind):
            return pa.array(
                (new / 10.0 ** (self.decimals or 0)).astype(f"f{self.kind.byte_width}", copy=False)
            )
        assert self.decimals is not None
        return (
            as_decimal(units, self.decimals) if pa.types.is_decimal(self.kind) else pa.array(units)
        ).cast(self.kind)


def _exact_units(cells: pa.Array, usable: np.ndarray) -> list[int] | None:
    """Whole numbers and decimals as Python integers; None for what is floating-point by nature."""
    if pa.types.is_floating(cells.type):
        return None
    if is_text(cells.type):
        cells = pc.utf8_trim_whitespace(cells.cast(pa.string()))
        if not pc.all(pc.match_substring_regex(cells.filter(usable), r"^[-+]?\d{1,70}$")).as_py():
            return None
    scale = getattr(cells.type, "scale", 0)
    values = zip(cells.to_pylist(), usable, strict=True)
    return [int(Decimal(value).scaleb(scale, _EXACT)) if ok else 0 for value, ok in values]


@dataclass(frozen=True)
class _LongMeasure:
    """Integers and decimals with more digits than a double holds."""

    ends: np.ndarray
    usable: np.ndarray
    keys: np.ndarray
    kind: pa.DataType
    spelling: Spelling

    @classmethod
    def of(
        cls,
        exact: list[int],
        usable: np.ndarray,
        cluster: np.ndarray | None,
        kind: pa.DataType,
        spelling: Spelling,
    ) -> "_LongMeasure":
        ends = np.array(exact, object)
        keys = np.array(list(map(hash, exact)), np.int64)
        if cluster is not None:
            n_usable = np.bincount(cluster, usable).astype(np.int64)
            totals = np.zeros(len(n_usable), object)
            np.add.at(totals, cluster, ends)
            counts = np.maximum(n_usable, 1).astype(object)
            ends = np.append(ends, (totals + counts // 2) // counts)
            usable = np.append(usable, n_usable > 0)
        return cls(ends, usable, keys, kind, spelling)

    def between(self, steps: Steps) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        start = self.ends[steps.parent]
        fraction = (steps.fraction * 2**53).astype(np.int64).astype(object)
        new = start + (((self.ends[steps.other] - start) * fraction + 2**52) >> 53)
        if is_text(self.kind):
            cells = self.spelling.dressed(pa.array(list(map(str, new)))).cast(self.kind)
        elif pa.types.is_decimal(self.kind):
            cells = pa.array(
                [Decimal(units).scaleb(-self.kind.scale, _EXACT) for units in new], self.kind
            )
        else:
            cells = pa.array(new.tolist(), self.kind)
        keys = np.array(list(map(hash, new)), np.int64)
        return cells, keys, ~(self.usable[steps.parent] & self.usable[steps.other])
