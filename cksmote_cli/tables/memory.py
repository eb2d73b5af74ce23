"""A table whose rows are already in memory."""

from dataclasses import dataclass

import pyarrow as pa

from cksmote_cli.arrays import workable
from cksmote_cli.tables.table import Rows, Table, piece_bytes


@dataclass(frozen=True)
class _MemoryPiece:
    cells: pa.RecordBatch
    file: None = None

    def read(self) -> Rows:
        return Rows(self.cells)


def table_in_memory(cells: pa.RecordBatch) -> Table:
    """Return `cells` as a table, in pieces of the usual size."""
    if (schema := workable(cells.schema)) != cells.schema:
        cells = cells.cast(schema)
    rows_per_piece = max(len(cells) * piece_bytes(cells.num_columns) // max(cells.nbytes, 1), 1)
    pieces = [
        _MemoryPiece(cells.slice(start, rows_per_piece))
        for start in range(0, len(cells), rows_per_piece)
    ]
    return Table("the table", cells.schema, pieces, given_names=cells.schema.names)
