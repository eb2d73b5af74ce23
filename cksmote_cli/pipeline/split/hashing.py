"""64-bit hashes of cells and rows, equal for all spellings of a value and in every process."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import as_mask, is_nested, is_numeric, is_text
from cksmote_cli.columns import grammar
from cksmote_cli.columns.values import encode, spellings

Hashes = NDArray[np.uint64]

# A number's hash is its float's bits. All other hashes are NaNs as floats, which leaves them 52
# bits of their own. Every missing cell has the same one.
_NAN_BITS = np.float64(np.nan).view(np.uint64)
MISSING_HASH = np.uint64(2**64 - 1)
# From here on a float cannot tell whole numbers apart, so long ids are hashed as text.
_EXACT_FLOATS = 2.0**53
# A cast that fails pays for every bad cell, so it is tried on this many cells first.
_TRIAL_CELLS = 50
# The shifts and multipliers of the SplitMix64 finaliser.
_MIXING_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))


@dataclass(frozen=True)
class HashedValues:
    """A hash for each cell, and what kind of cell it is.

    `is_empty` marks nulls, blanks and `--na` values. `is_marker` marks words such as NA, which
    are missing only among numbers. `is_word` marks all other cells that are not numbers.
    """

    hashes: Hashes
    is_empty: NDArray[np.bool_]
    is_marker: NDArray[np.bool_]
    is_word: NDArray[np.bool_]


def as_numbers(cells: pa.Array) -> NDArray[np.float64]:
    """Return each cell's number, or NaN. No cell's reading depends on the other cells."""
    if isinstance(cells, pa.DictionaryArray):
        cells = cells.dictionary_decode()
    kind = cells.type
    if is_text(kind):
        cells = _parse_numbers(cells)
    elif not (is_numeric(kind) or kind == pa.bool_()):
        return np.full(len(cells), np.nan)
    numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers + 0.0, np.nan)  # -0.0 + 0.0 is 0.0


def _parse_numbers(text: pa.Array) -> pa.Array:
    with suppress(pa.ArrowInvalid):
        text.slice(0, _TRIAL_CELLS).cast(pa.float64())
        return text.cast(pa.float64())
    text = pc.utf8_trim_whitespace(text)
    is_bare = pc.match_substring_regex(text, f"^{grammar.BARE_NUMBER}$")
    if pc.match_substring_regex(text, f"[{grammar.DECORATIONS}]").true_count:
        text = pc.if_else(
            pc.match_substring_regex(text, f"^{grammar.NUMBER}$"),
            pc.replace_substring_regex(text, f"[{grammar.DECORATIONS}]", ""),
            pc.replace_substring(text, ",", "."),
        )
        is_bare = pc.match_substring_regex(text, f"^{grammar.BARE_NUMBER}$")
    return pc.if_else(is_bare, text, None).cast(pa.float64())


def hash_values(values: pa.Array, na: tuple[str, ...] = ()) -> HashedValues:
    """Hash text cells, or the distinct values of any column as `encode` gives them."""
    numbers = as_numbers(values)
    hashes = numbers.view(np.uint64).copy()
    is_empty = np.isin(numbers, as_numbers(pa.array(na, pa.string())))
    is_marker = np.zeros(len(values), bool)
    others = np.flatnonzero(~(np.abs(numbers) < _EXACT_FLOATS))
    if len(others):
        text = _as_text(values.take(others))
        lowered = pc.utf8_lower(text)
        # Single letters keep their case, as in `fold`.
        folded = pc.if_else(pc.greater(pc.utf8_length(text), 1), lowered, text)
        cells = folded.cast(pa.large_binary()).to_pylist()
        digests = b"".join([blake2b(cell, digest_size=8).digest() for cell in cells])
        hashes[others] = np.frombuffer(digests, "<u8") | _NAN_BITS
        is_empty[others] = _is_among(lowered, ["", *map(grammar.marker_form, na)])
        is_marker[others] = _is_among(lowered, grammar.MISSING)
    is_word = np.isnan(numbers) & ~is_empty & ~is_marker
    return HashedValues(hashes, is_empty, is_marker, is_word)


def _as_text(values: pa.Array) -> pa.Array:
    """Return trimmed text in one Unicode form, where a null or a NaN is empty."""
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    if not is_text(values.type):
        values = pa.array(spellings(values), pa.large_string())
    text = values.fill_null("")
    if pc.string_is_ascii(text).false_count:
        text = pc.utf8_normalize(text, "NFKC")
    return pc.utf8_trim_whitespace(text)


def _is_among(text: pa.Array, words: Iterable[str]) -> NDArray[np.bool_]:
    return as_mask(pc.is_in(text, pa.array(list(words), text.type)))


def hash_cells(cells: pa.Array, na: tuple[str, ...] = ()) -> Hashes:
    """Return a hash for each cell. All kinds of missing cell have the same one."""
    if is_nested(cells.type):
        return _hash_nested(getattr(cells, "storage", cells))
    # Words are slow to hash, so each distinct one is hashed once. Numbers are quicker to parse.
    if is_text(cells.type) and not np.isnan(as_numbers(cells.slice(0, _TRIAL_CELLS))).any():
        codes, values = np.arange(len(cells), dtype=np.int32), cells
    else:
        codes, values = encode(cells)
    hashed = hash_values(values, na)
    hashes = np.where(hashed.is_empty | hashed.is_marker, MISSING_HASH, hashed.hashes)
    return np.asarray(hashes[codes])


def _hash_nested(cells: pa.Array) -> Hashes:
    """Hash each struct by its fields, and each list or map by its items and their places."""
    kind = cells.type
    if pa.types.is_struct(kind):
        return hash_rows(map(hash_cells, cells.flatten()), len(cells)) | _NAN_BITS
    if pa.types.is_map(kind):
        cells = cells.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    rows = np.repeat(np.arange(len(cells)), lengths)
    places = np.arange(1, len(rows) + 1) - (np.cumsum(lengths) - lengths)[rows]
    items = hash_rows([places.astype(np.uint64), hash_cells(cells.flatten())], len(rows))
    hashes = np.zeros(len(cells), np.uint64)
    np.add.at(hashes, rows, items)
    return hashes | _NAN_BITS


def numbers_of(hashes: Hashes) -> NDArray[np.float64]:
    """Return the number behind each cell's hash, or NaN."""
    return hashes.view(np.float64)


def hash_rows(columns: Iterable[Hashes], n_rows: int) -> Hashes:
    """Combine the hashes of each column's cells into one for each row."""
    rows = np.zeros(n_rows, np.uint64)
    for cells in columns:
        rows ^= cells
        for shift, multiplier in _MIXING_STEPS:
            rows ^= rows >> np.uint64(shift)
            rows *= np.uint64(multiplier)
    return rows


def all_distinct(keys: NDArray[np.integer]) -> bool:
    """Return whether no key repeats. Sorting tells that in less time and memory than numbering."""
    in_order = np.sort(keys)
    return bool((in_order[1:] != in_order[:-1]).all())


def number_by_appearance(keys: NDArray[np.integer]) -> NDArray[np.int32]:
    """Number the distinct keys from 0, in the order in which they first appear."""
    if all_distinct(keys):
        return np.arange(len(keys), dtype=np.int32)
    return encode(pa.array(keys))[0]
