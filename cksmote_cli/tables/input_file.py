"""One file of the input."""

from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa

from cksmote_cli.tables.compression import Compression
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.location import Location

# The `key=value` folders above a file, outermost first. None is a missing value.
Partition: TypeAlias = tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class InputFile:
    """A file to read. `compression` and `size`, in stored bytes, are set once it is recognised."""

    location: Location
    partition: Partition = ()
    compression: Compression | None = None
    size: int = 0

    @property
    def name(self) -> str:
        return self.location.name

    @property
    def partition_keys(self) -> list[str]:
        return [key for key, _ in self.partition]

    @property
    def partition_values(self) -> list[str | None]:
        return [value for _, value in self.partition]

    def stream(self) -> pa.NativeFile:
        """Open the uncompressed bytes at their start."""
        stored = self.location.open_input()
        if self.compression:
            return pa.CompressedInputStream(stored, self.compression.codec)
        return stored

    def read(self, start: int, stop: int) -> bytes:
        """Return the uncompressed bytes from `start` to `stop`."""
        with failing_as(f"read {self.name}"), self.stream() as stream:
            if self.compression:
                return stream.read(stop)[start:]
            stream.seek(start)
            return stream.read(stop - start)
