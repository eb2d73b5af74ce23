"""Where the records of a CSV file end, given that a quoted cell may hold anything.

All functions take code units that begin at the start of a record.
"""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.tables.csv.dialect import BLANKS, Dialect, Units

_LF, _CR, _SPACE, _TAB, _BACKSLASH = b"\n\r \t\\"
# A buffer's last record is sought in this many units, unless their quotes leave it in doubt.
_TAIL_UNITS = 1 << 15
# Scans of every piece work on this many units at a time, which stay in the processor's cache.
_CACHED_UNITS = 1 << 17


@dataclass(frozen=True)
class Quotes:
    """The runs of quotes that can open or close a cell, and whether one is open after each.

    A run of even length changes nothing. An odd one at the start of a cell flips the state. Any
    other odd one leaves no cell open: it either closes one or is plain text, as in 5'8".
    """

    starts: IntArray
    stops: IntArray
    flips: BoolArray
    open_after: BoolArray

    @classmethod
    def find(cls, units: Units, dialect: Dialect) -> "Quotes":
        positions = np.flatnonzero(units == ord(dialect.quote))
        if dialect.backslash_escapes:
            _, escaped = _odd_runs(np.flatnonzero(units == _BACKSLASH))
            positions = np.setdiff1d(positions, escaped)
        starts, stops = _odd_runs(positions)
        flips = (starts == 0) | _is_border(units[starts - 1], dialect)
        if dialect.padded:
            flips |= (units[starts - 1] == _SPACE) & (units[starts - 2] == ord(dialect.delimiter))
        n_flips = np.cumsum(flips)
        since_reset = n_flips - np.maximum.accumulate(np.where(flips, 0, n_flips))
        return cls(starts, stops, flips, since_reset % 2 == 1)

    def outside(self, positions: IntArray) -> IntArray:
        """Return those of `positions` that lie in no quoted cell."""
        inside = np.append(False, self.open_after)[np.searchsorted(self.starts, positions)]
        return np.asarray(positions[~inside])


def runs(positions: IntArray) -> tuple[IntArray, IntArray]:
    """Return the starts and stops of the runs of consecutive positions."""
    # Padding each end with a position two away makes it the end of a run.
    starts = positions[np.diff(positions, prepend=-2) > 1]
    stops = positions[np.diff(positions, append=positions[-1:] + 2) > 1] + 1
    return starts, stops


def _odd_runs(positions: IntArray) -> tuple[IntArray, IntArray]:
    """Return the starts and stops of the odd-length runs of consecutive positions."""
    starts, stops = runs(positions)
    is_odd = (stops - starts) % 2 == 1
    return starts[is_odd], stops[is_odd]


def _is_border(units: Units, dialect: Dialect) -> BoolArray:
    """Return whether each unit ends a cell, unless it is quoted."""
    border = (units == ord(dialect.delimiter)) | (units == _LF) | (units == _CR)
    return np.asarray(border | (units == _TAB) if dialect.whitespace_delimited else border)


def line_ends(units: Units) -> IntArray:
    """Return the position of the last unit of each LF, CRLF or CR, quoted or not."""
    positions = np.flatnonzero((units == _LF) | (units == _CR))
    following = units[np.minimum(positions + 1, len(units) - 1)]
    return np.asarray(positions[(units[positions] == _LF) | (following != _LF)])


def count_line_ends(units: Units) -> int:
    """Return how many LF, CRLF and CR there are, several times faster than `line_ends` does."""
    n_ends = 0
    for start in range(0, len(units), _CACHED_UNITS):
        window = units[start : start + _CACHED_UNITS]
        n_ends += int(np.count_nonzero(window == _LF))
        if (is_cr := window == _CR).any():
            following = units[start + 1 : start + _CACHED_UNITS + 1]
            n_crlf = np.count_nonzero(is_cr[: len(following)] & (following == _LF))
            n_ends += int(np.count_nonzero(is_cr) - n_crlf)
    return n_ends


def is_filled(units: Units, blanks: str) -> BoolArray:
    """Return whether each unit is something other than one of the characters in `blanks`."""
    filled = np.ones(len(units), bool)
    for character in blanks:
        filled &= units != ord(character)
    return filled


def blank_records(units: Units, stops: IntArray, blanks: str = BLANKS) -> BoolArray:
    """Return whether each of the records that end at `stops` holds nothing but `blanks`."""
    starts = np.append(0, stops)[:-1]
    return np.asarray(~np.logical_or.reduceat(is_filled(units, blanks), starts))


