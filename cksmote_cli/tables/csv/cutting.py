"""Cut the data of a CSV file into ranges of whole records, each small enough to parse at once."""

from collections.abc import Callable, Iterator

import numpy as np

from cksmote_cli.tables.compressed_ranges import ByteStream
from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import MAX_RECORD_BYTES, TOO_LONG, Dialect
from cksmote_cli.tables.csv.lines import error_at
from cksmote_cli.tables.input_file import InputFile

# Far below the limit on a record, so that only a very long one needs measuring.
_MAX_BUFFER_BYTES = MAX_RECORD_BYTES // 4
# Finding records takes some 100 bytes a line, so very short or blank lines get smaller pieces.
_SHORT_LINE_UNITS = 4
_SHORT_LINES_PIECE_BYTES = 1 << 18
# The length of a buffer's lines is estimated from the start of each step.
_PROBE_STEP = 4096
_PROBE_UNITS = 128


def cut_offsets(
    file: InputFile,
    dialect: Dialect,
    start: int,
    piece_bytes: int,
    check: Callable[[bytes], None] | None = None,
) -> list[int]:
    """Return rising offsets from `start` to the file's end, about `piece_bytes` apart.

    Each is the start of a record. A record over the size limit is refused. `check` is shown all
    the bytes, in stretches that begin at the start of a record.
    """
    cuts = [start]
    boundary, pending = start, b""  # the last known start of a record, and the bytes after it
    is_piece_full = False
    with file.stream(start) as stream:
        for buffer, has_short_lines in _buffers(stream, dialect, piece_bytes):
            if is_piece_full and boundary > cuts[-1]:
                cuts.append(boundary)
            pending += buffer
            if check:
                check(pending)
            if len(pending) > MAX_RECORD_BYTES:
                _check_record_sizes(pending, file, dialect, boundary)
            n_whole = records.whole_record_bytes(pending, dialect)
            boundary, pending = boundary + n_whole, pending[n_whole:]
            is_piece_full = has_short_lines or boundary + len(pending) - cuts[-1] >= piece_bytes
    return [*cuts, boundary + len(pending)]


def _buffers(
    stream: ByteStream, dialect: Dialect, piece_bytes: int
) -> Iterator[tuple[bytes, bool]]:
    """Yield the stream's bytes in buffers, each with whether its lines are very short."""
    while buffer := stream.read(min(piece_bytes, _MAX_BUFFER_BYTES)):
        units = dialect.units(buffer)
        probes = units[: len(units) - len(units) % _PROBE_STEP].reshape(-1, _PROBE_STEP)
        probed = probes[:, :_PROBE_UNITS].ravel()
        if _SHORT_LINE_UNITS * records.count_line_ends(probed) <= len(probed):
            yield buffer, False
        else:
            for start in range(0, len(buffer), _SHORT_LINES_PIECE_BYTES):
                yield buffer[start : start + _SHORT_LINES_PIECE_BYTES], True


def _check_record_sizes(raw: bytes, file: InputFile, dialect: Dialect, offset: int) -> None:
    """Refuse the first record of `raw` if it is too long. The others fit in one buffer."""
    units = dialect.units(raw)[: MAX_RECORD_BYTES // len(dialect.encode("\n")) + 1]
    is_end = (units == ord("\n")) | (units == ord("\r"))
    ends = np.flatnonzero(is_end)
    if not len(records.Quotes.find(units, dialect).outside(ends)):
        raise error_at(file, dialect, offset, TOO_LONG)
