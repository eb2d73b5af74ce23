"""Temporary copies of inputs that cannot be read twice, or not cheaply."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from cksmote_cli.errors import UsageError
from cksmote_cli.tables.failures import failing_as
from cksmote_cli.tables.file_types import RecognisedFile, recognise
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.location import STANDARD_INPUT, LocalLocation

_COPY_BYTES = 1 << 20


def make_seekable(file: InputFile, cleanup: ExitStack) -> RecognisedFile:
    """Return the file, or an uncompressed local copy of it that `cleanup` removes."""
    if file.location.is_stream():
        file = _copy_stream(file, cleanup)
    recognised = recognise(file)
    needs_download = not file.location.is_local and recognised.format.needs_local_copy
    if not (recognised.file.is_compressed or needs_download):
        return recognised
    with recognised.file.stream() as stream:
        copy = make_seekable(_copy(recognised.file, stream.read, cleanup), cleanup)
    return replace(copy, notes=recognised.notes + copy.notes)


def _copy_stream(file: InputFile, cleanup: ExitStack) -> InputFile:
    with failing_as(f"read {file.name}"):
        if file.location != STANDARD_INPUT:
            with open(file.location.path, "rb") as stream:
                return _copy(file, stream.read, cleanup)
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError("Nothing is piped to standard input. Name a file instead of '-'.")
        return _copy(file, sys.stdin.buffer.read, cleanup)


def _copy(file: InputFile, read: Callable[[int], bytes], cleanup: ExitStack) -> InputFile:
    """Save what `read` gives under the name of `file`. Errors say which side failed."""
    with failing_as(f"copy {file.name} to {tempfile.gettempdir()} (set TMPDIR to move it)"):
        folder = tempfile.mkdtemp(prefix="cksmote-")
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        path = os.path.join(folder, "input")
        with open(path, "wb") as copy:
            while True:
                with failing_as(f"read {file.name}"):
                    data = read(_COPY_BYTES)
                if not data:
                    break
                copy.write(data)
    return InputFile(LocalLocation(file.name, path), file.partition)
