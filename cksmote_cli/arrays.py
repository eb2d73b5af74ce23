"""Views of Arrow arrays that both reading files and building cells need."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def text_bytes(text: pa.Array) -> pa.Buffer:
    """The cells of a string or binary array, end to end."""
    _, offsets, data = text.buffers()
    if data is None or not len(text):
        return pa.py_buffer(b"")
    first, last = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return data[int(first) : int(last)]


def text_buffers(text: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return the n + 1 offsets of a string array's cells, and the bytes that they point into."""
    _, offsets, data = text.buffers()
    if not len(text):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def uuid_text(uuids: pa.Array) -> pa.Array:
    return pa.array([value and str(value) for value in uuids.to_pylist()], pa.string())


def as_batch(table: pa.Table) -> pa.RecordBatch:
    """`table` with each column in one array."""
    arrays = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    return pa.RecordBatch.from_arrays(arrays, schema=table.schema)


def workable(schema: pa.Schema) -> pa.Schema:
    """Arrow cannot take rows from its view types, so their large twins stand in for them."""
    twins = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    fields = [
        next((f.with_type(twin) for view, twin in twins.items() if f.type == view), f)
        for f in schema
    ]
    return pa.schema(fields, schema.metadata)


def joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return as_batch(pa.Table.from_batches(batches))


def as_mask(flags: pa.Array) -> NDArray[np.bool_]:
    """A boolean array in NumPy, where null is false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def is_numeric(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def is_nested(kind: pa.DataType) -> bool:
    return bool(pa.types.is_nested(getattr(kind, "storage_type", kind)))


def is_foreign(field: pa.Field) -> bool:
    """Whether the stored values mean something else to another library, as a pandas Period does."""
    return isinstance(field.type, pa.ExtensionType) or b"ARROW:extension:name" in (
        field.metadata or {}
    )
