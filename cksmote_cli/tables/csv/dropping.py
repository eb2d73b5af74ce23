"""Cut columns out of CSV records, and leave every other byte as it is."""

from collections.abc import Collection

import numpy as np

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import BOM, Dialect, Units

_SPACE, _TAB = b" \t"


def without_columns(raw: bytes, dialect: Dialect, dropped: Collection[int]) -> bytes:
    """Return the records in `raw` without their cells at the positions `dropped`.

    A record that is too short for a cell, such as a blank line, loses nothing.
    """
    if not dropped or not raw:
        return raw
    bom = dialect.encode(BOM) if dialect.encoding.startswith("utf") else b""
    if bom and raw.startswith(bom):
        return bom + without_columns(raw.removeprefix(bom), dialect, dropped)

    units = dialect.units(raw)
    cell_stops, stops = records.record_bounds(units, dialect)
    record_starts = np.append(0, stops[:-1])
    starts, ends = _separators(units, dialect, record_starts, cell_stops)
    first = np.searchsorted(starts, record_starts)
    n_separators = np.diff(first, append=len(starts))
    starts = np.append(starts, len(units))

    # Leading cells go with the separator after them, and any other with the one before it.
    n_leading = min(set(range(len(dropped) + 1)).difference(dropped))
    cuts = []
    if n_leading:
        rows = n_separators >= n_leading
        cuts.append((record_starts[rows], ends[first[rows] + n_leading - 1]))
    for column in set(dropped).difference(range(n_leading)):
        rows = n_separators >= column
        before = first[rows] + column - 1
        cuts.append((starts[before], np.minimum(starts[before + 1], cell_stops[rows])))

    # The cuts do not overlap, so their sorted ends delimit kept and cut stretches in turn.
    edges = np.sort(np.concatenate([[0, len(units)], *(side for cut in cuts for side in cut)]))
    is_kept: BoolArray = np.repeat(np.arange(len(edges) - 1) % 2 == 0, np.diff(edges))
    return units[is_kept].tobytes()


def _separators(
    units: Units, dialect: Dialect, record_starts: IntArray, cell_stops: IntArray
) -> tuple[IntArray, IntArray]:
    """Return the start and the end of whatever lies between each two cells of a record."""
    quotes = records.Quotes.find(units, dialect)
    if dialect.whitespace_delimited:
        blanks = quotes.outside(np.flatnonzero((units == _SPACE) | (units == _TAB)))
        starts, ends = records.runs(blanks)
        is_between_cells = ~np.isin(starts, record_starts) & ~np.isin(ends, cell_stops)
        return starts[is_between_cells], ends[is_between_cells]
    starts = quotes.outside(np.flatnonzero(units == ord(dialect.delimiter)))
    ends = starts + 1
    if dialect.padded:
        ends += units.take(ends, mode="clip") == _SPACE
    return starts, ends
