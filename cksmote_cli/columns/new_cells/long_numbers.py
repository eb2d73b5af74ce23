"""Interpolate integers and decimals that have more digits than a float holds."""

from dataclasses import dataclass
from decimal import Context, Decimal
from typing import cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.arrays import byte_lengths, is_text, text_buffers, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.new_cells.protocol import Keys, Steps, Values
from cksmote_cli.columns.numbers.doubles import SAFE_DIGITS, kept_by_floats
from cksmote_cli.columns.numbers.grammar import parse_number, with_leading_minus
from cksmote_cli.columns.numbers.notation import Notation, matches
from cksmote_cli.columns.numbers.spelling import Spelling

# Arrow's widest decimal has this many digits. A longer cell is only ever copied.
_MAX_DIGITS = 76
_EXACT = Context(prec=4 * _MAX_DIGITS)
# If floats lose no more than this share of a class's cells, those cells are wild ones.
_WILD_SHARE = 0.1
# A step's fraction is taken as a whole number of 2^-53, which is all that a float holds of it.
_FRACTION_BITS = 53


def may_have_long_numbers(cells: Array, values: FloatArray) -> bool:
    """Return False if a glance at the whole column shows that floats will do for every class."""
    if cells.type == pa.string():
        return bool(np.diff(text_buffers(cells)[0]).max(initial=0) > SAFE_DIGITS)
    if pa.types.is_integer(cells.type):
        return bool((np.abs(values) >= 10**SAFE_DIGITS).any())
    return not pa.types.is_floating(cells.type)


def needs_exact_arithmetic(
    cells: Array, rows: IntArray, notation: Notation, *, needs_all_digits: bool
) -> bool:
    """Return whether floats cannot interpolate a class, which has numbers in these few `rows`.

    `needs_all_digits` says that no number of decimals suits the class as floats.
    """
    if needs_all_digits and not is_text(cells.type):
        return True
    text = cells.take(rows).cast(pa.string())
    if byte_lengths(text.drop_null()).max(initial=0) <= SAFE_DIGITS:
        return False
    bare = (notation if is_text(cells.type) else Notation()).bare_numbers(text).drop_null()
    if needs_all_digits and matches(bare, "[-+]?[0-9]+").all():
        return True
    n_lost = int((~kept_by_floats(bare, bare.cast(pa.float64()).to_numpy())).sum())
    loses_half = n_lost > 0 and 2 * n_lost >= len(bare)
    return loses_half or n_lost > max(_WILD_SHARE * len(bare), 1)


@dataclass(frozen=True)
class ExactInterpolator:
    """Interpolates one column in Python integers, which count units of the last of `decimals`.

    `ends` has the real rows and then the cluster centres. A step from or to an end that is not
    usable, such as a missing cell, copies the parent.
    """

    columns: list[int]
    ends: NDArray[np.object_]
    is_usable: BoolArray
    keys: Keys
    decimals: int
    data_type: pa.DataType
    spelling: Spelling

    @classmethod
    def of(
        cls,
        column: int,
        cells: Array,
        is_usable: BoolArray,
        centres: Centres | None,
        spelling: Spelling,
    ) -> "ExactInterpolator":
        numbers = _exact_numbers(cells, spelling.decimal_mark)
        is_usable = is_usable & np.array([number is not None for number in numbers])
        numbers = [number if ok else None for number, ok in zip(numbers, is_usable, strict=True)]
        decimals = max((_decimals(number) for number in numbers if number), default=0)
        units = [int(number.scaleb(decimals, _EXACT)) if number else 0 for number in numbers]
        ends = np.array(units, object)
        if centres is not None:
            middles, has_centre = centres.of_integers(ends, is_usable)
            ends, is_usable = np.append(ends, middles), np.append(is_usable, has_centre)
        keys = np.array(list(map(hash, units)), np.int64)
        return cls([column], ends, is_usable, keys, decimals, cells.type, spelling)

    def real_keys(self, members: int | slice, rows: IntArray) -> Keys:
        return np.asarray(self.keys[None, rows][members])

    def interpolate(self, steps: Steps, rounding_offsets: FloatArray) -> Values:
        """Return the floats that are nearest to the new values, which are rounded to nearest."""
        is_usable = self.is_usable[steps.parent] & self.is_usable[steps.far_end]
        return np.where(is_usable, self._nearest_floats(self._new_units(steps)), np.nan)[None]

    def to_cells(self, steps: Steps, values: Values) -> tuple[list[Array], Keys]:
        """Return the cells and their keys. An unchanged value gets all its digits back."""
        units, (floats,) = self._new_units(steps), values
        is_changed = (floats != self._nearest_floats(units)) & ~np.isnan(floats)
        for row in np.flatnonzero(is_changed):
            units[row] = round(Decimal(str(floats[row])).scaleb(self.decimals, _EXACT))
        return [self._cells(units)], np.array([list(map(hash, units))], np.int64)

    def _new_units(self, steps: Steps) -> NDArray[np.object_]:
        start, end = self.ends[steps.parent], self.ends[steps.far_end]
        fraction = (steps.fraction * 2**_FRACTION_BITS).astype(np.int64).astype(object)
        half = 2 ** (_FRACTION_BITS - 1)
        return np.asarray(start + (((end - start) * fraction + half) >> _FRACTION_BITS))

    def _nearest_floats(self, units: NDArray[np.object_]) -> Values:
        return np.asarray(units / 10**self.decimals, np.float64)

    def _cells(self, units: NDArray[np.object_]) -> Array:
        if pa.types.is_integer(self.data_type):
            return pa.array(units.tolist(), self.data_type)
        numbers = [Decimal(count).scaleb(-self.decimals, _EXACT) for count in units]
        if pa.types.is_decimal(self.data_type):
            return pa.array(numbers, self.data_type)
        decimals = max(self.decimals, self.spelling.fixed_decimals or 0)
        text = pa.array([f"{number:.{decimals}f}" for number in numbers], pa.string())
        return self.spelling.decorate(text).cast(self.data_type)


def _exact_numbers(cells: Array, decimal_mark: str) -> list[Decimal | None]:
    """Return each cell's exact value, or None if it has none or too many digits."""
    if not is_text(cells.type):
        values = cast(list[int | Decimal | None], cells.to_pylist())
        return [None if value is None else Decimal(value) for value in values]
    numbers = [parse_number(with_leading_minus(cell), decimal_mark) for cell in text_list(cells)]
    return [number if number is None or _is_short(number) else None for number in numbers]


def _is_short(number: Decimal) -> bool:
    return len(number.as_tuple().digits) <= _MAX_DIGITS and abs(number.adjusted()) < _MAX_DIGITS


def _decimals(number: Decimal) -> int:
    """Return the decimals that `number` has without its trailing zeros."""
    return max(-int(number.normalize(_EXACT).as_tuple().exponent), 0)