def has_standard_quotes(units: Units, dialect: Dialect) -> bool:
    """Return whether every quote opens a cell, closes one, or is doubled inside one."""
    quote = ord(dialect.quote)
    n_quotes = 0
    for start in range(0, len(units), _CACHED_UNITS):
        positions = start + np.flatnonzero(units[start : start + _CACHED_UNITS] == quote)
        # Quotes open and close in turn, if a doubled one is read as closing and opening again.
        positions[n_quotes % 2 :: 2] -= 1
        positions[1 - n_quotes % 2 :: 2] += 1
        # At either end of the text, clipping makes a quote its own neighbour, which passes.
        outer = units.take(positions, mode="clip")
        if not (_is_border(outer, dialect) | (outer == quote)).all():
            return False
        n_quotes += len(positions)
    return n_quotes % 2 == 0


def record_bounds(units: Units, dialect: Dialect) -> tuple[IntArray, IntArray]:
    """Return where each record's cells stop, and where its line end stops."""
    last = Quotes.find(units, dialect).outside(line_ends(units))
    is_crlf = (last > 0) & (units[last] == _LF) & (units[last - 1] == _CR)
    cell_stops, stops = last - is_crlf, last + 1
    if len(units) > stops.max(initial=0):
        return np.append(cell_stops, len(units)), np.append(stops, len(units))
    return cell_stops, stops


def whole_record_bytes(raw: bytes, dialect: Dialect) -> int:
    """Return how many bytes of `raw` are records that have ended; 0 if none has."""
    units = dialect.units(raw)
    is_quoted = dialect.encode(dialect.quote) in raw
    for start in (max(len(units) - _TAIL_UNITS, 0), 0):
        ends = line_ends(units[start:])
        ends = ends[ends < len(units) - start - 1]  # a final CR may be half of a CRLF
        if is_quoted:
            quotes = Quotes.find(units[start:], dialect)
            ends = quotes.outside(ends)
            if start:
                # The state is known from the first reset on, whatever came before the window.
                # The window's first two runs may have lost their beginning, so they do not count.
                resets = quotes.starts[2:][~quotes.flips[2:]]
                ends = ends[ends > resets.min(initial=len(units))]
        if len(ends):
            return int(start + ends[-1] + 1) * units.itemsize
    return 0


def unclosed_quote(units: Units, dialect: Dialect) -> int | None:
    """Return the position of a quote that opens a cell which never properly ends.

    Left alone, it swallows rows: either all that follow, or those up to the next quoted cell,
    whose opening quote then seems to close it in the middle of a cell.
    """
    quotes = Quotes.find(units, dialect)
    opening = np.flatnonzero(quotes.open_after[:-1])
    starts, stops = quotes.starts[opening], quotes.stops[opening + 1]
    ends = line_ends(units)
    spans_lines = np.searchsorted(ends, starts) != np.searchsorted(ends, stops)
    following = np.pad(units, (0, 1), constant_values=_LF)[stops]
    suspects = starts[spans_lines & ~_is_border(following, dialect)]
    if len(suspects):
        return int(suspects[0])
    return int(quotes.starts[-1]) if quotes.open_after[-1:].any() else None


def without_padding(utf8: bytes, dialect: Dialect) -> bytes:
    """Return the same records with bare delimiters, the only spelling that Arrow reads."""
    units = np.frombuffer(utf8, np.uint8)
    quotes = Quotes.find(units, dialect)
    is_kept = np.ones(len(units), bool)
    if dialect.padded:
        pads = np.flatnonzero((units[:-1] == ord(dialect.delimiter)) & (units[1:] == _SPACE)) + 1
        is_kept[quotes.outside(pads)] = False
        return units[is_kept].tobytes()
    blanks = quotes.outside(np.flatnonzero((units == _SPACE) | (units == _TAB)))
    starts, stops = runs(blanks)
    # A run between two cells becomes one space, and a run at either end of a line nothing.
    framed = np.pad(units, 1, constant_values=_LF)
    before, after = framed[starts], framed[stops + 1]
    between_cells = starts[~_is_border(before, dialect) & ~_is_border(after, dialect)]
    is_kept[blanks] = False
    is_kept[between_cells] = True
    spaced = units.copy()
    spaced[between_cells] = _SPACE
    return spaced[is_kept].tobytes()
