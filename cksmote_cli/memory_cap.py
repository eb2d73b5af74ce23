"""Work within the memory that `ulimit -v` or `ulimit -d` allows. Imports no heavy library.

Such a cap counts addresses, most of which the libraries reserve as they load and never fill.
When one of those reservations fails, OpenBLAS retries for ever and Arrow aborts.
"""

import os
import sys
from dataclasses import dataclass

from cksmote_cli.errors import CksmoteError

_MB = 1 << 20
# What a small run reserves on Linux, with about a tenth to spare, by `ulimit` flag.
_NEEDED_TO_START = {"-v": 500 * _MB, "-d": 300 * _MB}
# What scikit-learn with pandas, matplotlib or Dask adds to that.
_NEEDED_FOR_EXTRAS = 200 * _MB
# A further job has three threads' stacks, two BLAS buffers and a few pieces of the table.
_NEEDED_PER_JOB = 200 * _MB
# Above this, what the allocators reserve does not matter, and their fastest settings stay.
_MAX_TIGHT_CAP = 4096 * _MB
_M_ARENA_MAX = -8  # from glibc's malloc.h
_BLAS_MATRIX_SIDE = 200  # OpenBLAS multiplies smaller matrices without its buffer


@dataclass(frozen=True)
class _Cap:
    """A limit on memory, and the `ulimit` flag that sets it."""

    flag: str
    n_bytes: int

    @property
    def spare_bytes(self) -> int:
        return self.n_bytes - _NEEDED_TO_START[self.flag]

    def __str__(self) -> str:
        return f"'ulimit {self.flag}' caps memory at {self.n_bytes // _MB:,} MB"


def _tightest_cap() -> _Cap | None:
    """Return the cap that leaves the least memory to spare, if any is set."""
    if sys.platform == "win32":
        return None
    import resource

    resources = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
    caps = [_Cap(flag, resource.getrlimit(limit)[0]) for flag, limit in resources.items()]
    in_force = [cap for cap in caps if cap.n_bytes != resource.RLIM_INFINITY]
    return min(in_force, key=lambda cap: cap.spare_bytes, default=None)


def is_below(n_bytes: int) -> bool:
    """Tell whether memory is capped at less than `n_bytes`."""
    cap = _tightest_cap()
    return cap is not None and cap.n_bytes < n_bytes


def economise() -> None:
    """Under a tight cap, have the allocators reserve little. Call before Arrow is imported."""
    if not is_below(_MAX_TIGHT_CAP):
        return
    import ctypes

    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)  # glibc would reserve 64 MB for each thread


def check_enough_to_start(*, loads_more: bool) -> None:
    """Fail if the libraries would not fit. `loads_more` adds scikit-learn, matplotlib or Dask."""
    cap = _tightest_cap()
    if cap is None:
        return
    needed = _NEEDED_TO_START[cap.flag] + (_NEEDED_FOR_EXTRAS if loads_more else 0)
    if cap.n_bytes < needed:
        raise CksmoteError(
            f"Not enough memory to start: {cap}, and this command needs {needed // _MB:,} MB. "
            f"Raise it to 'ulimit {cap.flag} {needed // 1024}' or more."
        )


def affordable_jobs(wanted: int) -> int:
    """Return how many of the `wanted` threads the cap has room for."""
    cap = _tightest_cap()
    if cap is None:
        return wanted
    n_further = max(cap.spare_bytes - _NEEDED_FOR_EXTRAS, 0) // _NEEDED_PER_JOB
    return min(wanted, 1 + n_further)


def reserve_blas_buffers() -> None:
    """Under a tight cap, have both BLAS libraries allocate before the table takes the room."""
    if not is_below(_MAX_TIGHT_CAP):
        return
    import numpy as np
    from scipy.cluster.vq import vq

    matrix = np.ones((_BLAS_MATRIX_SIDE, _BLAS_MATRIX_SIDE))
    vq(matrix @ matrix, matrix)


def is_shortage(error: Exception) -> bool:
    """Tell whether `error` means that memory ran out, which libraries say in many ways."""
    if isinstance(error, MemoryError):
        return True
    phrases = ("allocate memory", "map segment", "new thread", "launch worker thread", "bad_alloc")
    return any(phrase in str(error) for phrase in phrases)


def shortage_message() -> str:
    cap = _tightest_cap()
    cause = f"Out of memory: {cap}." if cap else "Out of memory."
    return f"{cause} The rows of the classes being grown must fit; allow more, or lower --jobs."
