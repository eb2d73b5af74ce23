"""A piece of a Parquet table: some whole row groups, or one batch of a large one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cksmote_cli.arrays import as_array, is_text
from cksmote_cli.arrow_types import Array, ChunkedArray, Field
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.parquet.batch_readers import BatchReaders
from cksmote_cli.tables.table import Rows

# Without a buffer, Arrow loads a column's whole chunk before it decodes a page.
_LOCAL_BUFFER_BYTES = 1 << 16
_STORE_BUFFER_BYTES = 1 << 20
# One for each process, because a cluster's workers get each piece afresh.
_READERS = BatchReaders()


def open_whole(file: InputFile, int96_unit: str) -> pq.ParquetFile:
    """Open a file to read whole row groups."""
    return _open(file, int96_unit, pre_buffer=not file.location.is_local)


def open_by_page(file: InputFile, int96_unit: str, **options: Any) -> pq.ParquetFile:
    """Open a file to read a few rows at a time."""
    n_bytes = _LOCAL_BUFFER_BYTES if file.location.is_local else _STORE_BUFFER_BYTES
    return _open(file, int96_unit, pre_buffer=False, buffer_size=n_bytes, **options)


def _open(file: InputFile, int96_unit: str, **options: Any) -> pq.ParquetFile:
    return pq.ParquetFile(
        file.location.open_input(),
        coerce_int96_timestamp_unit=int96_unit,
        page_checksum_verification=True,
        **options,
    )


@dataclass(frozen=True)
class Batch:
    """One of a row group's batches of `size` rows. `group_key` differs for every group and run."""

    group_key: str
    position: int
    size: int
    is_last: bool


@dataclass(frozen=True)
class ParquetPiece:
    """Some row groups of a file, or with `batch`, a part of one.

    Attributes:
        n_bytes: The size in memory.
        column_order: Where the file has each of the table's stored columns.
        dictionaries: For each column of long, repeated text, the table's distinct values.
    """

    file: InputFile
    row_groups: list[int]
    n_rows: int
    n_bytes: int
    column_order: list[int]
    schema: pa.Schema
    int96_unit: str
    batch: Batch | None = None
    dictionaries: dict[int, Array] = field(default_factory=dict, repr=False)

    def read(self) -> Rows:
        stored = self._checked_cells()
        first_cell = np.zeros(self.n_rows, np.int8)
        folder_columns = [
            pa.array([value], pa.string()).cast(self.schema.field(key).type).take(first_cell)
            for key, value in self.file.partition
            if key not in stored.column_names
        ]
        columns = [
            self._converted(stored.column(position), self.schema.field(index))
            for index, position in enumerate(self.column_order)
        ]
        cells = pa.RecordBatch.from_arrays(columns + folder_columns, schema=self.schema)
        for index, values in self.dictionaries.items():
            indices = pc.index_in(cells.column(index), values)
            column = pa.DictionaryArray.from_arrays(indices, values)
            cells = cells.set_column(index, self.schema.field(index).with_type(column.type), column)
        return Rows(cells)

    def _converted(self, column: ChunkedArray, field: Field) -> Array:
        """Return a stored column as one array in the table's type."""
        if column.type == field.type:
            return as_array(column)
        if column.null_count == len(column):  # not every type can be cast to
            return cast(Array, pa.nulls(len(column), field.type))
        with failing_as(f"read {quoted(field.name)} in {self.file.name} as {field.type}"):
            return as_array(column.cast(field.type))

    def _checked_cells(self) -> pa.Table:
        """Return the stored cells, or raise `DataError` if they are damaged."""
        with failing_as(f"read {self.file.name}"):
            cells = self._stored_cells()
            if cells is None or any(len(column) != self.n_rows for column in cells.columns):
                raise DataError(
                    f"Cannot read {self.file.name}: it is damaged, and does not hold "
                    "as many rows as its footer says."
                )
            for column in cells.columns:
                column.validate(full=is_text(column.type))  # damaged text would fail much later
        return cells

    def _stored_cells(self) -> pa.Table | None:
        batch = self.batch
        if batch is None:
            with open_whole(self.file, self.int96_unit) as reader:
                return reader.read_row_groups(self.row_groups)

        def start() -> Iterator[pa.RecordBatch]:
            with open_by_page(self.file, self.int96_unit) as reader:
                yield from reader.iter_batches(batch.size, self.row_groups)

        cells = _READERS.read(batch.group_key, start, batch.position, is_last=batch.is_last)
        return None if cells is None else pa.Table.from_batches([cells])
