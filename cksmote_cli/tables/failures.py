"""Turn failures to read or write into messages for the user."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from cksmote_cli.errors import DataError
from cksmote_cli.redaction import without_secrets


@contextmanager
def failing_as(action: str) -> Iterator[None]:
    """Turn a failure of the disk, the store or a decoder into 'Cannot <action>: <why>'."""
    try:
        yield
    except (BrokenPipeError, MemoryError):
        raise
    except (OSError, UnicodeDecodeError, pa.ArrowException) as error:
        raise DataError(f"Cannot {action}: {_reason(error)}.") from error


def changed_while_read(name: str) -> DataError:
    """Return the error for an input that another program has written to meanwhile."""
    return DataError(f"{name} changed while it was being read. Run again.")


def _reason(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    message = without_secrets(str(error)).strip() or type(error).__name__
    return message.splitlines()[0].rstrip(".")
