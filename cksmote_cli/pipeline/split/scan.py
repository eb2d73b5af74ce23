"""One pass that collects what a split needs to know of every row: class, ids, time and a hash."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.arrays import as_mask, is_nested, is_text, uuid_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.labels.classes import Classes, Label, count_spellings
from cksmote_cli.columns.lookup import as_typed
from cksmote_cli.columns.new_cells.fresh_ids import TEXT_PREFIX, UUID_PREFIX, UUID_SERIAL_DIGITS
from cksmote_cli.columns.values import factorize
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.named_columns import dropped_columns, group_column, time_column
from cksmote_cli.pipeline.sample import draw_sample
from cksmote_cli.pipeline.split.candidates import Candidates, choose_candidates, first_rows
from cksmote_cli.pipeline.split.hashing import (
    HashedValues,
    Hashes,
    as_numbers,
    hash_cells,
    hash_rows,
    hash_values,
    number_by_appearance,
)
from cksmote_cli.pipeline.split.time_column import TimeColumn, find_time_column, unreadable_error

# The distinct ids of a column, numbered from 0, for each row. A missing id is NO_VALUE.
IdCodes = NDArray[np.int32]
NO_VALUE = -1

# How the times are read must not change with --seed, so their sample has a seed of its own.
_TIME_SAMPLE_SEED = 0
# Finding subjects and copies takes about this much memory.
_GROUPING_BYTES_PER_ROW = 60

Scalar = TypeVar("Scalar", bound=np.generic)

# The ids that `FreshIds` gives new rows in a column of text or of UUIDs.
_FRESH_ID = f"^({TEXT_PREFIX}[0-9]+|{UUID_PREFIX}[0-9]{{{UUID_SERIAL_DIGITS}}})$"


@dataclass(frozen=True)
class RowScan:
    """Arrays with an entry for each row that is not yet held out. Dictionaries go by column.

    `quick_hashes`, of a few columns, are equal for copies and for few other rows; there are none
    if copies do not matter. `flags` has the columns that hold only 0 and 1, and `fresh_ids` marks
    the ids that look like those of new rows. `na` has the user's words for a missing cell. `times`
    are those that `time_column` reads.
    """

    classes: Classes
    row_classes: NDArray[np.int16]
    chunk_sizes: list[int]
    group_column: int | None
    candidates: Candidates
    na: tuple[str, ...]
    id_codes: dict[int, IdCodes]
    quick_hashes: Hashes
    flags: dict[int, BoolArray]
    fresh_ids: dict[int, BoolArray]
    dropped: frozenset[int]
    time_column: TimeColumn | None
    times: FloatArray | None


def split_by_chunk(rows: NDArray[Scalar], chunk_sizes: list[int]) -> list[NDArray[Scalar]]:
    """Cut an array with an entry for each row into one for each chunk."""
    return np.split(rows, np.cumsum(chunk_sizes)[:-1])


def rows_per_id(codes: IdCodes) -> IntArray:
    """Return how many rows have each id."""
    return np.bincount(codes[codes != NO_VALUE])


@dataclass(frozen=True)
class _ChunkIds:
    """One chunk of an id column: its `distinct` values, and each row's index into them."""

    indices: NDArray[np.unsignedinteger[Any]]
    distinct: HashedValues


@dataclass(frozen=True)
class _ScanTask:
    label: Label
    candidates: Candidates
    id_columns: list[int]
    hashed_columns: list[int]
    finds_copies: bool
    na: tuple[str, ...]
    time_column: TimeColumn | None


@dataclass(frozen=True)
class _ChunkScan:
    label_codes: NDArray[np.int16]
    label_spellings: list[str]
    ids: dict[int, _ChunkIds]
    quick_hashes: Hashes
    flags: dict[int, BoolArray]
    fresh_ids: dict[int, BoolArray]
    times: FloatArray


def _scan_chunk(task: _ScanTask, chunk: Chunk) -> _ChunkScan:
    cells = chunk.training_cells()
    label_codes, label_spellings = task.label.read(cells)
    markers = {column: as_numbers(cells.column(column)) for column in task.candidates.markers}
    return _ChunkScan(
        label_codes=label_codes.astype(np.int16),
        label_spellings=label_spellings,
        ids={column: _read_ids(cells.column(column), task.na) for column in task.id_columns},
        quick_hashes=hash_rows(
            (hash_cells(cells.column(column), task.na) for column in task.hashed_columns),
            len(cells) if task.finds_copies else 0,
        ),
        flags={
            column: flag == 1 for column, flag in markers.items() if np.isin(flag, (0, 1)).all()
        },
        fresh_ids={
            column: _is_fresh_id(cells.column(column)) for column in task.candidates.row_ids
        },
        times=task.time_column.read(cells) if task.time_column else np.zeros(0),
    )


