"""Run the passes on a dask.distributed cluster. Nothing else imports Dask."""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from cksmote_cli import __version__
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.execution.executor import Executor, R, T, Watcher, in_order
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.location import Location

CONNECT_SECONDS = 5
# How long to go on waiting for a task while the cluster has no worker at all.
WORKERLESS_SECONDS = 30
# Built-ins only, so that it also runs on a worker that lacks the package.
_VERSION_QUERY = "__import__('cksmote_cli').__version__"


def _packed(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


@cache
def _limit_blas_threads() -> None:
    """A threaded BLAS may add in another order."""
    threadpool_limits(1)


def _run(task: Callable[[Any], Any], item: bytes) -> bytes:
    _limit_blas_threads()
    return _packed(task(pickle.loads(item)))


def _sees(location: Location) -> bool:
    try:
        return location.is_folder() or bool(location.stamp())
    except (OSError, DataError):
        return False


class _Pending:
    def __init__(self, executor: "DaskExecutor", future: Any) -> None:
        self._executor, self._future = executor, future
        self.cancel = future.cancel

    def result(self) -> Any:
        return self._executor.collect(self._future)


class DaskExecutor(Executor):
    """Tasks and results travel as pickles, so that Dask does not search them for other tasks."""

    is_remote = True

    def __init__(
        self, address: str, jobs: int | None = None, watcher: Watcher | None = None
    ) -> None:
        super().__init__(jobs, watcher)
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise UsageError(
                '--scheduler needs the cluster extra: pip install ".[cluster]".'
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize})
        self.name = public_address(address)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise DataError(
                f"No Dask scheduler answers at {self.name}. "
                "Check --scheduler and that it is running."
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise DataError(f"The scheduler at {self.name} has no workers. Start some.") from None
        for worker, version in self._client.run(eval, _VERSION_QUERY, on_error="return").items():
            if version != __version__:
                has = f"cksmote {version}" if isinstance(version, str) else "no cksmote"
                raise DataError(
                    f"Worker {worker} has {has}. Install version {__version__} on every worker."
                )
        self._n_threads = sum(self._client.nthreads().values())

    def map(self, task: Callable[[T], R], items: Iterable[T], item_bytes: int = 0) -> Iterator[R]:
        # Sent once, as a task: unlike scattered data, it is made again if its worker dies.
        shared = self._submit(pickle.loads, _packed(task))

        def submit(item: T) -> _Pending:
            return _Pending(self, self._submit(_run, shared, _packed(item)))

        return in_order(submit, items, 3 * self._n_threads)

    def _submit(self, *call: Any) -> Any:
        try:
            return self._client.submit(*call, pure=False)
        except Exception as error:
            raise self._lost() from error

    def collect(self, future: Any) -> Any:
        from distributed import KilledWorker

        while True:
            try:
                packed = future.result(timeout=WORKERLESS_SECONDS)
            except TimeoutError:
                if not self._client.nthreads():
                    raise DataError(f"The scheduler at {self.name} has no workers left.") from None
            except KilledWorker:
                raise DataError(
                    "Workers keep dying on one part of the table. Give them more memory."
                ) from None
            except (CancelledError, ConnectionError) as error:
                raise self._lost() from error
            else:
                return pickle.loads(packed)

    def _lost(self) -> DataError:
        return DataError(f"The scheduler at {self.name} was lost during the run.")

    def check_reachable(self, location: Location) -> None:
        for worker, sees in self._client.run(_sees, location, on_error="ignore").items():
            if not sees:
                where = location.name if location.uri else os.path.abspath(location.name)
                raise DataError(
                    f"Worker {worker} cannot see {where}. Use storage that all workers share, "
                    "and give them its credentials."
                )

    def __exit__(self, *_: object) -> None:
        self._client.close()
        super().__exit__()
