"""A table that is read piece by piece, whatever it is stored as."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pyarrow as pa

from cksmote_cli.columns.names import argument_for, find_column

# Large enough to hide the cost of a task, small enough that a few fit any memory.
PIECE_BYTES = 4 << 20
# A wide table gets larger pieces, because each column of a piece has a fixed cost.
_PIECE_BYTES_PER_COLUMN = 16 << 10


def piece_bytes(n_columns: int) -> int:
    return PIECE_BYTES * min(max(1, n_columns * _PIECE_BYTES_PER_COLUMN // (4 << 20)), 8)


@dataclass(frozen=True)
class Rows:
    """The data rows of a piece. In a CSV piece, `records` says which record each row is."""

    cells: pa.RecordBatch
    skipped: Counter[str] = field(default_factory=Counter)
    records: np.ndarray | None = None


class Piece(Protocol):
    def read(self) -> Rows: ...


@dataclass(frozen=True)
class Table:
    """`schema` has unique names. `given_names` are the file's own: None without a header.

    `untyped` cells are text as typed into a CSV file, which may well spell numbers.
    `largest_piece` is in bytes, where the file and not `piece_bytes` decides it.
    `notes` and `warnings` are what opening the table has to tell the user.
    """

    name: str
    schema: pa.Schema
    pieces: Sequence[Piece]
    given_names: list[str] | None = None
    untyped: bool = False
    index_columns: frozenset[int] = frozenset()
    partition_columns: frozenset[int] = frozenset()
    largest_piece: int = 0
    description: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    extension: str = ".parquet"
    is_comma_delimited: bool = False

    def column_index(self, name: str | int, flag: str) -> int:
        """Return the column that the user means with `flag`, or raise `UsageError`."""
        if isinstance(name, int):
            return name
        return find_column(name, flag, self.schema.names, self.given_names)

    def column_argument(self, index: int) -> str:
        """Return what the user can type to name a column."""
        return argument_for(index, self.schema.names, self.given_names)


def unique_names(names: Sequence[str]) -> list[str]:
    """An empty name becomes `column3`, after its place; a second `x` becomes `x.1`."""
    taken, unique = set(names), []
    seen: Counter[str] = Counter()
    for place, given in enumerate(names, 1):
        name = stem = given if given.strip() else f"column{place}"
        while (seen[stem] or stem != given) and name in taken:
            seen[stem] = max(seen[stem], 1)
            name = f"{stem}.{seen[stem]}"
            seen[stem] += name in taken
        seen[stem] += 1
        taken.add(name)
        unique.append(name)
    return unique
