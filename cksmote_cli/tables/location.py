"""A path or a URI of `pyarrow.fs`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pyarrow as pa

from cksmote_cli.errors import DataError, without_secrets

STANDARD_STREAM = "-"
_URI = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")


@cache
def _resolve(uri: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem

    try:
        store, path = FileSystem.from_uri(uri)
    except (pa.ArrowException, OSError) as error:
        # Arrow quotes a URI that it cannot parse, in ways that hide where the secret ends.
        reason = "not a URI that pyarrow reads" if "@" in uri else without_secrets(str(error))
        raise DataError(f"Cannot open {without_secrets(uri)}: {reason}") from None
    return store, path.rstrip("/")


@dataclass(frozen=True)
class Location:
    """`path` is absolute, or lies in the store that `uri` opens. Only `name` may be shown."""

    name: str
    path: str
    uri: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, address: str) -> "Location":
        if not _URI.match(address):
            return cls(address, os.path.abspath(address))
        store, path = _resolve(address)
        return cls(without_secrets(address), path, None if store.type_name == "local" else address)

    @property
    def store(self) -> Any:
        assert self.uri is not None
        return _resolve(self.uri)[0]

    def child(self, relative: str) -> "Location":
        return Location(f"{self.name.rstrip('/')}/{relative}", f"{self.path}/{relative}", self.uri)

    def is_folder(self) -> bool:
        if self.uri is None:
            return os.path.isdir(self.path)
        return bool(self.store.get_file_info(self.path).type.name == "Directory")

    def files(self) -> list[str]:
        """The paths of all files below this folder, relative to it, with `/` between names."""
        if self.uri is None:
            walk = os.walk(self.path, onerror=_raise, followlinks=True)
            found = [os.path.join(folder, name) for folder, _, names in walk for name in names]
            return [os.path.relpath(path, self.path).replace(os.sep, "/") for path in found]
        from pyarrow.fs import FileSelector

        listed = self.store.get_file_info(FileSelector(self.path, recursive=True))
        return [info.path[len(self.path) + 1 :] for info in listed if info.is_file]

    def stamp(self) -> tuple[int, ...]:
        """Differs once the file has been changed or replaced."""
        if self.uri is None:
            status = os.stat(self.path)
            return status.st_size, status.st_mtime_ns, status.st_ino
        info = self.store.get_file_info(self.path)
        if not info.is_file:
            raise FileNotFoundError(2, "No such file or directory")
        return info.size, info.mtime_ns

    def open_input(self) -> pa.NativeFile:
        if self.uri is None:
            return pa.OSFile(os.fsencode(self.path))
        return self.store.open_input_file(self.path)

    def open_output(self) -> Any:
        if self.uri is None:
            return open(self.path, "wb")
        return self.store.open_output_stream(self.path, compression=None)


def _raise(error: OSError) -> None:
    raise error


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    """Turn a failure of the disk, the store or a decoder into 'Cannot <action>: <why>'."""
    try:
        yield
    except (BrokenPipeError, MemoryError):
        raise
    except (OSError, UnicodeDecodeError, pa.ArrowException) as error:
        number = getattr(error, "errno", None)
        reason = os.strerror(number) if number else without_secrets(str(error)).strip()
        raise DataError(f"Cannot {action}: {reason.splitlines()[0].rstrip('.')}.") from error
