"""What a command-line process does for itself: signals, thread pools and exit codes."""

import gc
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from cksmote_cli import memory_cap
from cksmote_cli.cli import streams
from cksmote_cli.errors import CksmoteError
from cksmote_cli.messages import printable
from cksmote_cli.redaction import without_secrets

_FAILURE = 1
_USAGE_ERROR = 2
# A shell reports a program that a signal ended as this plus the signal's number.
_SIGNAL_BASE = 128
_INTERRUPTED = 130  # SIGINT
_CLOSED_PIPE = 141  # SIGPIPE
# The attribute of an exception that lists more addresses which its message may quote.
_ADDRESSES = "quoted_addresses"
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Importing makes many objects and no garbage; searching them costs a tenth of a short run.
_OBJECTS_PER_COLLECTION = 200_000


def prepare() -> None:
    """Set up the process. Call it before NumPy is imported, and before any file is opened."""
    streams.prepare()
    # Threads are ours to hand out, and a threaded BLAS may add in another order.
    for variable in _THREAD_VARIABLES:
        os.environ[variable] = "1"
    # Arrow's allocator reserves addresses by the gigabyte, which `ulimit -v` counts as memory.
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64M")
    memory_cap.economise()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    _exit_on_signals()


def _exit_on_signals() -> None:
    """Turn SIGTERM and SIGHUP into `SystemExit`, so that temporary files are removed."""

    def raise_exit(number: int, _: FrameType | None) -> None:
        raise SystemExit(_SIGNAL_BASE + number)

    numbers = [signal.SIGTERM]
    if sys.platform != "win32":
        numbers.append(signal.SIGHUP)
    for number in numbers:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, raise_exit)


class _PandasHider:
    """An import hook under which pandas seems not to be installed."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def import_arrow_without_pandas() -> None:
    """Import Arrow, and keep it from importing pandas later.

    Arrow imports pandas to ask whether its input is a Series, unless it once found it absent. No
    command hands it one, and the import takes as long as balancing a small table.
    """
    if "pandas" in sys.modules:
        return
    import pyarrow as pa

    hider = _PandasHider()
    sys.meta_path.insert(0, hider)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(hider)


@contextmanager
def hiding_secrets_of(addresses: list[str]) -> Iterator[None]:
    """Have the message of a failure treat `addresses` as if they were on the command line."""
    try:
        yield
    except Exception as error:
        vars(error)[_ADDRESSES] = addresses
        raise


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
        addresses = [*arguments, *vars(error).get(_ADDRESSES, ())]
        lines = without_secrets(message, addresses).split("\n")
        with streams.ignoring_failure():
            print("Error:", "\n".join(map(printable, lines)), file=sys.stderr)
    return code


def _explain(error: Exception) -> tuple[str, int]:
    """Return the message and the exit code for a failure."""
    if isinstance(error, CksmoteError):
        return str(error), error.exit_code
    if hasattr(error, "format_message"):  # Typer's own, whose classes are not public
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "cksmote"
        return f"{error.format_message()}\nSee '{command} --help'.", _USAGE_ERROR
    if memory_cap.is_shortage(error):
        return memory_cap.shortage_message(), _FAILURE
    if isinstance(error, OSError):
        return f"{error.strerror or error}.", _FAILURE
    first_line = str(error).partition("\n")[0]
    advice = "This is a bug; CKSMOTE_TRACEBACK=1 shows where."
    return f"Unexpected {type(error).__name__}: {first_line}\n{advice}", _FAILURE
