"""Hold each long text that repeats once, however many rows of a Parquet table have it.

The sample and the rows being grown stay in memory. With one dictionary for the whole table,
such a cell takes four bytes there.
"""

from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_foreign
from cksmote_cli.mapper import Mapper
from cksmote_cli.tables.parquet_piece import ParquetPiece

# The search is a pass of its own, so it is only for a table that is this large in memory, with
# rows this long, and this many times the size of its files.
_LARGE_TABLE_BYTES = 32 << 20
_LONG_ROW_BYTES = 256
_INFLATION = 16
# A column qualifies if its cells are this long on average, and repeat this often.
_LONG_CELL_BYTES = 128
_REPEATS = 2
# The search gives up on a column when its distinct values take more than this.
_MOST_DICTIONARY_BYTES = 64 << 20
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def with_shared_dictionaries(pieces: list[ParquetPiece], mapper: Mapper) -> list[ParquetPiece]:
    """Return the pieces, set to read columns of long, repeated text as dictionary arrays."""
    n_rows = sum(piece.n_rows for piece in pieces)
    n_bytes = sum(piece.n_bytes for piece in pieces)
    stored_bytes = sum(file.size for file in {piece.file for piece in pieces})
    if n_bytes < max(_LARGE_TABLE_BYTES, _LONG_ROW_BYTES * n_rows, _INFLATION * stored_bytes):
        return pieces
    schema = pieces[0].schema
    distinct: dict[int, set[str | bytes]] = {
        at: set()
        for at, field in enumerate(schema)
        if field.type in _TEXT_TYPES and not is_foreign(field)
    }
    if not distinct:
        return pieces
    total_bytes, distinct_bytes = dict.fromkeys(distinct, 0), dict.fromkeys(distinct, 0)
    for found in mapper(partial(_distinct_values, list(distinct)), pieces):
        for at in list(distinct):
            values, n_column_bytes = found[at]
            new_values = set(values.to_pylist()) - distinct[at]
            distinct[at] |= new_values
            total_bytes[at] += n_column_bytes
            distinct_bytes[at] += sum(map(len, new_values))
            if distinct_bytes[at] > _MOST_DICTIONARY_BYTES:
                del distinct[at]
        if not distinct:
            return pieces
    dictionaries = {
        at: pa.array(sorted(values), schema.field(at).type)
        for at, values in distinct.items()
        if total_bytes[at] >= max(_LONG_CELL_BYTES * n_rows, _REPEATS * distinct_bytes[at])
    }
    return [replace(piece, dictionaries=dictionaries) for piece in pieces]


def _distinct_values(columns: list[int], piece: ParquetPiece) -> dict[int, tuple[pa.Array, int]]:
    """Return each column's distinct values in the piece, and its size in bytes."""
    cells = piece.read().cells
    return {
        at: (pc.unique(cells.column(at)).drop_null(), cells.column(at).nbytes) for at in columns
    }
