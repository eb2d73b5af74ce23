"""Find the last columns of a CSV table that exist only because separators end its lines."""

from functools import partial
from itertools import takewhile

import numpy as np

from cksmote_cli.arrays import text_bytes
from cksmote_cli.mapper import Mapper
from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import BLANKS
from cksmote_cli.tables.csv.header import Preamble
from cksmote_cli.tables.csv.piece import CsvPiece


def filler_columns(preamble: Preamble, pieces: list[CsvPiece], mapper: Mapper) -> frozenset[int]:
    """Return the last columns that have no name, and no value in any row."""
    width = len(preamble.names)
    first_rows = [preamble.names, *(row.cells for row in preamble.data)]

    def starts_empty(column: int) -> bool:
        return not any(row[column].strip(BLANKS) for row in first_rows if len(row) == width)

    n_columns = len(list(takewhile(starts_empty, range(width - 1, 0, -1))))
    if n_columns:
        n_columns = min(mapper(partial(_n_empty_columns, n_columns), pieces), default=0)
    return frozenset(range(width - n_columns, width))


def _n_empty_columns(at_most: int, piece: CsvPiece) -> int:
    """Return how many of the piece's last columns have no value."""
    if _lines_end_in_separators(piece, at_most):  # nearly always, and far faster than parsing
        return at_most
    last_first = piece.read().cells.columns[piece.width - at_most : piece.width][::-1]
    is_empty = (not text_bytes(cells).to_pybytes().strip() for cells in last_first)
    return len(list(takewhile(bool, is_empty)))


def _lines_end_in_separators(piece: CsvPiece, n_separators: int) -> bool:
    units = piece.dialect.units(piece.raw())
    cell_stops, _ = records.record_bounds(units, piece.dialect)
    last_units = units.take(cell_stops[:, None] - np.arange(1, n_separators + 1), mode="clip")
    return bool((last_units == ord(piece.dialect.delimiter)).all())