def _read_ids(cells: Array, na: tuple[str, ...]) -> _ChunkIds:
    indices, distinct = factorize(cells)
    smallest_type = np.min_scalar_type(len(distinct))
    return _ChunkIds(indices.astype(smallest_type), hash_values(distinct, na))


def _is_fresh_id(cells: Array) -> BoolArray:
    if cells.type == pa.uuid():
        cells = uuid_text(cells)
    if not is_text(cells.type):
        return np.zeros(len(cells), bool)
    return as_mask(pc.match_substring_regex(cells, _FRESH_ID))


def _merge_id_codes(chunks: list[_ChunkIds]) -> IdCodes:
    """Number a column's ids over all chunks. NA is an id, unless all others are numbers."""
    hashes = np.concatenate([chunk.distinct.hashes for chunk in chunks])
    is_missing = np.concatenate([chunk.distinct.is_empty for chunk in chunks])
    if not any(chunk.distinct.is_word.any() for chunk in chunks):
        is_missing |= np.concatenate([chunk.distinct.is_missing_word for chunk in chunks])
    codes = np.full(len(hashes), NO_VALUE, np.int32)
    codes[~is_missing] = number_by_appearance(hashes[~is_missing])
    lookups = split_by_chunk(codes, [len(chunk.distinct.hashes) for chunk in chunks])
    return np.concatenate(
        [lookup[chunk.indices] for lookup, chunk in zip(lookups, chunks, strict=True)]
    )


def _find_time_column(
    dataset: Dataset, head: pa.RecordBatch, index: int, na: tuple[str, ...]
) -> TimeColumn:
    """Learn how the times are written from the first rows, or else from a sample of all rows.

    The first rows of a sorted table may be too close together to tell the day from the month.
    """
    if found := find_time_column(head, index, na):
        return found
    sample = draw_sample(dataset, None, _TIME_SAMPLE_SEED).cells
    if found := find_time_column(sample, index, na):
        return found
    raise unreadable_error(sample, index)


def scan_rows(dataset: Dataset, label: Label, settings: Settings) -> RowScan:
    """Read the class, the ids, the time and a hash of every row that is not yet held out."""
    schema = dataset.table.schema
    group_index = group_column(dataset.table, settings, label.index)
    if group_index is not None and is_nested(schema.field(group_index).type):
        raise DataError(f"--group {quoted(schema.names[group_index])} is a nested column.")
    time_index = time_column(dataset.table, settings, label.index)
    dropped = dropped_columns(dataset.table, settings, label.index)
    head, na = first_rows(dataset), tuple(map(as_typed, settings.na))
    known = (label.index, group_index, time_index)
    candidates = choose_candidates(dataset.table, head, known=known, dropped=dropped)
    finds_groups = time_index is None and not settings.no_group
    id_columns = candidates.row_ids if finds_groups else []
    if group_index is not None:
        id_columns = [*id_columns, group_index]
    task = _ScanTask(
        label=label,
        candidates=candidates,
        id_columns=id_columns,
        hashed_columns=candidates.varied if finds_groups else [],
        finds_copies=finds_groups,
        na=na,
        time_column=None
        if time_index is None
        else _find_time_column(dataset, head, time_index, na),
    )
    chunk_scans = list(dataset.run_pass("Splitting", partial(_scan_chunk, task), dataset.chunks))
    n_rows = sum(len(each.label_codes) for each in chunk_scans)
    dataset.cache.make_room_for(n_rows * _GROUPING_BYTES_PER_ROW if finds_groups else 0)

    counts: Counter[str] = Counter()
    for each in chunk_scans:
        counts.update(count_spellings(each.label_codes, each.label_spellings))
    classes = Classes.from_counts(label, counts)
    classes.check_usable()
    return RowScan(
        classes=classes,
        row_classes=np.concatenate(
            [classes.of_spellings(each.label_spellings)[each.label_codes] for each in chunk_scans]
        ),
        chunk_sizes=[len(each.label_codes) for each in chunk_scans],
        group_column=group_index,
        candidates=candidates,
        na=task.na,
        id_codes={
            column: _merge_id_codes([each.ids[column] for each in chunk_scans])
            for column in task.id_columns
        },
        quick_hashes=np.concatenate([each.quick_hashes for each in chunk_scans]),
        flags={
            column: np.concatenate([each.flags[column] for each in chunk_scans])
            for column in candidates.markers
            if all(column in each.flags for each in chunk_scans)
        },
        fresh_ids={
            column: np.concatenate([each.fresh_ids[column] for each in chunk_scans])
            for column in candidates.row_ids
            if any(each.fresh_ids[column].any() for each in chunk_scans)
        },
        dropped=dropped,
        time_column=task.time_column,
        times=np.concatenate([each.times for each in chunk_scans]) if task.time_column else None,
    )
