"""A table that is read piece by piece, whatever it is stored as."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.columns.lookup import argument_for, find_column
from cksmote_cli.errors import DataError

if TYPE_CHECKING:
    from cksmote_cli.tables.format import TableFormat
    from cksmote_cli.tables.input_file import InputFile

# Far above real use, and low enough to refuse a file that is not a table before memory runs out.
MAX_COLUMNS = 10_000
# Large enough to hide the cost of a task, small enough that a few fit any memory.
PIECE_BYTES = 4 << 20
# Each column of a piece has a fixed cost, so with more columns than this a piece grows in step...
_COLUMNS_PER_USUAL_PIECE = 200
# ...up to this many times its usual size.
_MAX_PIECE_MULTIPLE = 8


@dataclass(frozen=True)
class Rows:
    """The data rows of a piece.

    Attributes:
        skipped: How many of the piece's lines are not data, by reason.
        records: Which of the piece's records each row is, in a format whose bytes can be copied.
    """

    cells: pa.RecordBatch
    skipped: Counter[str] = field(default_factory=Counter)
    records: IntArray | None = None


class Piece(Protocol):
    """A stored range of a file, which can be read on any thread or machine."""

    @property
    def file(self) -> "InputFile | None":
        """The file that holds the piece, or None if it is in memory."""

    def read(self) -> Rows: ...


@dataclass(frozen=True)
class Table:
    """An opened table. Its rows are in its pieces.

    Attributes:
        schema: The columns, under unique names.
        given_names: The file's own names, or None if it has no header.
        format: The format of its files, which `Source` sets. None for a table in memory.
        index_columns: The columns that hold a pandas index.
        partition_columns: The columns that come from `key=value` folders.
        filler_columns: The nameless, empty columns that separators at the ends of lines make.
        declared_label: The column that the file itself names as the class, if it does.
        declared_types: What the header of a text file says of its columns.
        largest_piece: In bytes, where the file and not `piece_bytes` decides it.
        description: How the table is stored, for the report.
        notes, warnings: What opening the table has to tell the user.
        is_comma_delimited: Whether commas separate the cells, and so are unlikely decimal marks.
    """

    name: str
    schema: pa.Schema
    pieces: Sequence[Piece]
    given_names: list[str] | None = None
    format: "TableFormat | None" = None
    index_columns: frozenset[int] = frozenset()
    partition_columns: frozenset[int] = frozenset()
    filler_columns: frozenset[int] = frozenset()
    declared_label: int | None = None
    declared_types: dict[int, DeclaredType] = field(default_factory=dict)
    largest_piece: int = 0
    description: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_comma_delimited: bool = False

    @property
    def untyped(self) -> bool:
        """Whether every cell is text, which may well spell a number."""
        return self.format is not None and not self.format.stores_types

    @property
    def extension(self) -> str:
        """The usual ending of a file in the table's format."""
        return self.format.extensions[0] if self.format else ""

    def column_index(self, name: str | int, flag: str) -> int:
        """Return the column that the user means with `flag`, or raise `UsageError`."""
        if isinstance(name, int):
            return name
        return find_column(name, flag, self.schema.names, self.given_names)

    def column_argument(self, index: int) -> str:
        """Return what the user can type to name a column."""
        return argument_for(index, self.schema.names, self.given_names)


def piece_bytes(n_columns: int) -> int:
    """Return the size to aim at for the pieces of a table of this width."""
    multiple = min(max(n_columns / _COLUMNS_PER_USUAL_PIECE, 1), _MAX_PIECE_MULTIPLE)
    return int(multiple * PIECE_BYTES)


def check_width(file_name: str, n_columns: int) -> None:
    """Raise `DataError` if a file has too many columns."""
    if n_columns > MAX_COLUMNS:
        raise DataError(f"{file_name} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def unique_names(names: Sequence[str]) -> list[str]:
    """Return distinct names: an empty third one becomes `column3`, and a second `x` is `x.1`."""
    taken = set(names)
    kept: set[str] = set()
    last_suffix: Counter[str] = Counter()
    unique = []
    for position, given in enumerate(names, 1):
        name = stem = given if given.strip() else f"column{position}"
        if stem == given and given not in kept:
            kept.add(given)
        else:
            while name in taken:
                last_suffix[stem] += 1
                name = f"{stem}.{last_suffix[stem]}"
        taken.add(name)
        unique.append(name)
    return unique
