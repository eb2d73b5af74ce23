"""A table as the passes see it: chunks of rows, and the executor that works on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.arrays import as_flags
from cksmote_cli.errors import DataError
from cksmote_cli.execution.executor import Executor
from cksmote_cli.pipeline.cache import CachedPiece, PieceCache
from cksmote_cli.tables.table import Rows, Table

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Chunk:
    """A piece of the table, and what has been decided about its rows and columns.

    Attributes:
        is_held_out: Marks the rows that are held out for testing, if there is a split.
        is_kept: Marks those of the other rows that `--shrink` keeps, if it thins any class.
        weights: How many rows each kept row then stands for.
        dropped: The columns that read as null. They stay in place, so that no index shifts.
    """

    cached: CachedPiece
    is_held_out: BoolArray | None = None
    is_kept: BoolArray | None = None
    weights: FloatArray | None = None
    dropped: frozenset[int] = frozenset()

    def read(self) -> Rows:
        return self.cached.read()

    def is_training(self) -> BoolArray | None:
        """Mark the rows that are neither held out nor removed, or return None if all are."""
        if self.is_held_out is None:
            return self.is_kept
        is_training = ~self.is_held_out
        if self.is_kept is not None:
            is_training[~self.is_held_out] = self.is_kept
        return is_training

    def training_cells(self) -> pa.RecordBatch:
        """Return the rows that may be learned from."""
        cells, is_training = self.read().cells, self.is_training()
        for index in self.dropped:
            field = cells.schema.field(index)
            cells = cells.set_column(index, field, pa.nulls(len(cells), cast(Any, field.type)))
        if is_training is None or is_training.all():
            return cells
        return cells.filter(as_flags(is_training))

    def training_positions(self) -> IntArray:
        """Return the positions of those rows in the chunk."""
        is_training = self.is_training()
        if is_training is None:
            return np.arange(len(self.read().cells))
        return np.flatnonzero(is_training)


@dataclass(frozen=True)
class Dataset:
    table: Table
    executor: Executor
    cache: PieceCache
    chunks: Sequence[Chunk]

    @classmethod
    def open(cls, table: Table, executor: Executor) -> "Dataset":
        """Raise `DataError` if the table has no rows."""
        cache = PieceCache(table.pieces)
        chunks = [Chunk(piece) for piece in cache.pieces]
        if not any(next(executor.map(_has_rows, [chunk])) for chunk in chunks):
            raise DataError(f"{table.name} has no data rows.")
        return cls(table, executor, cache, chunks)

    def holding_out(self, masks: Sequence[BoolArray]) -> "Dataset":
        """Return the same table, with the rows that `masks` mark in each chunk held out."""
        chunks = [Chunk(piece, mask) for piece, mask in zip(self.cache.pieces, masks, strict=True)]
        return replace(self, chunks=chunks)

    def keeping(self, masks: Sequence[BoolArray], weights: Sequence[FloatArray]) -> "Dataset":
        """Return the same table with only some of each chunk's training rows, and their weights."""
        chunks = [
            replace(chunk, is_kept=mask, weights=chunk_weights)
            for chunk, mask, chunk_weights in zip(self.chunks, masks, weights, strict=True)
        ]
        return replace(self, chunks=chunks)

    def dropping(self, columns: frozenset[int]) -> "Dataset":
        """Return the same table with nothing but nulls in `columns`."""
        return replace(self, chunks=[replace(chunk, dropped=columns) for chunk in self.chunks])

    def restored(self) -> "Dataset":
        """Return the table as it was before `keeping` and `dropping`. Held-out rows stay so."""
        return replace(self, chunks=[Chunk(each.cached, each.is_held_out) for each in self.chunks])

    def run_pass(
        self, title: str, task: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """Run `task` on one job for each chunk, in order, under a progress bar with `title`."""
        results = self.executor.watch(self.map(task, jobs), title, len(self.chunks))
        return self.cache.releasing(results)

    def map(self, task: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Run `task` on jobs that each read a chunk, which stays parsed for a pass to use."""
        return self.executor.map(task, jobs, self.table.largest_piece)


def _has_rows(chunk: Chunk) -> bool:
    return len(chunk.read().cells) > 0
