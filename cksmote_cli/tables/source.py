"""Open the user's inputs as one table, and notice if they change."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from types import TracebackType
from typing import Protocol, Self

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.mapper import Item, Result
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.failures import changed_while_read, failing_as
from cksmote_cli.tables.file_types import RecognisedFile, recognise
from cksmote_cli.tables.inputs import expand_wildcards, list_files
from cksmote_cli.tables.location import STANDARD_INPUT, STANDARD_STREAM, Location
from cksmote_cli.tables.registry import DEFAULT_FORMAT
from cksmote_cli.tables.spool import make_seekable
from cksmote_cli.tables.table import Table


class Workers(Protocol):
    """Who reads the files: this machine's threads, or remote workers."""

    is_remote: bool

    def map(self, task: Callable[[Item], Result], items: Iterable[Item], /) -> Iterable[Result]: ...

    def check_reachable(self, location: Location) -> None: ...


class Source:
    """The inputs of one run. As a context manager, it removes temporary copies at its end.

    `locations` are the files, and the folders that they were found in.
    """

    def __init__(self, addresses: list[str]) -> None:
        addresses = [match for address in addresses for match in expand_wildcards(address)]
        self.files, self._warnings = list_files(addresses)
        self.locations = [file.location for file in self.files]
        self.locations += [Location.parse(name) for name in addresses if name != STANDARD_STREAM]
        self.name = _table_name(addresses)
        self._stamps: dict[Location, Hashable] = {}
        for file in self.files:
            if not file.location.is_stream():
                with failing_as(f"read {file.name}"):
                    self._stamps[file.location] = file.location.stamp()
        self._cleanup = ExitStack()

    def open(self, options: ReadOptions, workers: Workers) -> Table:
        """Return the table that the files hold together. Empty files are left out."""
        parts = [part for part in self._recognise_files(workers) if part.file.size]
        if not parts:
            raise DataError(f"{self.name} is empty.")
        for part in parts[1:]:
            _check_alike(parts[0], part)
        files = [part.file for part in parts]
        table = parts[0].format.open(self.name, files, options, workers.map)
        description = dict(table.description)
        if len(files) > 1:
            description["parts"] = str(len(files))
        return replace(
            table,
            format=parts[0].format,
            description=description,
            notes=(*(note for part in parts for note in part.notes), *table.notes),
            warnings=(*self._warnings, *table.warnings),
        )

    def check_unchanged(self) -> None:
        """Raise `DataError` if a file has changed since it was listed."""
        for location, stamp in self._stamps.items():
            try:
                is_unchanged = location.stamp() == stamp
            except OSError:
                is_unchanged = False
            if not is_unchanged:
                raise changed_while_read(location.name)

    def _recognise_files(self, workers: Workers) -> Iterable[RecognisedFile]:
        """Return each file with its format. For remote workers, nothing is copied here."""
        if not workers.is_remote:
            return [make_seekable(file, self._cleanup) for file in self.files]
        if any(file.location.is_stream() for file in self.files):
            raise UsageError(
                "Workers cannot read a pipe. Give --scheduler a file they can all see."
            )
        workers.check_reachable(self.files[0].location)
        parts = list(workers.map(recognise, self.files))
        for part in parts:
            if part.file.is_compressed and part.format.compresses_itself:
                raise DataError(
                    f"Workers cannot read {part.format.name} from inside "
                    f"{part.file.location.name}. Unpack it first."
                )
        return parts

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._cleanup.close()
        if isinstance(error, DataError):
            self.check_unchanged()  # a half-written file looks ragged; name the real cause


def _table_name(addresses: list[str]) -> str:
    first, *others = addresses
    name = STANDARD_INPUT.name if first == STANDARD_STREAM else public_address(first)
    return f"{name} and {len(others):,} more" if others else name


def _check_alike(first: RecognisedFile, part: RecognisedFile) -> None:
    if part.format.name != first.format.name:
        # The default format has no mark that shows for certain what a file is.
        is_marked = first.format.name != DEFAULT_FORMAT.name
        known, other = (first, part) if is_marked else (part, first)
        raise DataError(
            f"{known.file.name} is {known.format.name} and {other.file.name} is not. "
            "Parts share one format."
        )
    if part.file.partition_keys != first.file.partition_keys:
        raise DataError(
            f"{part.file.name} lies under other key=value folders than {first.file.name}."
        )
