"""Interpolate integers and decimals that have more digits than a float holds."""

from dataclasses import dataclass
from decimal import Context, Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import is_text
from cksmote_cli.columns.doubles import SAFE_DIGITS, kept_by_floats
from cksmote_cli.columns.grammar import parse_number
from cksmote_cli.columns.numbers import bare_numbers, matches
from cksmote_cli.columns.spelling import Spelling
from cksmote_cli.columns.steps import Steps

# Arrow's widest decimal has this many digits. A longer cell is only ever copied.
_MOST_DIGITS = 76
_EXACT = Context(prec=4 * _MOST_DIGITS)
# If floats lose no more than this share of a class's cells, those cells are wild ones.
_WILD_SHARE = 0.1
_FRACTION_BITS = 53


def needs_exact_arithmetic(cells: pa.Array, mark: str, *, needs_all_digits: bool) -> bool:
    """Return whether floats cannot interpolate a class, of which `cells` are a few numbers.

    `needs_all_digits` says that no number of decimals suits the class as floats.
    """
    if pa.types.is_floating(cells.type):
        return False
    if needs_all_digits and not is_text(cells.type):
        return True
    text = cells.cast(pa.string())
    if (pc.max(pc.binary_length(text)).as_py() or 0) <= SAFE_DIGITS:
        return False
    bare = bare_numbers(text, mark if is_text(cells.type) else ".").drop_null()
    if needs_all_digits and matches(bare, "[-+]?[0-9]+").all():
        return True
    n_lost = int((~kept_by_floats(bare, bare.cast(pa.float64()).to_numpy())).sum())
    return n_lost > max(_WILD_SHARE * len(bare), 1) or 2 * n_lost >= len(bare) > 0


@dataclass(frozen=True)
class LongMeasure:
    """`ends` are Python integers in units of the last of `decimals`: rows, then cluster centres."""

    ends: NDArray[np.object_]
    usable: NDArray[np.bool_]
    keys: NDArray[np.int64]
    decimals: int
    kind: pa.DataType
    spelling: Spelling

    @classmethod
    def of(
        cls,
        cells: pa.Array,
        usable: NDArray[np.bool_],
        cluster: NDArray[np.intp] | None,
        spelling: Spelling,
    ) -> "LongMeasure":
        numbers = _exact_numbers(cells, spelling.mark)
        usable = usable & np.array([number is not None for number in numbers])
        numbers = [number if ok else None for number, ok in zip(numbers, usable, strict=True)]
        decimals = max((_decimals(number) for number in numbers if number), default=0)
        units = [int(number.scaleb(decimals, _EXACT)) if number else 0 for number in numbers]
        ends = np.array(units, object)
        if cluster is not None:
            n_usable = np.bincount(cluster, usable).astype(np.int64)
            totals = np.zeros(len(n_usable), object)
            np.add.at(totals, cluster, ends)
            counts = np.maximum(n_usable, 1).astype(object)
            ends = np.append(ends, (totals + counts // 2) // counts)
            usable = np.append(usable, n_usable > 0)
        keys = np.array(list(map(hash, units)), np.int64)
        return cls(ends, usable, keys, decimals, cells.type, spelling)

    def between(self, steps: Steps) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.bool_]]:
        start = self.ends[steps.parent]
        fraction = (steps.fraction * 2**_FRACTION_BITS).astype(np.int64).astype(object)
        half = 2 ** (_FRACTION_BITS - 1)
        new = start + (((self.ends[steps.other] - start) * fraction + half) >> _FRACTION_BITS)
        keys = np.array(list(map(hash, new)), np.int64)
        return self._cells(new), keys, ~(self.usable[steps.parent] & self.usable[steps.other])

    def _cells(self, units: NDArray[np.object_]) -> pa.Array:
        if pa.types.is_integer(self.kind):
            return pa.array(units.tolist(), self.kind)
        numbers = [Decimal(count).scaleb(-self.decimals, _EXACT) for count in units]
        if pa.types.is_decimal(self.kind):
            return pa.array(numbers, self.kind)
        decimals = max(self.decimals, self.spelling.fixed or 0)
        text = pa.array([f"{number:.{decimals}f}" for number in numbers], pa.string())
        return self.spelling.dressed(text).cast(self.kind)


def _exact_numbers(cells: pa.Array, mark: str) -> list[Decimal | None]:
    """Return each cell's exact value, or None if it has none or too many digits."""
    if not is_text(cells.type):
        return [None if value is None else Decimal(value) for value in cells.to_pylist()]
    numbers = [parse_number(cell or "", mark) for cell in cells.to_pylist()]
    return [number if number is None or _is_short(number) else None for number in numbers]


def _is_short(number: Decimal) -> bool:
    return len(number.as_tuple().digits) <= _MOST_DIGITS and abs(number.adjusted()) < _MOST_DIGITS


def _decimals(number: Decimal) -> int:
    """Return the decimals that `number` has without its trailing zeros."""
    return max(-int(number.normalize(_EXACT).as_tuple().exponent), 0)
