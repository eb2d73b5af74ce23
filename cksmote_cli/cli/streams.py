"""Standard input, output and error, also when they are closed or nobody reads them."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_STDIN = 0
_STDOUT = 1
_STDERR = 2


def prepare() -> None:
    """Give each closed standard descriptor a stand-in, and set up the two text streams.

    Otherwise the next file opened would get that descriptor, and messages with it. The stand-in
    for standard output is read-only, so that a table sent there fails instead of vanishing.
    """
    for descriptor, mode in ((_STDIN, os.O_RDONLY), (_STDOUT, os.O_RDONLY), (_STDERR, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, mode)  # takes the lowest free descriptor, which is this one
    sys.stdout = _text_stream(_STDOUT, like=sys.stdout)
    sys.stderr = _text_stream(_STDERR, like=sys.stderr)


def _text_stream(descriptor: int, like: TextIO | None) -> TextIO:
    """Open a line-buffered stream. Under PYTHONUNBUFFERED, Python's own may write only a part."""
    return open(
        descriptor,
        "w",
        buffering=1,
        encoding=like.encoding if like else "utf-8",
        errors="backslashreplace",
        closefd=False,
    )


def finish() -> None:
    """Flush both streams, and drop what cannot be written, or Python would exit with code 120."""
    for descriptor, stream in ((_STDOUT, sys.stdout), (_STDERR, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def is_closed_pipe(error: BaseException) -> bool:
    """Tell whether a pipe's reader went away. Typer and rich turn that into `SystemExit(1)`."""
    if isinstance(error, SystemExit):
        return error.code == 1 and isinstance(error.__context__, BrokenPipeError)
    return isinstance(error, BrokenPipeError)


@contextmanager
def ignoring_failure() -> Iterator[None]:
    """Ignore a failure to print, for messages whose loss must not change the exit code."""
    try:
        yield
    except OSError:
        pass
    except SystemExit as error:
        if not is_closed_pipe(error):
            raise


def is_standard_error(descriptor: int | None) -> bool:
    """Tell whether `descriptor` is the file or pipe that messages go to, as after `2>&1`."""
    if descriptor is None:
        return False
    status = os.fstat(descriptor)
    if not status.st_ino:  # as every pipe has on Windows, where they cannot be told apart
        return descriptor == _STDERR
    is_file_or_pipe = stat.S_ISREG(status.st_mode) or stat.S_ISFIFO(status.st_mode)
    return is_file_or_pipe and os.path.samestat(status, os.fstat(_STDERR))
