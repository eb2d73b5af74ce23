"""Read whole columns as numbers, by the grammar in `grammar`."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray
from cksmote_cli.arrays import (
    as_array,
    as_flags,
    as_mask,
    if_else,
    is_text,
    replace_where,
    text_bytes,
    text_list,
)
from cksmote_cli.arrow_types import Array, ChunkedArray
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.values import factorize

_SWAP_MARKS = bytes.maketrans(b".,", b",.")
# Enough cells to judge a share by.
_PROBE_CELLS = 200
# A number column may have one stray in twenty cells, and a short one may have a single stray.
_NUMBERS_PER_STRAY = 19
_MIN_NUMBERS_BESIDE_A_STRAY = 5
_NOT_ZERO_BEFORE_EXPONENT = "[^eE]*[1-9].*"


@dataclass(frozen=True)
class Numbers:
    """The cells of a column as floats.

    `values` is NaN where a cell is missing or a stray. A stray is any other text, or a number too
    large or too small for a float; `strays` has their positions. `is_plain` says that Arrow's own
    cast could read every cell.
    """

    values: NDArray[np.float64]
    strays: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    is_plain: bool = True

    @property
    def fits(self) -> bool:
        """Whether nearly all cells that say anything are numbers."""
        n_numbers = int(np.isfinite(self.values).sum())
        if len(self.strays) == 1:
            return n_numbers >= _MIN_NUMBERS_BESIDE_A_STRAY
        return len(self.strays) <= n_numbers // _NUMBERS_PER_STRAY


@dataclass(frozen=True)
class Notation:
    """How a column writes numbers: its decimal mark, and the user's own markers of a missing cell.

    `is_plain` is only a hint: a cast that fails pays for every bad cell, so it is not tried
    on a column that is known to have some. With `has_accounting_signs`, `(5)` and `5-` are -5.
    """

    decimal: str = "."
    na: tuple[str, ...] = ()
    is_plain: bool = True
    has_accounting_signs: bool = False

    def read(self, cells: Array | ChunkedArray) -> Numbers:
        """Return `cells` as floats, whether they are text or of a number type."""
        if not is_text(cells.type):
            if cells.type != pa.float64():  # even a cast that changes nothing takes a while
                cells = cells.cast(pa.float64(), safe=False)
            return Numbers(self._usable(_floats(cells)))
        if self.is_plain:
            pointed = cells
            if self.decimal != ".":
                pointed = with_decimal_point(_as_string_array(cells), self.decimal)
            with suppress(pa.ArrowInvalid):
                return self._read_plain(cells, pointed.cast(pa.float64()))
        bare = self.bare_numbers(_as_string_array(cells))
        values = _without_underflows(bare, _floats(bare.cast(pa.float64())))
        return Numbers(self._usable(values), self._strays(cells, values), is_plain=False)

    def bare_numbers(self, text: Array) -> Array:
        """Return each number in `text` as a program would spell it, and null for other cells."""
        if self.has_accounting_signs:
            text = tidy(text)
            for pattern in grammar.ACCOUNTING_NEGATIVES:
                text = pc.replace_substring_regex(text, f"^{pattern}$", r"-\1\2")
        return bare_numbers(text, self.decimal)

    def _read_plain(self, text: Array | ChunkedArray, floats: Array | ChunkedArray) -> Numbers:
        values = _without_underflows(text, _floats(floats))
        if np.count_nonzero(np.isfinite(values)) + text.null_count < len(text):
            return Numbers(self._usable(values), self._strays(text, values))
        return Numbers(self._without_sentinels(values))

    def _strays(self, text: Array | ChunkedArray, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return the positions of cells that have no finite value and are not missing either."""
        unread = np.flatnonzero(~np.isfinite(values))
        codes, spelled = factorize(_as_string_array(text.take(unread)))
        markers = grammar.MISSING.union(map(grammar.marker_form, self.na))
        is_stray = [grammar.marker_form(cell) not in markers for cell in text_list(spelled)]
        return np.asarray(unread[np.array(is_stray, bool)[codes]])

    def _usable(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return `values` with NaN for infinities and for the numbers that mean missing."""
        infinite = np.isinf(values)
        finite = np.where(infinite, np.nan, values) if infinite.any() else values
        return self._without_sentinels(finite)

    def _without_sentinels(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self.na:
            return values
        # An argument such as -99.9 is typed with a point, whatever the file uses.
        parsed = [
            grammar.parse_number(marker, self.decimal) or grammar.parse_number(marker, ".")
            for marker in self.na
        ]
        sentinels = [float(number) for number in parsed if number is not None]
        return np.where(np.isin(values, sentinels), np.nan, values)


def bare_numbers(text: Array, decimal_mark: str) -> Array:
    """Return each number in `text` spelled as a program would, and null for every other cell."""
    pointed = with_decimal_point(text, decimal_mark)
    is_bare = matches(pointed, grammar.BARE_NUMBER)
    others = ~is_bare & as_mask(text.is_valid())
    if not others.any():
        return pointed
    codes, spelled = factorize(text.filter(others))
    tidied = with_decimal_point(tidy(spelled), decimal_mark)
    numbers = if_else(as_flags(matches(tidied, grammar.NUMBER)), tidied, None)
    content = text_bytes(numbers).to_pybytes()
    for decoration in grammar.DECORATIONS:
        if decoration.encode() in content:
            numbers = pc.replace_substring(numbers, decoration, "")
    return replace_where(pointed, others, numbers.take(codes))


def tidy(text: Array) -> Array:
    """Apply `grammar.tidy` to every cell."""
    content = text_bytes(text).to_pybytes()
    if not content.isascii():
        for form, plain in grammar.PLAIN_FORMS.items():
            if form.encode() in content:
                text = pc.replace_substring(text, form, plain)
    return pc.ascii_trim(text, grammar.SPACES)


def matches(text: Array, pattern: str) -> BoolArray:
    """Return which cells match `pattern` from start to end."""
    return as_mask(pc.match_substring_regex(text, f"^(?:{pattern})$"))


def with_decimal_point(text: Array, decimal_mark: str) -> Array:
    """Return `text` with points and commas swapped if its decimal mark is a comma."""
    if decimal_mark == ".":
        return text
    text = text.cast(pa.string())
    validity, offsets, data = text.buffers()
    if data is None:
        return text
    swapped = pa.py_buffer(data.to_pybytes().translate(_SWAP_MARKS))
    return pa.Array.from_buffers(
        text.type, len(text), [validity, offsets, swapped], offset=text.offset
    )


def probe(text: Array) -> Array:
    """Return a few cells from all over the column."""
    return text.take(np.arange(0, len(text), max(1, len(text) // _PROBE_CELLS)))


def could_be_numbers(text: Array, na: tuple[str, ...]) -> bool:
    """Return whether half of a few cells are numbers, which spares most text the full reading."""
    cells = probe(text)
    readings = (Notation(mark, na, has_accounting_signs=True).read(cells) for mark in ".,")
    return any(len(read.strays) <= np.isfinite(read.values).sum() + 1 for read in readings)


def _without_underflows(
    text: Array | ChunkedArray, values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return `values` with NaN for a number such as 1e-400, which a float would take for 0."""
    chunks = text.chunks if isinstance(text, pa.ChunkedArray) else [text]
    if values.all() or not any(map(_has_letters, chunks)):
        return values
    zeros = np.flatnonzero(values == 0)
    is_too_small = matches(_as_string_array(text.take(zeros)), _NOT_ZERO_BEFORE_EXPONENT)
    values = values.copy()
    values[zeros[is_too_small]] = np.nan
    return values


def _has_letters(text: Array) -> bool:
    content = text_bytes(text if text.type == pa.string() else text.cast(pa.string()))
    return bool(np.frombuffer(memoryview(content), np.uint8).max(initial=0) > ord("9"))


def _floats(floats: Array | ChunkedArray) -> NDArray[np.float64]:
    return np.asarray(floats.to_numpy(zero_copy_only=False))


def _as_string_array(text: Array | ChunkedArray) -> Array:
    return as_array(text.cast(pa.string()))
