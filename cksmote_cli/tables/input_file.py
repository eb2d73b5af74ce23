"""One file of the input."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias, cast

import pyarrow as pa

from cksmote_cli.arrow_types import Array
from cksmote_cli.messages import printable
from cksmote_cli.tables.archives import MemberStream
from cksmote_cli.tables.compressed_ranges import ByteStream, read_range, skip
from cksmote_cli.tables.compression import Compression
from cksmote_cli.tables.failures import changed_while_read, failing_as
from cksmote_cli.tables.location import Location

# The `key=value` folders above a file, outermost first. None is a missing value.
Partition: TypeAlias = tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class InputFile:
    """A file to read. `compression`, `member` and `size` are set once it is recognised.

    Attributes:
        member: The name of the table inside the file, if that is a zip archive.
        size: In stored bytes.
        run_key: Keeps a cluster's worker from going on with a stream that an earlier run opened.
    """

    location: Location
    partition: Partition = ()
    compression: Compression | None = None
    member: str | None = None
    size: int = 0
    run_key: str = field(default_factory=secrets.token_hex, repr=False)

    @property
    def name(self) -> str:
        name = self.location.name
        return name if self.member is None else f"{name}/{printable(self.member)}"

    @property
    def partition_keys(self) -> list[str]:
        return [key for key, _ in self.partition]

    @property
    def partition_values(self) -> list[str | None]:
        return [value for _, value in self.partition]

    def partition_cells(self, n_rows: int) -> list[Array]:
        """Return a column of text for each `key=value` folder."""
        return [pa.repeat(pa.scalar(value, pa.string()), n_rows) for value in self.partition_values]

    def without_keys(self, stored_names: list[str]) -> Self:
        """Return the file without the `key=value` folders that repeat a column of its own."""
        stored = {name.strip() for name in stored_names}
        return replace(
            self, partition=tuple(pair for pair in self.partition if pair[0] not in stored)
        )

    @property
    def is_compressed(self) -> bool:
        return self.compression is not None or self.member is not None

    @contextmanager
    def stream(self, start: int = 0) -> Iterator[ByteStream]:
        """Open the uncompressed bytes at `start`. A failure in the block is one to read them."""
        with failing_as(f"read {self.name}"), closing(self._open()) as stream:
            if self.is_compressed:
                skip(stream, start)
            else:
                cast(pa.NativeFile, stream).seek(start)
            yield stream

    def read(self, start: int, stop: int) -> bytes:
        """Return the uncompressed bytes from `start` to `stop`."""
        if self.is_compressed:
            with failing_as(f"read {self.name}"):
                return read_range(self, self._open, start, stop)
        with self.stream(start) as stream:
            return stream.read(stop - start)

    def read_unchanged(self, start: int, stop: int) -> bytes:
        """Return a range that the file was found to have, or raise `DataError` if it has shrunk."""
        raw = self.read(start, stop)
        if len(raw) != stop - start:
            raise changed_while_read(self.name)
        return raw

    def _open(self) -> ByteStream:
        stored = self.location.open_input()
        if self.member is not None:
            return MemberStream(stored, self.member)
        if self.compression:
            return pa.CompressedInputStream(stored, self.compression.codec)
        return stored
