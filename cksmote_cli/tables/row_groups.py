"""Find how large a Parquet row group is in memory, and read a large one in batches.

The footer gives a group's size after encoding. Text that repeats is stored once, so in memory
the group can be a thousand times that.
"""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# A larger group is read in batches. The usual million rows of some 30 numbers stay whole.
LARGEST_WHOLE_GROUP = 256 << 20
# The size of such a batch. A group that is mostly repeated text is cut as soon as it is larger.
BATCH_BYTES = 16 << 20
_CELL_BYTES = 8
# Text up to this length, such as a category's name, is not worth measuring.
_SHORT_TEXT_BYTES = 64
# The stored size is doubted if the mean or the longest value is this many times a stored one.
_DOUBTED_MEAN, _DOUBTED_LONGEST = 4, 64
# Rows to read at a time when measuring: many as dictionary indices, few as full text.
_INDEX_ROWS, _TEXT_ROWS = 1 << 16, 128
_MOST_IDLE_READERS = 16

# Opens the file to be read page by page, with the given leaf columns as dictionaries.
Opener = Callable[[list[str]], Any]


@dataclass(frozen=True)
class GroupSize:
    """`n_bytes` is in memory. With `batch_rows`, the group is read that many rows at a time."""

    n_rows: int
    n_bytes: int
    batch_rows: int | None = None


def measure_groups(metadata: Any, opener: Opener) -> list[GroupSize]:
    """Return the size of each row group. Only columns whose stored size is in doubt are read."""
    leaves = list(metadata.schema)
    texts = [at for at, leaf in enumerate(leaves) if leaf.physical_type == "BYTE_ARRAY"]
    lists = [at for at, leaf in enumerate(leaves) if leaf.max_repetition_level]
    row_bytes = sum(max(leaf.length, _CELL_BYTES) for leaf in leaves)
    sizes = []
    for index in range(metadata.num_row_groups):
        group = metadata.row_group(index)
        n_items = sum(max(group.column(at).num_values - group.num_rows, 0) for at in lists)
        n_bytes = max(group.total_byte_size, group.num_rows * row_bytes + n_items * _CELL_BYTES)
        chunks = [group.column(at) for at in texts]
        text_bytes = _repeated_text_bytes(opener, index, chunks) if group.num_rows else None
        sizes.append(_group_size(group.num_rows, n_bytes, text_bytes))
    return sizes


