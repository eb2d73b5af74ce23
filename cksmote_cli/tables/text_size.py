"""Measure and spell out text that is held as indices into a dictionary of its values."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array

# The types of text or bytes whose lengths and distinct values Arrow can compute.
TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def spelled_out(cells: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """Return `cells` with `schema`, decoding each dictionary column that it does not have."""
    columns = [
        column.dictionary_decode()
        if isinstance(column, pa.DictionaryArray) and not pa.types.is_dictionary(data_type)
        else column
        for column, data_type in zip(cells.columns, schema.types, strict=True)
    ]
    return pa.RecordBatch.from_arrays(columns, schema=schema)


def dictionary_bytes_per_row(cells: pa.RecordBatch) -> int:
    """Return how much longer the mean row gets when its dictionary columns are spelled out."""
    encoded = [column for column in cells.columns if isinstance(column, pa.DictionaryArray)]
    return sum(int(text_bytes_by_row(column).sum()) for column in encoded) // max(len(cells), 1)


def text_bytes_by_row(cells: Array) -> IntArray:
    """Return how many bytes of text each cell has once dictionaries are spelled out."""
    if isinstance(cells, pa.DictionaryArray):
        lengths = np.append(text_bytes_by_row(cells.dictionary), 0)  # the last is for nulls
        return np.asarray(lengths[cells.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
    if isinstance(cells, pa.StructArray | pa.ExtensionArray):
        return sum(map(text_bytes_by_row, child_arrays(cells)), np.zeros(len(cells), np.int64))
    if cells.type.num_fields:  # a list or a map
        bytes_before_item = np.append(0, text_bytes_by_row(child_arrays(cells)[0]).cumsum())
        starts, stops = _item_ranges(cells)
        return np.asarray(bytes_before_item[stops] - bytes_before_item[starts])
    if cells.type in (pa.string_view(), pa.binary_view()):
        cells = cells.cast(pa.large_binary())
    if cells.type not in TEXT_TYPES:
        return np.zeros(len(cells), np.int64)
    return np.asarray(pc.call_function("binary_length", [cells]).fill_null(0), np.int64)


def child_arrays(cells: Array) -> list[Array]:
    """Return the arrays directly inside a struct, list, map or extension array."""
    if isinstance(cells, pa.ExtensionArray):
        return [cells.storage]
    if isinstance(cells, pa.StructArray):
        return list(cells.flatten())
    return [cells.values]  # type: ignore[attr-defined]  # list arrays share no base class


def _item_ranges(lists: Array) -> tuple[IntArray, IntArray]:
    """Return where the items of each list start and stop in the child array."""
    if isinstance(lists, pa.FixedSizeListArray):
        starts = (lists.offset + np.arange(len(lists))) * lists.type.list_size
        return starts, starts + lists.type.list_size
    offsets = lists.offsets.to_numpy()  # type: ignore[attr-defined]
    if isinstance(lists, pa.ListViewArray | pa.LargeListViewArray):
        return offsets, offsets + lists.sizes.to_numpy()
    return offsets[:-1], offsets[1:]
