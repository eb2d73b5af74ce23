"""What a command-line process does for itself: signals, thread pools and exit codes."""

import gc
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from types import FrameType

from cksmote_cli import memory_cap
from cksmote_cli.cli import streams
from cksmote_cli.errors import CksmoteError
from cksmote_cli.messages import printable
from cksmote_cli.redaction import without_secrets

_INTERRUPTED = 130
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


def _stop(number: int, _: FrameType | None) -> None:
    raise SystemExit(128 + number)  # unwinds, so that drafts and spools are removed


def prepare() -> None:
    """Call before NumPy is imported, and before any file is opened."""
    streams.prepare()
    # Threads are ours to hand out, and a threaded BLAS may add in another order.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # Arrow's allocator reserves addresses by the gigabyte, which `ulimit -v` counts as memory.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64M")
    memory_cap.economise()
    # Importing makes many objects and no garbage; searching them costs a tenth of a short run.
    gc.set_threshold(200_000)
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:
            signal.signal(getattr(signal, name), _stop)


class _PandasHider:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def import_arrow_without_pandas() -> None:
    """Arrow imports pandas to ask whether its input is a Series, unless it once found it absent.

    No command hands it one, and the import takes as long as balancing a small table.
    """
    if "pandas" in sys.modules:
        return
    import pyarrow as pa

    sys.meta_path.insert(0, hider := _PandasHider())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(hider)


def exit_code_of(run: Callable[[], int | None], arguments: list[str]) -> int:
    """Run a command. A failure becomes a line or two on standard error, and its exit code."""
    try:
        code = run() or 0
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (Exception, SystemExit) as error:
        if streams.is_closed_pipe(error):
            return _CLOSED_PIPE
        if isinstance(error, SystemExit):
            raise
        message, code = _explain(error)
        if os.environ.get("CKSMOTE_TRACEBACK"):
            message += "\n" + traceback.format_exc()
        lines = without_secrets(message, arguments).split("\n")
        with streams.ignoring_failure():
            print("Error:", "\n".join(map(printable, lines)), file=sys.stderr)
    return code


def _explain(error: Exception) -> tuple[str, int]:
    """Return the message and the exit code for a failure."""
    if isinstance(error, CksmoteError):
        return str(error), error.exit_code
    if hasattr(error, "format_message"):  # Typer's own, whose classes are not public
        context = getattr(error, "ctx", None)
        return (
            f"{error.format_message()}\nSee '{context.command_path if context else 'cksmote'} "
            "--help'.",
            2,
        )
    if memory_cap.is_shortage(error):
        return memory_cap.shortage_message(), 1
    if isinstance(error, OSError):
        return f"{error.strerror or error}.", 1
    told = str(error).partition("\n")[0]
    return (
        f"Unexpected {type(error).__name__}: {told}\nThis is a bug; "
        "CKSMOTE_TRACEBACK=1 shows where.",
        1,
    )
