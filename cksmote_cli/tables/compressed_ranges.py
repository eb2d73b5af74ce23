"""Read any range of a compressed file, although it can only be unpacked from its start.

A cluster's workers need this, as they make no temporary copy. A stream is kept where it stopped,
so each thread unpacks a file about once in a pass, and holds only a piece of it.
"""

from collections.abc import Callable, Hashable
from contextlib import closing
from typing import Protocol

from cksmote_cli.tables.idle_readers import IdleReaders

_SKIP_BYTES = 1 << 20
# A file's last lines are examined from the end backwards, so this much is kept before a range.
_LOOK_BACK_BYTES = 1 << 20
# Each idle stream holds the last range that it gave.
_MAX_IDLE_STREAMS = 16


class ByteStream(Protocol):
    """Gives as many bytes as are asked for, until its end."""

    def read(self, n_bytes: int, /) -> bytes: ...

    def close(self) -> None: ...


# Each stream is kept with the bytes that it gave last, under the offset of the first of them.
_IDLE: IdleReaders[tuple[ByteStream, bytes]] = IdleReaders(_MAX_IDLE_STREAMS)


def skip(stream: ByteStream, n_bytes: int) -> None:
    """Pass over the next `n_bytes` without holding them."""
    for done in range(0, n_bytes, _SKIP_BYTES):
        stream.read(min(n_bytes - done, _SKIP_BYTES))


def read_range(
    file: Hashable, open_stream: Callable[[], ByteStream], start: int, stop: int
) -> bytes:
    """Return the bytes from `start` to `stop`. `file` must differ once the content may differ."""
    if start <= _LOOK_BACK_BYTES:  # starting afresh is cheap, and small files then stay closed
        with closing(open_stream()) as stream:
            return stream.read(stop)[start:]
    held_start, (stream, held) = _IDLE.take(file, start) or (0, (open_stream(), b""))
    held_stop = held_start + len(held)
    if stop > held_stop:
        new_start = max(start - _LOOK_BACK_BYTES, held_start)
        skip(stream, new_start - held_stop)
        held = held[new_start - held_start :] + stream.read(stop - max(new_start, held_stop))
        held_start = new_start
    _IDLE.put(file, held_start, (stream, held))
    return held[start - held_start : stop - held_start]
