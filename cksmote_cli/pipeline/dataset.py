"""A table as the passes see it: chunks that know their place, and are parsed once if they fit."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from cksmote_cli import memory_cap
from cksmote_cli.columns.names import argument_for, find_column
from cksmote_cli.errors import DataError
from cksmote_cli.pipeline.executor import Executor
from cksmote_cli.tables.table import Piece, Rows, Table

R = TypeVar("R")

# Parsed chunks are kept up to this size; the others are parsed again in each pass.
CACHE_BYTES = 320 << 20
# Under a `ulimit` below this, no memory is spent on keeping them.
_LEAST_CAP_FOR_CACHE = 8 * CACHE_BYTES


@dataclass(eq=False)
class Chunk:
    """`first_row` counts data rows from 0. `held_out` marks the rows of the test set."""

    piece: Piece
    first_row: int = 0
    n_rows: int = 0
    held_out: np.ndarray | None = None
    parsed: Rows | None = field(default=None, repr=False)

    def rows(self) -> Rows:
        rows = self.parsed = self.parsed or self.piece.read()
        return rows

    def training(self) -> tuple[pa.RecordBatch, np.ndarray]:
        """The rows that may be learned from, and their numbers in the table."""
        cells = self.rows().cells
        positions = self.first_row + np.arange(len(cells))
        if self.held_out is None:
            return cells, positions
        return cells.filter(~self.held_out), positions[~self.held_out]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"parsed": None}  # a worker reads the storage itself


def _has_rows(chunk: Chunk) -> bool:
    return len(chunk.rows().cells) > 0


class Dataset:
    def __init__(self, table: Table, executor: Executor) -> None:
        self.table = table
        self.executor = executor
        self.chunks = [Chunk(piece) for piece in table.pieces]
        if not any(next(executor.map(_has_rows, [chunk])) for chunk in self.chunks):
            raise DataError(f"{table.name} has no data rows.")
        self.held_out: Counter[str] = Counter()  # rows in the test set, by class key
        self.notes = list(table.notes)
        self.warnings = list(table.warnings)
        self._is_too_large = memory_cap.is_below(_LEAST_CAP_FOR_CACHE)

    def column(self, name: str | int, flag: str) -> int:
        if isinstance(name, int):
            return name
        return find_column(name, flag, self.table.schema.names, self.table.given_names)

    def argument_for(self, index: int) -> str:
        return argument_for(index, self.table.schema.names, self.table.given_names)

    def map(self, task: Callable[[Any], R], jobs: Iterable[Any] | None = None) -> Iterator[R]:
        """Run `task` on each chunk, or on `jobs` that each hold one."""
        return self.executor.map(
            task, self.chunks if jobs is None else jobs, self.table.largest_piece
        )

    def finish(self, results: Iterable[R], step: str) -> Iterator[R]:
        """Pass on one result for each chunk, then let go of the chunk unless there is room.

        A table that turns out not to fit gives its memory back in the next pass.
        """
        room = 0 if self._is_too_large else CACHE_BYTES
        watched = self.executor.watch(results, step, len(self.chunks))
        for result, chunk in zip(watched, self.chunks, strict=True):
            if chunk.parsed:
                room -= chunk.parsed.cells.get_total_buffer_size()
                if room < 0:
                    chunk.parsed, self._is_too_large = None, True
            yield result
