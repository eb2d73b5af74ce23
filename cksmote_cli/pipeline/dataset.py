"""A table as the passes see it: chunks of rows, and the executor that works on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.arrays import as_flags
from cksmote_cli.errors import DataError
from cksmote_cli.execution.executor import Executor
from cksmote_cli.pipeline.cache import CachedPiece, PieceCache
from cksmote_cli.tables.table import Rows, Table

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Chunk:
    """A piece of the table, and which of its rows are held out for testing, if any are."""

    cached: CachedPiece
    is_held_out: BoolArray | None = None

    def read(self) -> Rows:
        return self.cached.read()

    def training_cells(self) -> pa.RecordBatch:
        """Return the rows that may be learned from."""
        cells = self.read().cells
        return cells if self.is_held_out is None else cells.filter(as_flags(~self.is_held_out))

    def training_positions(self) -> IntArray:
        """Return the positions of those rows in the chunk."""
        if self.is_held_out is None:
            return np.arange(len(self.read().cells))
        return np.flatnonzero(~self.is_held_out)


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
