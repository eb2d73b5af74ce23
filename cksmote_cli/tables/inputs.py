"""The files behind the addresses that the user gave, made ready to be read several times."""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.folders import STILL_COPYING, Partition, partition_of, read_folder
from cksmote_cli.tables.lakes import refuse_lake
from cksmote_cli.tables.location import STANDARD_STREAM, Location, failing_as

_COPY_BYTES = 1 << 20
_COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd"),
}
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook (xlsx) or a zip archive. Save or unpack it as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (xls). Save it as CSV",
    b"\xfd7zXZ\x00": "xz-compressed. Pipe it in: xzcat FILE | cksmote ... -",
    b"ARROW1": "an Arrow (Feather) file. Save it as Parquet",
    b"SQLite format 3": "an SQLite database. Export the table as CSV",
    b"%PDF-": "a PDF document, not a table",
}


@dataclass(frozen=True)
class InputFile:
    """`partition` holds the `key=value` folders above the file. `size` is in stored bytes."""

    location: Location
    partition: Partition = ()
    compression: str | None = None
    is_parquet: bool = False
    size: int = 0

    @property
    def name(self) -> str:
        return self.location.name

    def stream(self) -> pa.NativeFile:
        """The uncompressed bytes, from the start."""
        stored = self.location.open_input()
        return pa.CompressedInputStream(stored, self.compression) if self.compression else stored

    def read(self, start: int, stop: int) -> bytes:
        with failing_as(f"read {self.name}"), self.stream() as stream:
            if self.compression:
                return bytes(stream.read(stop)[start:])
            stream.seek(start)
            return bytes(stream.read(stop - start))


def list_files(addresses: list[str]) -> tuple[list[InputFile], list[str]]:
    """Return the files that `addresses` stand for, and warnings about those skipped."""
    files: list[InputFile] = []
    warnings: list[str] = []
    for address in addresses:
        if address == STANDARD_STREAM:
            files.append(InputFile(Location("standard input", STANDARD_STREAM)))
            continue
        location = Location.parse(address)
        with failing_as(f"read {location.name}"):
            if location.is_folder():
                folder = read_folder(location)
                files += [InputFile(location.child(p), partition_of(p)) for p in folder.parts]
                warnings += folder.warnings
            elif location.path.endswith(STILL_COPYING):
                raise DataError(f"{location.name} is still being copied. Wait, or leave it out.")
            else:
                files.append(InputFile(location))
    _refuse_repeats(files)
    _refuse_parts_of_a_lake(files, addresses)
    return files, warnings


def _refuse_repeats(files: list[InputFile]) -> None:
    first_names: dict[object, str] = {}
    for file in files:
        with failing_as(f"read {file.name}"):
            identity = file.location.identity()
        if (first := first_names.get(identity)) is not None:
            also = "" if first == file.name else f", also as {first}"
            raise UsageError(f"{file.name} is given twice{also}.")
        first_names[identity] = file.name


def _refuse_parts_of_a_lake(files: list[InputFile], addresses: list[str]) -> None:
    """Catch what a wildcard or links pick from such a table. One file alone is plain Parquet."""
    named_paths = {Location.parse(address).path for address in addresses}
    n_files_below: Counter[str] = Counter()
    for file in files:
        # A store has no links, so the search of its folders has already been complete.
        if is_stream(file) or (file.location.uri and file.location.path not in named_paths):
            continue
        for folder in file.location.resolved().parents():
            n_files_below[folder.path] += 1
            if n_files_below[folder.path] == 2:
                refuse_lake(folder, inside=file.location)


def is_stream(file: InputFile) -> bool:
    """Whether the file can be read only once, as a pipe can."""
    path = file.location.path
    if file.location.uri is not None:
        return False
    return path == STANDARD_STREAM or (os.path.exists(path) and not os.path.isfile(path))


def recognise(file: InputFile) -> InputFile:
    """Tell the format and compression from the first bytes, whatever the extension."""
    with failing_as(f"read {file.name}"), file.location.open_input() as stored:
        start, size = stored.read(16), stored.size()
    for magic, advice in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise DataError(f"{file.name} is {advice}.")
    compression = next((name for name, magic in _COMPRESSIONS.items() if magic.match(start)), None)
    is_parquet = re.match(rb"PAR1([\x00-\x08\x15-\x1f]|$)", start) is not None
    return replace(file, compression=compression, is_parquet=is_parquet, size=size)


class Spool:
    """Temporary copies of what cannot be read twice, or not cheaply. Removed with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup

    def ready(self, file: InputFile) -> InputFile:
        """`file`, recognised, uncompressed and open to reads at any offset."""
        if is_stream(file):
            file = self._copy_stream(file)
        file = recognise(file)
        if file.compression or (file.location.uri is not None and not file.is_parquet):
            with failing_as(f"read {file.name}"), file.stream() as stream:
                return self.ready(self._copy(file, stream))
        return file

    def _copy_stream(self, file: InputFile) -> InputFile:
        with failing_as(f"read {file.name}"):
            if file.location.path != STANDARD_STREAM:
                with open(file.location.path, "rb") as stream:
                    return self._copy(file, stream)
            if sys.stdin is None or sys.stdin.isatty():
                raise UsageError("Nothing is piped to standard input. Name a file instead of '-'.")
            return self._copy(file, sys.stdin.buffer)

    def _copy(self, file: InputFile, stream: Any) -> InputFile:
        with failing_as(f"copy {file.name} to {tempfile.gettempdir()} (set TMPDIR to move it)"):
            folder = tempfile.mkdtemp(prefix="cksmote-")
            self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            path = os.path.join(folder, "input")
            with open(path, "wb") as copy:
                while True:
                    with failing_as(f"read {file.name}"):
                        block = stream.read(_COPY_BYTES)
                    if not block:
                        break
                    copy.write(block)
        return InputFile(Location(file.name, path), file.partition)
