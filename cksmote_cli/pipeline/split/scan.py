"""One pass that brings the little that a split needs to know of every row to the driver."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import as_mask, is_nested, is_text, uuid_text
from cksmote_cli.columns.ids import TEXT_PREFIX
from cksmote_cli.columns.labels import Classes, Label, count_spellings
from cksmote_cli.columns.names import as_typed
from cksmote_cli.columns.values import encode
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.named_columns import group_column
from cksmote_cli.pipeline.split.candidates import Candidates, choose_candidates
from cksmote_cli.pipeline.split.hashing import (
    HashedValues,
    Hashes,
    as_numbers,
    hash_cells,
    hash_rows,
    hash_values,
    number_by_appearance,
)

NO_VALUE = -1
# The ids that `FreshIds` gives new rows in a column of text or of UUIDs.
_FRESH_ID = f"^({TEXT_PREFIX}[0-9]+|00000000-0000-4000-8000-[0-9]{{12}})$"


@dataclass(frozen=True)
class RowScan:
    """Arrays with an entry for each row that is not yet held out. Dictionaries go by column.

    `values` numbers the values of each id column from 0, with NO_VALUE for a missing one.
    `screen` is equal for copies, and for few other rows. `flags` has the columns that hold only
    0 and 1, and `fresh_ids` marks the ids that look like those of new rows.
    """

    classes: Classes
    row_classes: NDArray[np.int16]
    chunk_sizes: list[int]
    group: int | None
    candidates: Candidates
    na: tuple[str, ...]
    values: dict[int, NDArray[np.int32]]
    screen: Hashes
    flags: dict[int, NDArray[np.bool_]]
    fresh_ids: dict[int, NDArray[np.bool_]]

    def by_chunk(self, rows: NDArray[np.generic]) -> list[np.ndarray]:
        """Cut an array with an entry for each row into one for each chunk."""
        return np.split(rows, np.cumsum(self.chunk_sizes)[:-1])


@dataclass(frozen=True)
class _Request:
    label: Label
    candidates: Candidates
    id_columns: list[int]
    screen: list[int]
    na: tuple[str, ...]


@dataclass(frozen=True)
class _ChunkScan:
    label_codes: NDArray[np.int16]
    label_spellings: list[str]
    values: dict[int, tuple[NDArray[np.unsignedinteger], HashedValues]]
    screen: Hashes
    flags: dict[int, NDArray[np.bool_]]
    fresh_ids: dict[int, NDArray[np.bool_]]


def _scan_chunk(request: _Request, chunk: Chunk) -> _ChunkScan:
    cells = chunk.training_cells()
    label_codes, label_spellings = request.label.read(cells)
    values = {}
    for at in request.id_columns:
        codes, distinct = encode(cells.column(at))
        small_codes = codes.astype(np.min_scalar_type(len(distinct)))
        values[at] = small_codes, hash_values(distinct, request.na)
    markers = {at: as_numbers(cells.column(at)) for at in request.candidates.markers}
    return _ChunkScan(
        label_codes=label_codes.astype(np.int16),
        label_spellings=label_spellings,
        values=values,
        screen=hash_rows(
            (hash_cells(cells.column(at), request.na) for at in request.screen), len(cells)
        ),
        flags={at: flag == 1 for at, flag in markers.items() if np.isin(flag, (0, 1)).all()},
        fresh_ids={at: _is_fresh_id(cells.column(at)) for at in request.candidates.row_ids},
    )


def _is_fresh_id(cells: pa.Array) -> NDArray[np.bool_]:
    if cells.type == pa.uuid():
        cells = uuid_text(cells)
    if not is_text(cells.type):
        return np.zeros(len(cells), bool)
    return as_mask(pc.match_substring_regex(cells, _FRESH_ID))


def _number_values(parts: list[_ChunkScan], column: int) -> NDArray[np.int32]:
    """Number a column's values over all chunks. NA is a value, unless all others are numbers."""
    found = [part.values[column] for part in parts]
    has_words = any(hashed.is_word.any() for _, hashed in found)
    hashes = np.concatenate([hashed.hashes for _, hashed in found])
    is_missing = np.concatenate(
        [
            hashed.is_empty if has_words else hashed.is_empty | hashed.is_marker
            for _, hashed in found
        ]
    )
    numbers = np.full(len(hashes), NO_VALUE, np.int32)
    numbers[~is_missing] = number_by_appearance(hashes[~is_missing])
    stops = np.cumsum([len(hashed.hashes) for _, hashed in found])
    tables = np.split(numbers, stops[:-1])
    return np.concatenate([table[codes] for table, (codes, _) in zip(tables, found, strict=True)])


def scan_rows(dataset: Dataset, label: Label, settings: Settings) -> RowScan:
    """Read the class, the ids and a hash of every row that is not yet held out."""
    schema = dataset.table.schema
    group = group_column(dataset.table, settings, label.index)
    if group is not None and is_nested(schema.field(group).type):
        raise DataError(f"--group {quoted(schema.names[group])} is a nested column.")
    candidates = choose_candidates(dataset, label.index, group)
    id_columns = candidates.row_ids if group is None else [*candidates.row_ids, group]
    request = _Request(
        label=label,
        candidates=candidates,
        id_columns=[] if settings.no_group else id_columns,
        screen=[] if settings.no_group else candidates.screen,
        na=tuple(map(as_typed, settings.na)),
    )
    parts = list(dataset.run_pass("Splitting", partial(_scan_chunk, request), dataset.chunks))

    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(count_spellings(part.label_codes, part.label_spellings))
    classes = Classes.from_counts(label, counts)
    classes.check_usable()
    return RowScan(
        classes=classes,
        row_classes=np.concatenate(
            [classes.of_spellings(part.label_spellings)[part.label_codes] for part in parts]
        ),
        chunk_sizes=[len(part.label_codes) for part in parts],
        group=group,
        candidates=candidates,
        na=request.na,
        values={at: _number_values(parts, at) for at in request.id_columns},
        screen=np.concatenate([part.screen for part in parts]),
        flags={
            at: np.concatenate([part.flags[at] for part in parts])
            for at in candidates.markers
            if all(at in part.flags for part in parts)
        },
        fresh_ids={
            at: np.concatenate([part.fresh_ids[at] for part in parts])
            for at in candidates.row_ids
            if any(part.fresh_ids[at].any() for part in parts)
        },
    )
