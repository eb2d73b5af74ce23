"""A table whose rows are already in memory."""

from dataclasses import dataclass

import pyarrow as pa

from cksmote_cli.arrays import workable
from cksmote_cli.tables.table import Rows, Table, piece_bytes


@dataclass(frozen=True)
class _MemoryPiece:
    cells: pa.RecordBatch

    def read(self) -> Rows:
        return Rows(self.cells)


def table_in_memory(cells: pa.RecordBatch) -> Table:
    cells = cells.cast(workable(cells.schema))
    n_rows = max(len(cells) * piece_bytes(cells.num_columns) // max(cells.nbytes, 1), 1)
    pieces = [_MemoryPiece(cells.slice(start, n_rows)) for start in range(0, len(cells), n_rows)]
    return Table("the table", cells.schema, pieces, given_names=cells.schema.names)
