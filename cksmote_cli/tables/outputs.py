"""Outputs that appear whole or not at all: written beside their target, then renamed."""

import errno
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Any

from cksmote_cli.errors import DataError, UsageError, quoted
from cksmote_cli.tables.location import STANDARD_STREAM, Location, failing_as

SUCCESS = "_SUCCESS"
_OUR_FILE = re.compile(rf"{SUCCESS}|part-\d+-cksmote\.[\w.]+")
_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")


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


def part_name(number: int, extension: str) -> str:
    return f"part-{number:05d}-cksmote{extension}"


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
                self._claimed.append(Output(target, None))
                return self._claimed[-1]
            if target.uri is None:  # write through a link, not over it
                target = Location(target.name, os.path.realpath(target.path))
                if os.path.exists(target.path) and not os.access(target.path, os.W_OK):
                    raise PermissionError(errno.EACCES, "")
            output = Output(target, _beside(target), is_folder)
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
        for output in self._claimed:
            _check_replaceable(output)
        # Last, the first claimed: a Makefile that sees the main output may rely on the others.
        for output in reversed(self._claimed):
            if output.draft is not None:
                with failing_as(f"write {output.target.name}"):
                    publish = _publish_locally if output.target.uri is None else _publish_in_store
                    publish(output, output.draft)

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


def _beside(target: Location) -> Location:
    folder, name = os.path.split(target.path)
    hidden = f".{name[:40]}.{secrets.token_hex(4)}.tmp"
    if target.uri is not None and not folder:
        raise UsageError(f"{target.name} is a whole bucket. Name a file or folder in it.")
    return Location(target.name, f"{folder}/{hidden}", target.uri)


def _check_replaceable(output: Output) -> None:
    target = output.target
    if not output.is_folder:
        return
    if target.uri is None and os.path.isfile(target.path):
        raise DataError(f"Cannot write {target.name}: it is a file, not a folder.")
    if target.is_folder():
        held = os.listdir(target.path) if target.uri is None else target.files()
        if foreign := sorted(name for name in held if not _OUR_FILE.fullmatch(name)):
            raise DataError(
                f"{target.name} holds {quoted(foreign[0])}, which cksmote did not write, "
                "so it is not replaced. Name a new or empty folder."
            )


def _start_draft(output: Output) -> None:
    assert output.draft is not None
    if output.draft.uri is None and output.is_folder:
        os.mkdir(output.draft.path)
    with output.open(SUCCESS if output.is_folder else None):
        pass
    if output.draft.uri is None and os.path.exists(output.target.path):
        # The umask decides, but a file that was private does not become public.
        mode = os.stat(output.draft.path).st_mode & os.stat(output.target.path).st_mode
        os.chmod(output.draft.path, stat.S_IMODE(mode) | stat.S_IRUSR | stat.S_IWUSR)


def _publish_locally(output: Output, draft: Location) -> None:
    target = output.target
    if not (output.is_folder and target.is_folder()):
        os.replace(draft.path, target.path)
        return
    old = _beside(target)
    try:
        os.rename(target.path, old.path)
        os.rename(draft.path, target.path)
    finally:
        if os.path.exists(target.path):
            shutil.rmtree(old.path, ignore_errors=True)
        else:
            os.rename(old.path, target.path)


def _publish_in_store(output: Output, draft: Location) -> None:
    """A store copies one object at a time, so a folder is whole only while it has `_SUCCESS`."""
    target, store = output.target, output.target.store
    if not output.is_folder:
        store.move(draft.path, target.path)
        return
    old = target.files() if target.is_folder() else []
    for name in sorted(old, key=lambda name: name != SUCCESS):
        store.delete_file(target.child(name).path)
    for name in sorted(draft.files(), key=lambda name: name == SUCCESS):
        store.copy_file(draft.child(name).path, target.child(name).path)


def _remove(draft: Location, is_folder: bool) -> None:
    if draft.uri is None:
        (shutil.rmtree if is_folder else os.remove)(draft.path)
    else:
        (draft.store.delete_dir if is_folder else draft.store.delete_file)(draft.path)
