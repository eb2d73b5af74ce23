"""Keep parsed pieces of a table between passes, for as long as they all fit."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import pyarrow as pa

from cksmote_cli import memory_cap
from cksmote_cli.tables.table import Piece, Rows

Result = TypeVar("Result")

# Parsed pieces are kept up to this size. The others are parsed again in each pass.
CACHE_BYTES = 320 << 20
# Under a `ulimit` below this, no memory is spent on keeping them.
_MIN_MEMORY_CAP = 8 * CACHE_BYTES


class CachedPiece:
    """A piece that is parsed when it is first read, and kept until it is released."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self._rows: Rows | None = None

    def read(self) -> Rows:
        rows = self._rows = self._rows or self.piece.read()
        return rows

    @property
    def cached_bytes(self) -> int:
        return self._rows.cells.get_total_buffer_size() if self._rows else 0

    def release(self) -> None:
        self._rows = None

    def __reduce__(self) -> tuple[Any, ...]:
        return CachedPiece, (self.piece,)  # a remote worker reads the storage itself


class PieceCache:
    """The pieces of one table. It is the only state that the passes share."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = [CachedPiece(piece) for piece in pieces]
        self._max_bytes = CACHE_BYTES
        self._has_overflowed = memory_cap.is_below(_MIN_MEMORY_CAP)

    @property
    def _n_bytes(self) -> int:
        return sum(piece.cached_bytes for piece in self.pieces)

    def limit_to(self, max_bytes: int) -> None:
        """Keep no table of over `max_bytes` from now on, and release one that is kept already."""
        self._max_bytes = min(self._max_bytes, max_bytes)
        self.make_room_for(0)

    def give_way_to(self, share: float) -> None:
        """Empty the cache in the next pass, if it and a copy of this share of it would not fit."""
        self._has_overflowed |= self._n_bytes * (1 + share) > self._max_bytes

    def make_room_for(self, n_bytes: int) -> None:
        """Give the memory back now, unless the whole table fits beside `n_bytes` of other data."""
        self._has_overflowed |= self._n_bytes + n_bytes > self._max_bytes
        if self._has_overflowed:
            for piece in self.pieces:
                piece.release()
            pa.default_memory_pool().release_unused()

    def releasing(self, results: Iterable[Result]) -> Iterator[Result]:
        """Pass on one result for each piece, and release the piece unless there is room for it.

        A table that turns out not to fit gives all its memory back in the next pass.
        """
        room = 0 if self._has_overflowed else self._max_bytes
        for result, piece in zip(results, self.pieces, strict=True):
            room -= piece.cached_bytes
            if room < 0:
                piece.release()
                self._has_overflowed = True
            yield result