def _group_size(n_rows: int, n_bytes: int, text_bytes: NDArray[np.int64] | None) -> GroupSize:
    """Add each row's `text_bytes` to the footer's estimate, and choose the batches."""
    n_text_bytes = 0 if text_bytes is None else int(text_bytes.sum())
    total = n_bytes + n_text_bytes
    is_mostly_text = n_text_bytes > _DOUBTED_MEAN * n_bytes
    if total <= (BATCH_BYTES if is_mostly_text else LARGEST_WHOLE_GROUP):
        return GroupSize(n_rows, total)
    batch_rows = max(n_rows * BATCH_BYTES // total, 1)
    while text_bytes is not None and batch_rows > 1:  # the long rows may lie together
        largest = np.add.reduceat(text_bytes, np.arange(0, len(text_bytes), batch_rows)).max()
        if largest <= 2 * BATCH_BYTES:
            break
        batch_rows //= 2
    return GroupSize(n_rows, total, batch_rows)


def _repeated_text_bytes(opener: Opener, group: int, chunks: list[Any]) -> NDArray[np.int64] | None:
    """Return each row's bytes in the column chunks that hide their size, or None if none does."""
    total = None
    for chunk in chunks:
        # Prefix encoding also shrinks repeats, and Arrow cannot read it as a dictionary.
        is_prefixed = "DELTA_BYTE_ARRAY" in chunk.encodings
        is_dictionary = any("DICTIONARY" in encoding for encoding in chunk.encodings)
        if not (is_prefixed or is_dictionary):
            continue
        if chunk.total_uncompressed_size * chunk.num_values < BATCH_BYTES:
            continue  # small, even if the whole chunk is one value that every row has
        columns = [chunk.path_in_schema]
        with opener([] if is_prefixed else columns) as reader:
            # The first rows bring the whole dictionary with them.
            first = next(reader.iter_batches(_TEXT_ROWS, [group], columns, use_threads=False), None)
            if first is None or not _is_size_in_doubt(first, chunk):
                continue
            n_rows = _TEXT_ROWS if is_prefixed else _INDEX_ROWS
            batches = reader.iter_batches(n_rows, [group], columns, use_threads=False)
            found = np.concatenate([text_bytes_by_row(each.to_struct_array()) for each in batches])
        total = found if total is None else total + found
    return total


def _is_size_in_doubt(first_rows: pa.RecordBatch, chunk: Any) -> bool:
    values = first_rows.to_struct_array()
    while values.type.num_fields or isinstance(values, pa.ExtensionArray):
        values = _children(values)[-1]
    if isinstance(values, pa.DictionaryArray):
        values = values.dictionary
    lengths = text_bytes_by_row(values)
    if lengths.max(initial=0) <= _SHORT_TEXT_BYTES:
        return False
    stored = chunk.total_uncompressed_size / chunk.num_values
    return bool(
        lengths.mean() > _DOUBTED_MEAN * stored or lengths.max() > _DOUBTED_LONGEST * stored
    )


def _children(cells: pa.Array) -> list[pa.Array]:
    if isinstance(cells, pa.ExtensionArray):
        return [cells.storage]
    return list(cells.flatten()) if isinstance(cells, pa.StructArray) else [cells.values]


def text_bytes_by_row(cells: pa.Array) -> NDArray[np.int64]:
    """Return how many bytes of text each cell has once dictionaries are spelled out."""
    if isinstance(cells, pa.DictionaryArray):
        lengths = np.append(text_bytes_by_row(cells.dictionary), 0)
        return np.asarray(lengths[cells.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
    if isinstance(cells, pa.StructArray | pa.ExtensionArray):
        return sum(map(text_bytes_by_row, _children(cells)), np.zeros(len(cells), np.int64))
    if cells.type.num_fields:  # a list or a map
        running = np.append(0, text_bytes_by_row(cells.values).cumsum())
        if isinstance(cells, pa.FixedSizeListArray):
            offsets = (cells.offset + np.arange(len(cells) + 1)) * cells.type.list_size
            return np.asarray(np.diff(running[offsets]))
        offsets = cells.offsets.to_numpy()
        if isinstance(cells, pa.ListViewArray | pa.LargeListViewArray):
            return np.asarray(running[offsets + cells.sizes.to_numpy()] - running[offsets])
        return np.asarray(np.diff(running[offsets]))
    if cells.type in (pa.string_view(), pa.binary_view()):
        cells = cells.cast(pa.large_binary())
    if cells.type not in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
        return np.zeros(len(cells), np.int64)
    return np.asarray(pc.binary_length(cells).fill_null(0).to_numpy(), np.int64)


@dataclass(frozen=True, eq=False)
class _IdleReader:
    group: Hashable
    position: int
    batches: Iterator[pa.RecordBatch]


class BatchReaders:
    """Gives any batch of a row group, although Arrow can only read one from its start.

    A reader is kept where it stopped, so a pass over the batches in order decodes each once.
    """

    def __init__(self) -> None:
        self._idle: deque[_IdleReader] = deque(maxlen=_MOST_IDLE_READERS)
        self._lock = threading.Lock()  # threads take turns, or each would decode everything

    def read(
        self,
        group: Hashable,
        start: Callable[[], Iterator[pa.RecordBatch]],
        position: int,
        *,
        is_last: bool,
    ) -> pa.RecordBatch | None:
        """Return a batch, or None if the group ends early. `start` begins a new reading."""
        with self._lock:
            behind = [each for each in self._idle if each.group == group]
            behind = [each for each in behind if each.position <= position]
            if behind:
                reader = max(behind, key=lambda each: each.position)
                self._idle.remove(reader)
            else:
                reader = _IdleReader(group, 0, start())
            for _ in range(reader.position, position + 1):
                batch = next(reader.batches, None)
            if not is_last:
                self._idle.append(_IdleReader(group, position + 1, reader.batches))
            return batch
