"""Open the user's inputs as one table, and notice if they change."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from types import TracebackType
from typing import Any, Protocol

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.csv_source import open_csv
from cksmote_cli.tables.inputs import InputFile, Spool, is_stream, list_files, recognise
from cksmote_cli.tables.location import STANDARD_STREAM, Location, failing_as
from cksmote_cli.tables.table import Table


class Reader(Protocol):
    """Who reads the files: this machine's threads, or remote workers."""

    is_remote: bool

    def map(self, task: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]: ...

    def check_reachable(self, location: Location) -> None: ...


class Source:
    """Use as a context manager, which removes temporary copies at its end."""

    def __init__(self, addresses: list[str]) -> None:
        self.files, self._warnings = list_files(addresses)
        self.locations = [file.location for file in self.files]
        self.locations += [Location.parse(name) for name in addresses if name != STANDARD_STREAM]
        self.name = (
            self.files[0].name if addresses[0] == STANDARD_STREAM else public_address(addresses[0])
        )
        if len(addresses) > 1:
            self.name += f" and {len(addresses) - 1:,} more"
        self._stamps = {}
        for file in self.files:
            if not is_stream(file):
                with failing_as(f"read {file.name}"):
                    self._stamps[file.location] = file.location.stamp()
        self._cleanup = ExitStack()

    def open(self, options: ReadOptions, reader: Reader) -> Table:
        mapper = reader.map
        if not reader.is_remote:
            ready: Iterable[InputFile] = map(Spool(self._cleanup).ready, self.files)
        elif any(map(is_stream, self.files)):
            raise UsageError(
                "Workers cannot read a pipe. Give --scheduler a file they can all see."
            )
        else:  # nothing is copied to this machine
            reader.check_reachable(self.files[0].location)
            ready = mapper(recognise, self.files)
        files = [file for file in ready if file.size]
        if not files:
            raise DataError(f"{self.name} is empty.")
        _check_alike(files)
        if files[0].is_parquet:
            from cksmote_cli.tables.parquet_source import open_parquet

            table: Table = open_parquet(self.name, files, mapper)
        else:
            table = open_csv(self.name, files, options, mapper)
        if len(files) > 1:
            table = replace(table, description=table.description | {"parts": str(len(files))})
        return replace(table, warnings=(*self._warnings, *table.warnings))

    def check_unchanged(self) -> None:
        for location, stamp in self._stamps.items():
            try:
                unchanged = location.stamp() == stamp
            except OSError:
                unchanged = False
            if not unchanged:
                raise DataError(f"{location.name} changed while it was being read. Run again.")

    def __enter__(self) -> "Source":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._cleanup.close()
        if isinstance(error, DataError):
            self.check_unchanged()  # a half-written file looks ragged; name the real cause


def _check_alike(files: list[InputFile]) -> None:
    first = files[0]
    for file in files:
        if file.is_parquet != first.is_parquet:
            parquet, other = (file, first) if file.is_parquet else (first, file)
            raise DataError(
                f"{parquet.name} is Parquet and {other.name} is not. Parts share one format."
            )
        if [key for key, _ in file.partition] != [key for key, _ in first.partition]:
            raise DataError(f"{file.name} lies under other key=value folders than {first.name}.")
