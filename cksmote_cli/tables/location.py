"""Where a file or folder lies: on this machine, or in a store such as S3.

Stores are reached through `pyarrow.fs`. Local files are not, because that module is slow to
import, and knows nothing of the links, pipes and permissions that safe outputs depend on.
"""

import errno
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, BinaryIO, Self, cast
from urllib.parse import quote, unquote_to_bytes

import pyarrow as pa

from cksmote_cli.errors import DataError
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.failures import failing_as

if TYPE_CHECKING:
    from pyarrow.fs import FileInfo, FileSystem

# The address, and the path, of standard input or output.
STANDARD_STREAM = "-"
_URI = re.compile(r"(?s)(?P<host>[a-zA-Z][a-zA-Z0-9+.-]+://[^/?]*)(?P<key>[^?]*)(?P<query>.*)")


@dataclass(frozen=True)
class Location(ABC):
    """A file or folder. Only `name` may be shown, since `uri` may hold a password.

    `path` is absolute, or lies in the store that `uri` opens.
    """

    name: str
    path: str
    uri: str | None = field(default=None, repr=False)

    @staticmethod
    def parse(address: str) -> "Location":
        """Return the location of a path or URI that the user gave."""
        name = public_address(address)
        if not _URI.match(address):
            return LocalLocation(name, os.path.abspath(address))
        store, path = _open_store(address)
        if store.type_name == "local":
            return LocalLocation(name, path)
        decoded = StoreLocation(name, path, address)
        if "%" not in address:
            return decoded
        # Spark writes keys such as `hour=10%3A00`, and a browser spells a space as %20.
        literal = replace(decoded, path=_open_store(address, is_literal=True)[1])
        if literal == decoded:
            return decoded
        with failing_as(f"open {name}"):
            return decoded if not literal.exists() and decoded.exists() else literal

    @property
    def is_local(self) -> bool:
        return self.uri is None

    def child(self, relative_path: str) -> Self:
        name = f"{self.name.rstrip('/')}/{relative_path}"
        return replace(self, name=name, path=f"{self.path}/{relative_path}")

    def parents(self) -> Iterator[Self]:
        """Yield the folders above, nearest first, up to the root or the bucket."""
        scheme = f"{self.uri.partition('://')[0]}://" if self.uri else ""
        path = self.path
        while (parent := os.path.dirname(path)) not in ("", path):
            path = parent
            yield replace(self, name=scheme + path, path=path)

    @abstractmethod
    def is_file(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def is_stream(self) -> bool:
        """Return whether this is a pipe or device, whose bytes pass only once."""

    @abstractmethod
    def resolved(self) -> Self:
        """Return the same place with every symbolic link followed."""

    @abstractmethod
    def identity(self) -> Hashable:
        """Return a value that is equal for all names of one file, links included."""

    @abstractmethod
    def stamp(self) -> Hashable:
        """Return a value that differs once the file has been changed or replaced."""

    @abstractmethod
    def entry_sizes(self) -> dict[str, int | None]:
        """Return each name in this folder with its size, or None if it is no plain file."""

    @abstractmethod
    def open_input(self) -> pa.NativeFile: ...

    @abstractmethod
    def open_output(self) -> BinaryIO: ...

    @abstractmethod
    def delete_file(self) -> None: ...

    @abstractmethod
    def delete_folder(self) -> None:
        """Delete this folder with all that it holds."""


class LocalLocation(Location):
    """A path on this machine."""

    def is_file(self) -> bool:
        return os.path.isfile(self.path)

    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    def is_stream(self) -> bool:
        if self.path == STANDARD_STREAM:
            return True
        return os.path.exists(self.path) and not self.is_file() and not self.is_folder()

    def resolved(self) -> Self:
        return replace(self, path=os.path.realpath(self.path))

    def identity(self) -> Hashable:
        if self.path == STANDARD_STREAM:
            return self.path
        status = os.stat(self.path)
        # Some network file systems give every file the number 0.
        return (status.st_dev, status.st_ino) if status.st_ino else self.resolved().path

    def stamp(self) -> Hashable:
        status = os.stat(self.path)
        return status.st_size, status.st_mtime_ns, status.st_ino

    def entry_sizes(self) -> dict[str, int | None]:
        with os.scandir(self.path) as entries:
            return {
                entry.name: entry.stat().st_size if entry.is_file(follow_symlinks=False) else None
                for entry in entries
            }

    def open_input(self) -> pa.NativeFile:
        # Arrow takes a name that is not valid Unicode only as bytes, which its stubs omit.
        return pa.OSFile(os.fsencode(self.path), "r")  # type: ignore[arg-type]

    def open_output(self) -> BinaryIO:
        return open(self.path, "wb")

    def delete_file(self) -> None:
        os.remove(self.path)

    def delete_folder(self) -> None:
        shutil.rmtree(self.path)


STANDARD_INPUT = LocalLocation("standard input", STANDARD_STREAM)
STANDARD_OUTPUT = LocalLocation("standard output", STANDARD_STREAM)


class StoreLocation(Location):
    """An object in a store, or a prefix of some, which serves as a folder."""

    @property
    def store(self) -> "FileSystem":
        assert self.uri is not None
        return _open_store(self.uri)[0]

    def exists(self) -> bool:
        return self._info().type.name != "NotFound"

    def is_file(self) -> bool:
        return self._info().is_file

    def is_folder(self) -> bool:
        return self._info().type.name == "Directory"

    def is_stream(self) -> bool:
        return False

    def resolved(self) -> Self:
        return self

    def identity(self) -> Hashable:
        return self.path

    def stamp(self) -> Hashable:
        info = self._info()
        if not info.is_file:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return info.size, info.mtime_ns

    def entry_sizes(self) -> dict[str, int | None]:
        return {info.base_name: info.size for info in self._entries(recursive=False)}

    def walk(self) -> list[str]:
        """Return every relative path below this folder. A subfolder's ends in `/`."""
        return [
            info.path[len(self.path) + 1 :] + ("" if info.is_file else "/")
            for info in self._entries(recursive=True)
        ]

    def open_input(self) -> pa.NativeFile:
        return self.store.open_input_file(self.path)

    def open_output(self) -> BinaryIO:
        return cast(BinaryIO, self.store.open_output_stream(self.path, compression=None))

    def delete_file(self) -> None:
        self.store.delete_file(self.path)

    def delete_folder(self) -> None:
        self.store.delete_dir(self.path)

    def _info(self) -> "FileInfo":
        return self.store.get_file_info(self.path)

    def _entries(self, *, recursive: bool) -> "list[FileInfo]":
        from pyarrow.fs import FileSelector

        return self.store.get_file_info(FileSelector(self.path, recursive=recursive))


@cache
def _open_store(uri: str, *, is_literal: bool = False) -> "tuple[FileSystem, str]":
    """Return the store that `uri` names, and the path in it. A literal `%20` is not a space."""
    from pyarrow.fs import FileSystem

    parts = _URI.match(uri)
    assert parts is not None
    key = os.fsencode(parts["key"]) if is_literal else unquote_to_bytes(os.fsencode(parts["key"]))
    escaped = parts["host"] + quote(key, safe="/:") + parts["query"]
    try:
        store, path = FileSystem.from_uri(escaped.replace(" ", "%20"))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        # Arrow quotes pieces of what it cannot parse, so its words may hold the secret.
        has_secrets = public_address(uri) != uri
        reason = (
            "pyarrow does not accept its scheme, credentials or query" if has_secrets else error
        )
        raise DataError(f"Cannot open {public_address(uri)}: {reason}") from None
    return store, path.rstrip("/")
