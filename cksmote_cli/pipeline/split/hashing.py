"""64-bit hashes of cells and rows, equal for all spellings of a value and in every process."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.arrays import as_mask, if_else, is_nested, is_numeric, is_text, text_buffers
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.values import factorize, spellings

Hashes = NDArray[np.uint64]

# A number's hash is its float's bits. All other hashes are NaNs as floats, which leaves them 52
# bits of their own. Every missing cell has the same one.
_NAN_BITS = np.float64(np.nan).view(np.uint64)
MISSING_HASH = np.uint64(2**64 - 1)
# From here on a float cannot tell whole numbers apart, so long ids are hashed as text.
_MAX_EXACT_FLOAT = 2.0**53
# A cast that fails pays for every bad cell, so it is tried on this many cells first.
_TRIAL_CELLS = 50
_WORD_BYTES = 8
# The shifts and multipliers of the SplitMix64 finaliser.
_MIXING_STEPS = ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))


@dataclass(frozen=True)
class HashedValues:
    """A hash for each cell, and what the cell holds.

    `is_empty` marks nulls, blanks and `--na` values. `is_missing_word` marks words such as NA,
    which are missing only among numbers. `is_word` marks all other cells that are not numbers.
    """

    hashes: Hashes
    is_empty: BoolArray
    is_missing_word: BoolArray
    is_word: BoolArray


def as_numbers(cells: Array) -> NDArray[np.float64]:
    """Return each cell's number, or NaN. No cell's reading depends on the other cells."""
    if isinstance(cells, pa.DictionaryArray):
        cells = cells.dictionary_decode()
    data_type = cells.type
    if is_text(data_type):
        cells = _parse_numbers(cells)
    elif not (is_numeric(data_type) or data_type == pa.bool_()):
        return np.full(len(cells), np.nan)
    numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers + 0.0, np.nan)  # -0.0 + 0.0 is 0.0


def _parse_numbers(text: Array) -> Array:
    """Return text as floats, with null for each cell that is no number."""
    with suppress(pa.ArrowInvalid):
        text.slice(0, _TRIAL_CELLS).cast(pa.float64())
        return text.cast(pa.float64())
    text = pc.utf8_trim_whitespace(text)
    if pc.match_substring_regex(text, f"[{grammar.DECORATIONS}]").true_count:
        text = if_else(
            pc.match_substring_regex(text, f"^{grammar.NUMBER}$"),
            pc.replace_substring_regex(text, f"[{grammar.DECORATIONS}]", ""),
            pc.replace_substring(text, ",", "."),
        )
    is_bare = pc.match_substring_regex(text, f"^{grammar.BARE_NUMBER}$")
    bare_numbers = if_else(is_bare, text, None)
    return bare_numbers.cast(pa.float64())


def hash_values(values: Array, na: tuple[str, ...] = ()) -> HashedValues:
    """Hash text cells, or the distinct values of any column once they are factorized."""
    numbers = as_numbers(values)
    hashes = numbers.view(np.uint64).copy()
    is_empty = np.isin(numbers, as_numbers(pa.array(na, pa.string())))
    is_missing_word = np.zeros(len(values), bool)
    non_numbers = np.flatnonzero(~(np.abs(numbers) < _MAX_EXACT_FLOAT))
    if len(non_numbers):
        text = _as_text(values.take(non_numbers))
        lowered = pc.utf8_lower(text)
        # Single letters keep their case, as they do in labels: m and M may be two codes.
        normalized = if_else(pc.greater(pc.utf8_length(text), pa.scalar(1)), lowered, text)
        hashes[non_numbers] = _hash_bytes(normalized) | _NAN_BITS
        is_empty[non_numbers] = _is_among(lowered, ["", *map(grammar.marker_form, na)])
        is_missing_word[non_numbers] = _is_among(lowered, grammar.MISSING)
    is_word = np.isnan(numbers) & ~is_empty & ~is_missing_word
    return HashedValues(hashes, is_empty, is_missing_word, is_word)


def _hash_bytes(text: Array) -> Hashes:
    """Hash each cell as the list of its 8-byte words, without a Python call for each cell."""
    offsets, data = text_buffers(text.cast(pa.string()))
    lengths = np.diff(offsets)
    rows, positions = _items_of_lists(-(-lengths // _WORD_BYTES))
    starts = offsets[rows] + _WORD_BYTES * positions
    windows = sliding_window_view(np.pad(data, (0, _WORD_BYTES)), _WORD_BYTES)
    words = windows.view("<u8")[starts, 0]
    # A cell's last word runs on into the next cell, whose bytes are shifted out.
    n_foreign_bytes = (starts + _WORD_BYTES - offsets[rows + 1]).clip(min=0)
    words = words << (8 * n_foreign_bytes).astype(np.uint64)
    sums = _sum_items(words, rows, positions, len(text))
    return hash_rows([lengths.astype(np.uint64), sums], len(text))


def _items_of_lists(lengths: IntArray) -> tuple[IntArray, IntArray]:
    """Return, for each item of lists with these lengths, its list and its position in that."""
    rows = np.repeat(np.arange(len(lengths)), lengths)
    return rows, np.arange(len(rows)) - (np.cumsum(lengths) - lengths)[rows]


def _sum_items(items: Hashes, rows: IntArray, positions: IntArray, n_rows: int) -> Hashes:
    """Return a hash for each list, which depends on its items and their order."""
    hashes = np.zeros(n_rows, np.uint64)
    np.add.at(hashes, rows, hash_rows([positions.astype(np.uint64) + 1, items], len(rows)))
    return hashes


def _as_text(values: Array) -> pa.StringArray:
    """Return trimmed text in one Unicode form, where a null or a NaN is empty."""
    if pa.types.is_floating(values.type):
        values = if_else(pc.is_nan(values), None, values)
    if not is_text(values.type):
        values = pa.array(spellings(values), pa.large_string())
    text = cast("pa.StringArray", values.fill_null(""))
    if pc.string_is_ascii(text).false_count:
        text = pc.utf8_normalize(text, "NFKC")
    return pc.utf8_trim_whitespace(text)


def _is_among(text: Array, words: Iterable[str]) -> BoolArray:
    return as_mask(pc.is_in(text, pa.array(list(words), text.type)))


def hash_cells(cells: Array, na: tuple[str, ...] = ()) -> Hashes:
    """Return a hash for each cell. All kinds of missing cell have the same one."""
    if is_nested(cells.type):
        return _hash_nested(cells.storage if isinstance(cells, pa.ExtensionArray) else cells)
    codes: IntArray
    # Words are slow to hash, so each distinct one is hashed once. Numbers are quicker to parse.
    if is_text(cells.type) and not np.isnan(as_numbers(cells.slice(0, _TRIAL_CELLS))).any():
        codes, values = np.arange(len(cells), dtype=np.int32), cells
    else:
        codes, values = factorize(cells)
    hashed = hash_values(values, na)
    hashes = np.where(hashed.is_empty | hashed.is_missing_word, MISSING_HASH, hashed.hashes)
    return np.asarray(hashes[codes])


def _hash_nested(cells: Any) -> Hashes:
    """Hash each struct by its fields, and each list or map by its items and their positions."""
    data_type = cells.type
    if pa.types.is_struct(data_type):
        return hash_rows(map(hash_cells, cells.flatten()), len(cells)) | _NAN_BITS
    if pa.types.is_map(data_type):
        cells = cells.cast(pa.list_(pa.struct([data_type.key_field, data_type.item_field])))
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    rows, positions = _items_of_lists(lengths)
    return _sum_items(hash_cells(cells.flatten()), rows, positions, len(cells)) | _NAN_BITS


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


def all_distinct(keys: IntArray) -> bool:
    """Return whether no key repeats. Sorting tells that in less time and memory than numbering."""
    in_order = np.sort(keys)
    return bool((in_order[1:] != in_order[:-1]).all())


def number_by_appearance(keys: IntArray) -> NDArray[np.int32]:
    """Number the distinct keys from 0, in the order in which they first appear."""
    if all_distinct(keys):
        return np.arange(len(keys), dtype=np.int32)
    # For millions of keys, Arrow's hash table would take several times the memory of a sort.
    order = np.argsort(keys)
    in_order = keys[order]
    starts = np.flatnonzero(np.append(True, in_order[1:] != in_order[:-1]))
    first_rows = np.minimum.reduceat(order, starts)
    is_first = np.zeros(len(keys), bool)
    is_first[first_rows] = True
    key_numbers = np.cumsum(is_first, dtype=np.int32)[first_rows] - 1
    numbers = np.empty(len(keys), np.int32)
    numbers[order] = np.repeat(key_numbers, np.diff(starts, append=len(keys)))
    return numbers


def is_repeated(keys: IntArray) -> BoolArray:
    """Mark the keys that appear more than once."""
    numbers = number_by_appearance(keys)
    return np.asarray(np.bincount(numbers)[numbers] > 1)


def is_first_appearance(keys: IntArray) -> BoolArray:
    """Mark the first appearance of each key."""
    highest_so_far = np.maximum.accumulate(number_by_appearance(keys))
    return np.asarray(np.diff(highest_so_far, prepend=-1) > 0)
