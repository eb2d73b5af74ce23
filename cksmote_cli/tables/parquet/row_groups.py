"""Find how large a Parquet row group is in memory, and choose the batches of a large one.

The footer gives a group's size after encoding. Text that repeats is stored once, so in memory
the group can be a thousand times that.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array
from cksmote_cli.tables.text_size import child_arrays, text_bytes_by_row

# A larger group is read in batches. The usual million rows of some 30 numbers stay whole.
MAX_WHOLE_GROUP_BYTES = 256 << 20
# The size of such a batch. A group that is mostly repeated text is cut as soon as it is larger.
BATCH_BYTES = 16 << 20
# What a cell is taken to need in memory, text aside.
_CELL_BYTES = 8
# Text up to this length, such as a category's name, is not worth measuring.
_SHORT_TEXT_BYTES = 64
# The stored size is doubted if the mean or the longest value is this many times a stored one.
_MAX_MEAN_INFLATION = 4
_MAX_LONGEST_INFLATION = 64
# Rows to read at a time when measuring: many as dictionary indices, few as full text.
_INDEX_ROWS = 1 << 16
_TEXT_ROWS = 128
# A batch whose long rows lie together may be this many times the usual size.
_MAX_BATCH_EXCESS = 2

# Opens the file to be read page by page, with the given leaf columns as dictionaries.
Opener = Callable[[list[str]], pq.ParquetFile]


@dataclass(frozen=True)
class GroupSize:
    """`n_bytes` is in memory. With `batch_rows`, the group is read that many rows at a time."""

    n_rows: int
    n_bytes: int
    batch_rows: int | None = None


def leaves_of(metadata: pq.FileMetaData) -> list[pq.ColumnSchema]:
    """Return the columns as they are stored: one for each innermost field of a nested type."""
    return [metadata.schema.column(index) for index in range(metadata.num_columns)]


def measure_groups(metadata: pq.FileMetaData, opener: Opener) -> list[GroupSize]:
    """Return the size of each row group. Only columns whose stored size is in doubt are read."""
    leaves = leaves_of(metadata)
    text_columns = [
        column for column, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"
    ]
    list_columns = [column for column, leaf in enumerate(leaves) if leaf.max_repetition_level]
    row_bytes = sum(max(leaf.length or 0, _CELL_BYTES) for leaf in leaves)
    sizes = []
    for group_index in range(metadata.num_row_groups):
        group = metadata.row_group(group_index)
        n_items = sum(
            max(group.column(column).num_values - group.num_rows, 0) for column in list_columns
        )
        n_bytes = max(group.total_byte_size, group.num_rows * row_bytes + n_items * _CELL_BYTES)
        column_chunks = [group.column(column) for column in text_columns]
        text_bytes = (
            _repeated_text_bytes(opener, group_index, column_chunks) if group.num_rows else None
        )
        sizes.append(_group_size(group.num_rows, n_bytes, text_bytes))
    return sizes


def _group_size(n_rows: int, n_bytes: int, text_bytes: IntArray | None) -> GroupSize:
    """Add each row's `text_bytes` to the footer's estimate, and choose the batches."""
    n_text_bytes = 0 if text_bytes is None else int(text_bytes.sum())
    total = n_bytes + n_text_bytes
    is_mostly_text = n_text_bytes > _MAX_MEAN_INFLATION * n_bytes
    if total <= (BATCH_BYTES if is_mostly_text else MAX_WHOLE_GROUP_BYTES):
        return GroupSize(n_rows, total)
    batch_rows = max(n_rows * BATCH_BYTES // total, 1)
    while text_bytes is not None and batch_rows > 1:  # the long rows may lie together
        largest = np.add.reduceat(text_bytes, np.arange(0, len(text_bytes), batch_rows)).max()
        if largest <= _MAX_BATCH_EXCESS * BATCH_BYTES:
            break
        batch_rows //= 2
    return GroupSize(n_rows, total, batch_rows)


def _repeated_text_bytes(
    opener: Opener, group: int, column_chunks: list[pq.ColumnChunkMetaData]
) -> IntArray | None:
    """Return each row's bytes in the column chunks that hide their size, or None if none does."""
    total = None
    for column_chunk in column_chunks:
        # Prefix encoding also shrinks repeats, and Arrow cannot read it as a dictionary.
        is_prefixed = "DELTA_BYTE_ARRAY" in column_chunk.encodings
        is_dictionary = any("DICTIONARY" in encoding for encoding in column_chunk.encodings)
        if not (is_prefixed or is_dictionary):
            continue
        if column_chunk.total_uncompressed_size * column_chunk.num_values < BATCH_BYTES:
            continue  # small, even if the whole chunk is one value that every row has
        columns = [column_chunk.path_in_schema]
        with opener([] if is_prefixed else columns) as reader:
            # The first rows bring the whole dictionary with them.
            first = next(reader.iter_batches(_TEXT_ROWS, [group], columns, use_threads=False), None)
            if first is None or not _is_size_in_doubt(first, column_chunk):
                continue
            n_rows = _TEXT_ROWS if is_prefixed else _INDEX_ROWS
            batches = reader.iter_batches(n_rows, [group], columns, use_threads=False)
            row_bytes = np.concatenate(
                [text_bytes_by_row(each.to_struct_array()) for each in batches]
            )
        total = row_bytes if total is None else total + row_bytes
    return total


def _is_size_in_doubt(first_rows: pa.RecordBatch, column_chunk: pq.ColumnChunkMetaData) -> bool:
    """Return whether the values are far longer than the stored size of their chunk suggests."""
    values: Array = first_rows.to_struct_array()
    while values.type.num_fields or isinstance(values, pa.ExtensionArray):
        values = child_arrays(values)[-1]
    if isinstance(values, pa.DictionaryArray):
        values = values.dictionary
    lengths = text_bytes_by_row(values)
    if lengths.max(initial=0) <= _SHORT_TEXT_BYTES:
        return False
    stored_bytes_per_value = column_chunk.total_uncompressed_size / column_chunk.num_values
    return bool(
        lengths.mean() > _MAX_MEAN_INFLATION * stored_bytes_per_value
        or lengths.max() > _MAX_LONGEST_INFLATION * stored_bytes_per_value
    )
