"""A path or a URI of `pyarrow.fs`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pyarrow as pa

from cksmote_cli.errors import DataError
from cksmote_cli.redaction import public_address, without_secrets

STANDARD_STREAM = "-"
_URI = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+://")


@cache
def _resolve(uri: str) -> tuple[Any, str]:
    from pyarrow.fs import FileSystem

    try:
        store, path = FileSystem.from_uri(uri.replace(" ", "%20"))
    except (pa.ArrowException, OSError) as error:
        # Arrow quotes pieces of what it cannot parse, so its words may hold the secret.
        has_secrets = public_address(uri) != uri
        reason = (
            "pyarrow does not accept its scheme, credentials or query" if has_secrets else error
        )
        raise DataError(f"Cannot open {public_address(uri)}: {reason}") from None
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
            return cls(public_address(address), os.path.abspath(address))
        store, path = _resolve(address)
        return cls(public_address(address), path, None if store.type_name == "local" else address)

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

    def resolved(self) -> "Location":
        """Return the same place with every symbolic link followed."""
        return self if self.uri else Location(self.name, os.path.realpath(self.path))

    def parents(self) -> Iterator["Location"]:
        """Yield the folders above, nearest first, up to the root or the bucket."""
        path = self.path
        while (parent := os.path.dirname(path)) not in ("", path):
            path = parent
            name = f"{self.uri.partition('://')[0]}://{path}" if self.uri else path
            yield Location(name, path, self.uri)

    def identity(self) -> tuple[object, ...]:
        """Return a value that is equal for all names of one file, links included."""
        if self.uri is not None or self.path == STANDARD_STREAM:
            return (self.path,)
        status = os.stat(self.path)
        # Some network file systems give every file the number 0.
        return (status.st_dev, status.st_ino) if status.st_ino else (self.resolved().path,)

    def names(self) -> list[str]:
        """Return the names of the files and subfolders directly in this folder."""
        if self.uri is None:
            return os.listdir(self.path)
        return [info.base_name for info in self.store_entries()]

    def store_entries(self, *, recursive: bool = False) -> list[Any]:
        """Return pyarrow's `FileInfo` for what a store's folder holds."""
        from pyarrow.fs import FileSelector

        return list(self.store.get_file_info(FileSelector(self.path, recursive=recursive)))

    def walk_store(self) -> list[str]:
        """Return every relative path below a store's folder. A subfolder's ends in `/`."""
        return [
            info.path[len(self.path) + 1 :] + ("" if info.is_file else "/")
            for info in self.store_entries(recursive=True)
        ]

    def delete_file(self) -> None:
        if self.uri is None:
            os.remove(self.path)
        else:
            self.store.delete_file(self.path)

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
        reason = reason or type(error).__name__
        raise DataError(f"Cannot {action}: {reason.splitlines()[0].rstrip('.')}.") from error
