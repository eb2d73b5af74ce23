"""Hold each long text that repeats once, however many rows of a Parquet table have it.

The sample and the rows being grown stay in memory. With one dictionary for the whole table,
such a cell takes four bytes there.
"""

from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_foreign
from cksmote_cli.arrow_types import Array
from cksmote_cli.mapper import Mapper
from cksmote_cli.tables.parquet.piece import ParquetPiece
from cksmote_cli.tables.text_size import TEXT_TYPES

# The search is a pass of its own, so it is only for a table that is this large in memory, with
# rows this long, and this many times the size of its files.
_LARGE_TABLE_BYTES = 32 << 20
_LONG_ROW_BYTES = 256
_INFLATION = 16
# A column qualifies if its cells are this long on average, and repeat this often.
_LONG_CELL_BYTES = 128
_MIN_REPEATS = 2
# The search gives up on a column when its distinct values take more than this.
_MAX_DICTIONARY_BYTES = 64 << 20


def with_shared_dictionaries(pieces: list[ParquetPiece], mapper: Mapper) -> list[ParquetPiece]:
    """Return the pieces, set to read columns of long, repeated text as dictionary arrays."""
    n_rows = sum(piece.n_rows for piece in pieces)
    n_bytes = sum(piece.n_bytes for piece in pieces)
    stored_bytes = sum(file.size for file in {piece.file for piece in pieces})
    if n_bytes < max(_LARGE_TABLE_BYTES, _LONG_ROW_BYTES * n_rows, _INFLATION * stored_bytes):
        return pieces
    schema = pieces[0].schema
    distinct: dict[int, set[str | bytes]] = {
        index: set()
        for index, field in enumerate(schema)
        if field.type in TEXT_TYPES and not is_foreign(field)
    }
    if not distinct:
        return pieces
    total_bytes = dict.fromkeys(distinct, 0)
    distinct_bytes = dict.fromkeys(distinct, 0)
    for piece_values in mapper(partial(_distinct_values, list(distinct)), pieces):
        for index in list(distinct):
            values, n_column_bytes = piece_values[index]
            new_values = {value.as_py() for value in values} - distinct[index]
            distinct[index] |= new_values
            total_bytes[index] += n_column_bytes
            distinct_bytes[index] += sum(map(len, new_values))
            if distinct_bytes[index] > _MAX_DICTIONARY_BYTES:
                del distinct[index]
        if not distinct:
            return pieces
    dictionaries = {
        index: pa.array(sorted(values), schema.field(index).type)
        for index, values in distinct.items()
        if total_bytes[index]
        >= max(_LONG_CELL_BYTES * n_rows, _MIN_REPEATS * distinct_bytes[index])
    }
    return [replace(piece, dictionaries=dictionaries) for piece in pieces]


def _distinct_values(columns: list[int], piece: ParquetPiece) -> dict[int, tuple[Array, int]]:
    """Return each column's distinct values in the piece, and its size in bytes."""
    cells = piece.read().cells
    return {
        index: (pc.unique(cells.column(index)).drop_null(), cells.column(index).nbytes)
        for index in columns
    }
