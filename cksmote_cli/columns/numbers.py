"""Read cells as numbers, however they are spelled."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import as_mask, is_text, text_bytes
from cksmote_cli.columns.values import encode
from cksmote_cli.errors import DataError, quoted

CURRENCIES = "$€£¥₹"
MISSING = (
    *(
        "",
        "?",
        "-",
        "--",
        ".",
        "\\n",
        "na",
        "n/a",
        "n.a.",
        "<na>",
        "nan",
        "-nan",
        "null",
        "none",
        "nil",
    ),
    *("missing", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "+infinity", "∞", "-∞"),
)
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_GROUPED = r"^[-+]?[1-9]\d{0,2}((,\d\d)*,\d{3}|(,\d{3})+|( \d{3})+|('\d{3})+)(\.\d*)?$"
_UNITS = rf"[{CURRENCIES}] ?| ?[{CURRENCIES}%]$"
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_PROBE_CELLS = 200


@dataclass(frozen=True)
class Numbers:
    """`values` is NaN where a cell is missing, infinite or a stray, which is any other text.

    `strays` has their positions. `is_plain` says that every cell was a bare number or empty.
    """

    values: np.ndarray
    strays: np.ndarray = field(default_factory=lambda: np.zeros(0, np.intp))
    is_plain: bool = True

    @property
    def fits(self) -> bool:
        """Whether nearly all cells that say anything are numbers."""
        n_numbers = int(np.isfinite(self.values).sum())
        return len(self.strays) <= max(n_numbers // 19, n_numbers >= 5)


@dataclass(frozen=True)
class Notation:
    """`decimal` settles cells such as 1,234. One that fits only the other mark is read that way.

    `is_plain` is only a hint: a cast that fails pays for every bad cell, so it is not tried
    on a column that is known to have some.
    """

    decimal: str = "."
    na: tuple[str, ...] = ()
    is_plain: bool = True

    def read(self, cells: pa.Array | pa.ChunkedArray) -> Numbers:
        if not is_text(cells.type):
            return Numbers(self._finite(cells.cast(pa.float64(), safe=False)))
        pointed = _swap_marks(cells) if self.decimal == "," else cells
        if self.is_plain:
            with suppress(pa.ArrowInvalid):
                return Numbers(self._finite(pointed.cast(pa.float64())))
        return self._read_untidy(_as_one(pointed))

    def _read_untidy(self, pointed: pa.Array) -> Numbers:
        plain = pc.match_substring_regex(pointed, _PLAIN)
        values = _floats(pc.if_else(plain, pointed, None).cast(pa.float64())).copy()
        odd = np.flatnonzero(as_mask(pc.invert(plain)))
        codes, spelled = encode(pointed.take(odd))
        tidy = _tidy(spelled)
        found = _floats(pc.coalesce(_with_point(tidy), _with_point(_swap_marks(tidy))))
        values[odd] = found[codes]
        words = pc.utf8_lower(
            pc.utf8_trim_whitespace(_swap_marks(spelled) if self.decimal == "," else spelled)
        )
        tokens = pa.array([*MISSING, *(token.strip().lower() for token in self.na)])
        is_stray = np.isnan(found) & ~as_mask(pc.is_in(words, tokens))
        return Numbers(self._finite(pa.array(values)), odd[is_stray[codes]], is_plain=False)

    def _finite(self, floats: pa.Array) -> np.ndarray:
        values = _floats(floats)
        void = np.isinf(values)
        if self.na:
            sentinels = Notation(self.decimal).read(pa.array(self.na, pa.string())).values
            void |= np.isin(values, sentinels)
        return np.where(void, np.nan, values) if void.any() else values


def _floats(floats: pa.Array) -> np.ndarray:
    return np.asarray(floats.to_numpy(zero_copy_only=False))


def _as_one(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    text = text.cast(pa.string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _swap_marks(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    text = _as_one(text)
    validity, offsets, data = text.buffers()
    if data is None:
        return text
    swapped = pa.py_buffer(data.to_pybytes().translate(_SWAP_MARKS))
    return pa.Array.from_buffers(
        text.type, len(text), [validity, offsets, swapped], offset=text.offset
    )


def _tidy(text: pa.Array) -> pa.Array:
    """ASCII digits, signs and spaces, without outer spaces, currency or percent."""
    if not text_bytes(text).to_pybytes().isascii():
        text = pc.utf8_normalize(text, "NFKC")
        text = pc.replace_substring(pc.replace_substring(text, "\u2212", "-"), "\u2019", "'")
    text = pc.utf8_trim_whitespace(text)
    content = text_bytes(text).to_pybytes()
    if any(unit.encode() in content for unit in CURRENCIES + "%"):
        text = pc.replace_substring_regex(text, _UNITS, "")
    return text


def _with_point(tidy: pa.Array) -> pa.Array:
    """Floats where the cell is a number with a decimal point and perhaps grouped digits."""
    digits = pc.if_else(pc.match_substring_regex(tidy, f"{_PLAIN}|{_GROUPED}"), tidy, None)
    for separator in ", '":
        digits = pc.replace_substring(digits, separator, "")
    return digits.cast(pa.float64())


def _probe(text: pa.Array) -> pa.Array:
    """A few cells from all over the column."""
    return text.take(np.arange(0, len(text), max(1, len(text) // _PROBE_CELLS)))


def could_be_numbers(text: pa.Array, na: tuple[str, ...]) -> bool:
    """A quick look, to spare most text the full reading."""
    numbers = Notation(na=na).read(_probe(text))
    return len(numbers.strays) <= int(np.isfinite(numbers.values).sum()) + 1


def decimal_marks(columns: dict[str, pa.Array], *, comma_delimited: bool) -> dict[str, str]:
    """The decimal mark of each text column of numbers: by its own cells, else by the others'."""
    leaning, doubtful = {}, {}
    with_comma = [name for name, text in columns.items() if b"," in text_bytes(text).to_pybytes()]
    for name, text in columns.items():
        if comma_delimited and not with_comma and Notation().read(_probe(text)).is_plain:
            leaning[name] = 0
            continue
        marked = text.filter(pc.or_(pc.match_substring(text, "."), pc.match_substring(text, ",")))
        tidy = _tidy(_probe(marked))
        point, comma = (
            as_mask(_with_point(cells).is_valid()) for cells in (tidy, _swap_marks(tidy))
        )
        leaning[name] = np.sign(int(comma.sum()) - int(point.sum()))
        # Beside 667, 1.416 may well be a thousand. In a column of the likes of 1.416, it is not.
        is_mixed = 5 <= len(marked) < len(text) - text.null_count - 5
        if (point & comma).any() and (name in with_comma or is_mixed):
            doubtful[name] = tidy[int((point & comma).argmax())].as_py()
    if doubtful and not any(leaning.values()) and not comma_delimited:
        name, cell = next(iter(doubtful.items()))
        raise DataError(
            f"In column {quoted(name)}, the mark in {quoted(cell)} may set off decimals or "
            "thousands. Name the decimal mark: --decimal , or --decimal ."
        )
    usual = sum(leaning.values())
    return {name: "," if (own or usual) > 0 else "." for name, own in leaning.items()}
