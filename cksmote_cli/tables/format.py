"""What a file format provides. Nothing outside a format's package knows more about it than this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, Protocol, TypeVar

import pyarrow as pa

from cksmote_cli.array_types import BoolArray
from cksmote_cli.arrow_types import Array, Field
from cksmote_cli.mapper import Mapper
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.compression import Compression
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Piece, Rows, Table

# Some rows, made ready for a file. Each writer chooses the type, such as bytes.
Segment = TypeVar("Segment")


@dataclass(frozen=True)
class Suffixes:
    """What the end of an output's name says, as in `.tsv` and `.gz`."""

    extension: str
    compression: Compression | None


@dataclass(frozen=True)
class OutputSpec:
    """What an output will hold.

    Attributes:
        schema: The table's own columns, without those that are dropped.
        source: The input that the rows come from, whose style a writer may follow.
        added_fields: Columns that follow the table's own.
        n_rows: The number of rows in the whole output.
        distinct_columns: The columns whose values seldom repeat.
        dropped_columns: The columns of `source` that are left out, by their position in it.
    """

    schema: pa.Schema
    source: Table | None = None
    added_fields: tuple[Field, ...] = ()
    n_rows: int = 0
    distinct_columns: frozenset[int] = frozenset()
    dropped_columns: frozenset[int] = frozenset()

    @property
    def full_schema(self) -> pa.Schema:
        """The schema with the added fields."""
        schema = self.schema
        for field in self.added_fields:
            schema = schema.append(field)
        return schema


@dataclass(frozen=True)
class OriginalRows:
    """The rows of one piece of the input that go to an output.

    Attributes:
        read: Returns the piece's parsed rows, from the cache if they are there.
        is_wanted: Which rows go, or None if all do.
        added_cells: For each added field, one text for all these rows, or a cell for each.
        with_other_lines: Whether lines that are not data, such as blank ones, go too.
    """

    piece: Piece
    read: Callable[[], Rows]
    is_wanted: BoolArray | None
    added_cells: tuple[str | Array, ...]
    with_other_lines: bool


class Writer(Protocol[Segment]):
    """Writes the files of one output. Segments are made on any thread or machine, in any order."""

    def serialize(self, cells: pa.RecordBatch) -> Segment:
        """Return a segment with these rows, which include the added fields."""

    def copy(self, rows: OriginalRows) -> Segment | None:
        """Return a segment with the rows' stored bytes, or None to have them serialized."""
        return None

    def write(self, stream: BinaryIO, segments: Iterable[Segment]) -> None:
        """Write one whole file. If `segments` raises, what was written must not pass for whole."""


class TableFormat(Protocol):
    """A file format.

    Attributes:
        name: As messages show it. In lower case, it is the value of `--output-format`.
        extensions: The endings that ask for this format. The first is given to a folder's parts.
        stores_types: False if every cell is text, which may well spell a number.
        compresses_itself: Whether an ending such as `.gz` is refused on an output.
        needs_local_copy: Whether a file in a store is downloaded first, because every pass reads
            all its bytes.
    """

    name: str
    extensions: tuple[str, ...]
    stores_types: bool
    compresses_itself: bool
    needs_local_copy: bool

    def recognises(self, start: bytes, name: str) -> bool:
        """Return whether a file's first bytes, uncompressed, have this format's mark."""
        return False

    def open(
        self, name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper
    ) -> Table:
        """Return the table that `files` hold together. Messages call it `name`."""

    def writer(self, spec: OutputSpec, suffixes: Suffixes) -> Writer[Any]:
        """Return a writer, or raise `DataError` if the format cannot hold a column."""
