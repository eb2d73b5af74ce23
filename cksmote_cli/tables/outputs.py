"""Outputs that appear whole or not at all: written beside their target, then renamed."""

import errno
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO, Self

from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.location import STANDARD_OUTPUT, STANDARD_STREAM, Location
from cksmote_cli.tables.output_folder import files_to_replace
from cksmote_cli.tables.overlap import check_apart
from cksmote_cli.tables.replacement import hidden_beside, replace_all, replacement_for

_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")
_OWN_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")
_STANDARD_DESCRIPTORS = {STANDARD_STREAM: 1, "/dev/stdout": 1, "/dev/stderr": 2}
# A store has no empty folders, so a draft folder there begins with this file.
_STARTED = "_STARTED"


@dataclass(frozen=True)
class Output:
    """A file or folder being written. Data goes to `draft` until the commit.

    A pipe or device has no draft, and is written directly.
    """

    target: Location
    draft: Location | None
    is_folder: bool = False

    @contextmanager
    def open(self, part: str | None = None) -> Iterator[BinaryIO]:
        """Open the file, or one part of the folder, for writing."""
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
        """Return an output for `address`, having checked that it can be written."""
        target = STANDARD_OUTPUT if address == STANDARD_STREAM else Location.parse(address)
        with failing_as(f"write {target.name}"):
            is_folder = target.name.endswith(("/", os.sep)) or target.is_folder()
            if is_folder and not may_be_folder:
                raise UsageError(f"{target.name} is a folder. Name a file.")
            check_apart(target, self._inputs, [output.target for output in self._claimed])
            if _is_device(target):
                return self._claim_device(target)
            # A symbolic link is written through, not replaced.
            return self._claim_with_draft(target.resolved(), is_folder=is_folder)

    def _claim_device(self, target: Location) -> Output:
        output = Output(target, draft=None)
        if output.descriptor is not None:
            os.write(output.descriptor, b"")  # fails if it is closed
        self._claimed.append(output)
        return output

    def _claim_with_draft(self, target: Location, *, is_folder: bool) -> Output:
        _check_writable(target)
        output = Output(target, hidden_beside(target), is_folder)
        _check_replaceable(output)
        self._claimed.append(output)  # first, so that a draft is never left behind
        _start_draft(output)
        return output

    def commit(self) -> None:
        """Put every output in place, or leave all the old files as they are."""
        for output in self._claimed:
            with failing_as(f"write {output.target.name}"):
                _check_replaceable(output)
        # The main output was claimed first and goes last: who sees it may rely on the others.
        replace_all(
            [
                replacement_for(output.draft, output.target, is_folder=output.is_folder)
                for output in reversed(self._claimed)
                if output.draft is not None
            ]
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for output in self._claimed:
            if output.draft is None:
                continue
            with suppress(OSError):  # a committed draft is gone already
                if output.is_folder:
                    output.draft.delete_folder()
                else:
                    output.draft.delete_file()


def _is_device(target: Location) -> bool:
    """Return whether the target is a pipe, a device or an open descriptor, and so has no draft."""
    is_descriptor = target.is_local and _OPEN_DESCRIPTOR.fullmatch(target.path) is not None
    return is_descriptor or target.is_stream()


def _check_writable(target: Location) -> None:
    """Refuse a read-only local target, which a rename would replace all the same."""
    if target.is_local and os.path.exists(target.path) and not os.access(target.path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def _check_replaceable(output: Output) -> None:
    """Refuse a folder output whose place holds anything but the parts of an earlier run."""
    target = output.target
    if not output.is_folder:
        return
    if target.is_local and target.is_file():
        raise DataError(f"Cannot write {target.name}: it is a file, not a folder.")
    if target.is_folder():
        files_to_replace(target)


def _start_draft(output: Output) -> None:
    """Create the empty draft, which proves that the place can be written to."""
    assert output.draft is not None
    if output.draft.is_local and output.is_folder:
        os.mkdir(output.draft.path)
    else:
        with output.open(_STARTED if output.is_folder else None):
            pass
    if output.draft.is_local and os.path.exists(output.target.path):
        # The umask decides, but a file that was private does not become public.
        mode = os.stat(output.draft.path).st_mode & os.stat(output.target.path).st_mode
        os.chmod(output.draft.path, stat.S_IMODE(mode) | stat.S_IRUSR | stat.S_IWUSR)
