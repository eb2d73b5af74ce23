"""A table as the passes see it: chunks that know their place, and are parsed once if they fit."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from cksmote_cli.columns.names import argument_for, find_column
from cksmote_cli.pipeline.executor import Executor
from cksmote_cli.tables.table import Piece, Rows, Table

R = TypeVar("R")

# Parsed chunks are kept up to this size; the others are parsed again in each pass.
CACHE_BYTES = 320 << 20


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


class Dataset:
    def __init__(self, table: Table, executor: Executor) -> None:
        self.table = table
        self.executor = executor
        self.chunks = [Chunk(piece) for piece in table.pieces]
        self.held_out: Counter[str] = Counter()  # rows in the test set, by class key
        self._kept: set[Chunk] = set()
        self._kept_bytes = 0

    def column(self, name: str, flag: str) -> int:
        return find_column(name, flag, self.table.schema.names, self.table.given_names)

    def argument_for(self, index: int) -> str:
        return argument_for(index, self.table.schema.names, self.table.given_names)

    def finish(self, results: Iterable[R], step: str) -> Iterator[R]:
        """Pass on one result for each chunk, then let go of the chunk unless there is room."""
        watched = self.executor.watch(results, step, len(self.chunks))
        for result, chunk in zip(watched, self.chunks, strict=True):
            if chunk.parsed and chunk not in self._kept:
                size = chunk.parsed.cells.get_total_buffer_size()
                if self._kept_bytes + size <= CACHE_BYTES:
                    self._kept.add(chunk)
                    self._kept_bytes += size
                else:
                    chunk.parsed = None
            yield result
