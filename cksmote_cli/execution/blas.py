"""Run BLAS on one thread for a while, in a process that belongs to someone else.

A threaded BLAS may add in another order, which would change the new rows. The commands own their
process and set its environment. The Python classes and Dask tasks have to put the limits back.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import scipy.linalg  # noqa: F401  (loads NumPy's BLAS and SciPy's, for the controller to find)
from threadpoolctl import ThreadpoolController

from cksmote_cli.execution.executor import Executor

_LIBRARIES = ThreadpoolController()


class _SharedLimit:
    """A limit that the first of several threads sets and the last one lifts.

    OpenBLAS has one limit for the whole process, and threadpoolctl lets only the thread that set
    it lift it. That thread may finish first, so a thread that does nothing else does both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_users:
                keeper = self._undo.enter_context(ThreadPoolExecutor(1))
                limit = keeper.submit(_LIBRARIES.limit, limits=1).result()
                self._undo.callback(keeper.submit, limit.__exit__, None, None, None)
            self._n_users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_users -= 1
            if not self._n_users:
                self._undo.close()


_SHARED_LIMIT = _SharedLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread within the block. Blocks on several threads may overlap."""
    # The second limit is for MKL and OpenMP, which keep one for each calling thread.
    with _SHARED_LIMIT, _LIBRARIES.limit(limits=1):
        yield


@contextmanager
def guest_executor(jobs: int | None) -> Iterator[Executor]:
    """Yield an executor whose threads, like the caller's, run BLAS on one thread."""
    # Its threads end within the block, and their own limits with them.
    limit_own_thread = partial(_LIBRARIES.limit, limits=1)
    with one_blas_thread(), Executor(jobs, initializer=limit_own_thread) as executor:
        yield executor
