"""Outputs that appear whole or not at all: written beside their target, then renamed."""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.location import STANDARD_STREAM, Location, failing_as
from cksmote_cli.tables.output_folder import files_to_replace
from cksmote_cli.tables.replacement import Replacement, hidden_beside, replace_all

_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")
_OWN_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")
_STANDARD_DESCRIPTORS = {STANDARD_STREAM: 1, "/dev/stdout": 1, "/dev/stderr": 2}
# A store has no empty folders, so a draft folder there begins with this file.
_STARTED = "_STARTED"


@dataclass(frozen=True)
class Output:
    """Data goes to `draft` until the commit. A pipe or device has none: it is written directly."""

    target: Location
    draft: Location | None
    is_folder: bool = False

    @contextmanager
    def open(self, part: str | None = None) -> Iterator[Any]:
        """A binary stream for the file, or for one part of the folder."""
        with failing_as(f"write {self.target.name}"):
            if self.draft is not None:
                with (self.draft.child(part) if part else self.draft).open_output() as stream:
                    yield stream
            elif self.target.path == STANDARD_STREAM:
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
            else:
                with open(self.target.path, "ab") as stream:
                    yield stream

    @property
    def descriptor(self) -> int | None:
        """The already open file descriptor that the output goes to, if it goes to one."""
        if numbered := _OWN_DESCRIPTOR.fullmatch(self.target.path):
            return int(numbered[1])
        return _STANDARD_DESCRIPTORS.get(self.target.path)


class Outputs:
    """The outputs of one run. As a context manager, it removes whatever was not committed."""

    def __init__(self, inputs: list[Location]) -> None:
        """`inputs` are the files being read, and the folders that they were found in."""
        self._inputs = inputs
        self._claimed: list[Output] = []

    def claim(self, address: str, *, may_be_folder: bool = False) -> Output:
        """Check that `address` can be written, before any work is done."""
        if address == STANDARD_STREAM:
            target = Location("standard output", STANDARD_STREAM)
        else:
            target = Location.parse(address)
        with failing_as(f"write {target.name}"):
            is_folder = target.name.endswith(("/", os.sep)) or target.is_folder()
            if is_folder and not may_be_folder:
                raise UsageError(f"{target.name} is a folder. Name a file.")
            self._check_apart(target)
            if _is_device(target):
                output = Output(target, None)
                if output.descriptor is not None:
                    os.write(output.descriptor, b"")  # fails if it is closed
                self._claimed.append(output)
                return output
            if target.uri is None:  # write through a link, not over it
                target = target.resolved()
                if os.path.exists(target.path) and not os.access(target.path, os.W_OK):
                    raise PermissionError(errno.EACCES, "")
            output = Output(target, hidden_beside(target), is_folder)
            _check_replaceable(output)
            self._claimed.append(output)
            _start_draft(output)
        return output

    def _check_apart(self, target: Location) -> None:
        for source in self._inputs:
            if _lies_in(source, target):
                raise UsageError(f"{target.name} holds the input. Name another output.")
            if _same_file(target, source):
                raise UsageError(
                    f"{target.name} is the input, which is never overwritten. Name another output."
                )
            if _lies_in(target, source):
                raise UsageError(
                    f"{target.name} is inside the input, so the next run would read it. "
                    "Name another output."
                )
        if target.uri is None and _real(target) == _real(Location.parse(".")):
            raise UsageError(
                f"{target.name} is the current folder. Name a file, or a folder in it."
            )
        for other in (output.target for output in self._claimed):
            shared = _same_file(target, other) or _lies_in(target, other) or _lies_in(other, target)
            if shared and target.path != os.devnull:
                raise UsageError(f"Two outputs go to {other.name}. Give each its own place.")

    def commit(self) -> None:
        """Put every output in place, or leave all the old files as they are."""
        for output in self._claimed:
            with failing_as(f"write {output.target.name}"):
                _check_replaceable(output)
        # Last, the first claimed: a Makefile that sees the main output may rely on the others.
        replace_all(
            [
                Replacement(output.draft, output.target, is_folder=output.is_folder)
                for output in reversed(self._claimed)
                if output.draft is not None
            ]
        )

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        for output in self._claimed:
            if output.draft is not None:
                with suppress(OSError):
                    _remove(output.draft, output.is_folder)


def _is_device(target: Location) -> bool:
    if target.uri is not None:
        return False
    if target.path == STANDARD_STREAM or _OPEN_DESCRIPTOR.fullmatch(target.path):
        return True
    return (
        os.path.exists(target.path) and not os.path.isfile(target.path) and not target.is_folder()
    )


def _same_file(first: Location, second: Location) -> bool:
    if first.uri is not None or second.uri is not None:
        return None not in (first.uri, second.uri) and first.path == second.path

    def status(location: Location) -> os.stat_result:
        if location.path != STANDARD_STREAM:
            return os.stat(location.path)
        return os.fstat((sys.stdin if location.name == "standard input" else sys.stdout).fileno())

    try:
        one, other = status(first), status(second)
    except (OSError, ValueError):
        return first == second or (first.path != STANDARD_STREAM and _real(first) == _real(second))
    return (
        os.path.samestat(one, other)
        and not (stat.S_ISCHR(one.st_mode) or stat.S_ISSOCK(one.st_mode))
    ) or first == second


def _real(location: Location) -> str:
    return location.path if location.uri else os.path.realpath(location.path).replace(os.sep, "/")


def _lies_in(inner: Location, folder: Location) -> bool:
    if STANDARD_STREAM in (inner.path, folder.path):
        return False
    return _real(inner).startswith(_real(folder).rstrip("/") + "/")


def _check_replaceable(output: Output) -> None:
    target = output.target
    if not output.is_folder:
        return
    if target.uri is None and os.path.isfile(target.path):
        raise DataError(f"Cannot write {target.name}: it is a file, not a folder.")
    if target.is_folder():
        files_to_replace(target)


def _start_draft(output: Output) -> None:
    """Create the empty draft, which proves that the place can be written to."""
    assert output.draft is not None
    if output.draft.uri is None and output.is_folder:
        os.mkdir(output.draft.path)
    else:
        with output.open(_STARTED if output.is_folder else None):
            pass
    if output.draft.uri is None and os.path.exists(output.target.path):
        # The umask decides, but a file that was private does not become public.
        mode = os.stat(output.draft.path).st_mode & os.stat(output.target.path).st_mode
        os.chmod(output.draft.path, stat.S_IMODE(mode) | stat.S_IRUSR | stat.S_IWUSR)


def _remove(draft: Location, is_folder: bool) -> None:
    if not is_folder:
        draft.delete_file()
    elif draft.uri is None:
        shutil.rmtree(draft.path)
    else:
        draft.store.delete_dir(draft.path)
