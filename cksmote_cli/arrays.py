"""Small operations on Arrow arrays that both reading files and building cells need.

Several of them only give a true type to a call whose stub is too narrow.
"""

import math
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.arrow_types import Array, ChunkedArray, Field

# Arrow cannot take rows from its view types, so these stand in for them.
_VIEW_REPLACEMENTS: list[tuple[pa.DataType, pa.DataType]] = [
    (pa.string_view(), pa.large_string()),
    (pa.binary_view(), pa.large_binary()),
]


def text_bytes(text: Array) -> pa.Buffer:
    """Return the cells of a string or binary array, end to end."""
    data = text.buffers()[2]
    if data is None or not len(text):
        return pa.py_buffer(b"")
    offsets = _offsets(text)
    return data[int(offsets[0]) : int(offsets[-1])]


def text_buffers(text: Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return the n + 1 offsets of a string array's cells, and the bytes that they point into."""
    if not len(text):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    return _offsets(text), np.frombuffer(cast(bytes, text.buffers()[2] or b""), np.uint8)


def _offsets(text: Array) -> NDArray[np.int32]:
    offsets = np.frombuffer(cast(bytes, text.buffers()[1]), np.int32, text.offset + len(text) + 1)
    return offsets[text.offset :]


def text_list(text: Array) -> list[str]:
    """Return the cells of a string array as a list, in which null is empty."""
    return [cell or "" for cell in cast("pa.StringArray", text).to_pylist()]


def byte_lengths(text: Array) -> IntArray:
    """Return the length in bytes of each cell of a string array that has no nulls."""
    return np.asarray(pc.binary_length(cast("pa.StringArray", text)).to_numpy())


def find_text(text: Array, wanted: str) -> IntArray:
    """Return the byte at which `wanted` first occurs in each cell, or -1."""
    positions = pc.find_substring(cast("pa.StringArray", text), wanted)
    return np.asarray(positions.fill_null(-1).to_numpy())


def is_empty_text(text: Array) -> pa.BooleanArray:
    """Return which cells are the empty string. The answer for a null is null."""
    return pc.equal(text, pa.scalar("", text.type))


def concatenate_text(*parts: Array | str) -> Array:
    """Join string arrays cell by cell. A plain string goes into every cell."""
    separator = ""
    return cast(Array, pc.binary_join_element_wise(*cast(Any, [*parts, separator])))


def null_where(cells: Array, mask: Array) -> Array:
    """Return `cells` with null wherever `mask` is true."""
    return if_else(mask, None, cells)


def replace_where(cells: Array, mask: BoolArray, replacements: Array) -> Array:
    """Return `cells` with the `replacements`, in order, wherever `mask` is true."""
    return pc.replace_with_mask(cells, as_flags(mask), replacements)


def uuid_text(uuids: Array) -> Array:
    """Return an array of UUIDs as text."""
    return pa.array([value and str(value) for value in uuids.to_pylist()], pa.string())


def as_batch(table: pa.Table) -> pa.RecordBatch:
    """Return `table` with each column in one array."""
    return pa.RecordBatch.from_arrays(list(map(as_array, table.columns)), schema=table.schema)


def as_array(column: Array | ChunkedArray) -> Array:
    """Return a column as one array, which copies it only if it has several chunks."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def workable(schema: pa.Schema) -> pa.Schema:
    """Return `schema` with types whose rows Arrow can take, and whose values it can hash."""
    return pa.schema(list(map(_workable_field, schema)), schema.metadata)


def _workable_field(field: Field) -> Field:
    return field.with_type(_workable_type(field.type))


def _workable_type(data_type: pa.DataType) -> pa.DataType:
    if isinstance(data_type, pa.Decimal32Type | pa.Decimal64Type):
        return pa.decimal128(data_type.precision, data_type.scale)
    if isinstance(data_type, pa.StructType):
        return pa.struct(list(map(_workable_field, data_type)))
    if isinstance(data_type, pa.MapType):
        key, item = _workable_field(data_type.key_field), _workable_field(data_type.item_field)
        return pa.map_(cast(Any, key), cast(Any, item), data_type.keys_sorted)
    if isinstance(data_type, pa.FixedSizeListType):
        return pa.list_(_workable_field(data_type.value_field), data_type.list_size)
    if isinstance(data_type, pa.LargeListType):
        return pa.large_list(_workable_field(data_type.value_field))
    if isinstance(data_type, pa.ListType):
        return pa.list_(_workable_field(data_type.value_field))
    replacements = (plain for view, plain in _VIEW_REPLACEMENTS if data_type == view)
    return next(replacements, data_type)


def joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    """Return the rows of all `batches` as one batch."""
    return as_batch(pa.Table.from_batches(batches))


def pooled_array(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return an unfilled array from Arrow's memory pool.

    The pool reuses freed memory at once, and gives it back to the system when asked. NumPy's
    allocator fetches large arrays anew each time, and keeps the memory of many small ones.
    """
    buffer = pa.allocate_buffer(math.prod(shape) * dtype.itemsize)
    return np.frombuffer(cast(bytes, buffer), dtype).reshape(shape)


def as_mask(flags: Array) -> BoolArray:
    """Return a boolean array in NumPy, where null is false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def as_flags(mask: BoolArray) -> pa.BooleanArray:
    """Return a NumPy mask in Arrow."""
    return pa.array(mask, pa.bool_())


def if_else(flags: Array, where_true: Array | str | None, otherwise: Array | str | None) -> Array:
    """Choose between two arrays cell by cell. A plain value goes into every cell."""
    return cast(Array, pc.if_else(flags, where_true, otherwise))


def is_text(data_type: pa.DataType) -> bool:
    return data_type in (pa.string(), pa.large_string())


def is_numeric(data_type: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(data_type)
        or pa.types.is_floating(data_type)
        or pa.types.is_decimal(data_type)
    )


def is_nested(data_type: pa.DataType) -> bool:
    """Return whether a type is a list, struct or map, or an extension type stored as one."""
    if isinstance(data_type, pa.BaseExtensionType):
        data_type = data_type.storage_type
    return bool(pa.types.is_nested(data_type))


def is_foreign(field: Field) -> bool:
    """Return whether stored values mean something else to another library, as a Period does."""
    metadata = field.metadata or {}
    return isinstance(field.type, pa.ExtensionType) or b"ARROW:extension:name" in metadata
