"""Run tasks on a dask.distributed cluster. Nothing else imports Dask."""

import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import cache
from typing import Any

from threadpoolctl import threadpool_limits

from cksmote_cli import __version__
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.execution.backend import results_in_order
from cksmote_cli.mapper import Item, Result
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.location import Location

# How long to wait for the scheduler, and then for its first worker.
CONNECT_SECONDS = 5
# How long to go on waiting for a task while the cluster has no worker at all.
WORKERLESS_SECONDS = 30
# More than on local threads, to cover the time that tasks and results spend in transit.
_PENDING_PER_THREAD = 3
# Built-ins only, so that it also runs on a worker that lacks the package.
_VERSION_QUERY = "__import__('cksmote_cli').__version__"


def _pickled(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


@cache
def _limit_blas_threads() -> None:
    """Limit a worker's BLAS to one thread, since more may add in another order."""
    threadpool_limits(1)


def _run_on_worker(task: Callable[[Any], Any], item: bytes) -> bytes:
    _limit_blas_threads()
    return _pickled(task(pickle.loads(item)))


def _is_visible(location: Location) -> bool:
    try:
        return location.is_folder() or bool(location.stamp())
    except (OSError, DataError):
        return False


@dataclass(frozen=True)
class _Future:
    """One of Dask's futures, whose failures are explained."""

    cluster: "DaskCluster"
    future: Any

    def result(self) -> Any:
        return self.cluster.wait_for(self.future)

    def cancel(self) -> None:
        self.future.cancel()


class DaskCluster:
    """A `Backend`. Tasks and results travel as pickles, which Dask does not search for tasks."""

    def __init__(self, address: str) -> None:
        try:
            import dask
            from distributed import Client
        except ImportError:
            raise UsageError(
                '--scheduler needs the cluster extra: pip install ".[cluster]".'
            ) from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize})
        self._address = public_address(address)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise DataError(
                f"No Dask scheduler answers at {self._address}. "
                "Check --scheduler and that it is running."
            ) from None
        try:
            self._check_workers()
            self._n_threads: int = sum(self._client.nthreads().values())
        except BaseException:
            self._client.close()
            raise

    def _check_workers(self) -> None:
        """Raise `DataError` unless there are workers, and all have this version."""
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise DataError(
                f"The scheduler at {self._address} has no workers. Start some."
            ) from None
        for worker, version in self._client.run(eval, _VERSION_QUERY, on_error="return").items():
            if version != __version__:
                installed = f"cksmote {version}" if isinstance(version, str) else "no cksmote"
                raise DataError(
                    f"Worker {worker} has {installed}. "
                    f"Install version {__version__} on every worker."
                )

    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item], item_bytes: int
    ) -> Iterator[Result]:
        # Sent once, as a task: unlike scattered data, it is made again if its worker dies.
        shared_task = self._submit(pickle.loads, _pickled(task))

        def submit(item: Item) -> _Future:
            return _Future(self, self._submit(_run_on_worker, shared_task, _pickled(item)))

        return results_in_order(submit, items, _PENDING_PER_THREAD * self._n_threads)

    def _submit(self, *call: Any) -> Any:
        try:
            return self._client.submit(*call, pure=False)
        except Exception as error:
            raise self._lost_error() from error

    def wait_for(self, future: Any) -> Any:
        """Return a future's result, for as long as the cluster has a worker to make it."""
        from distributed import KilledWorker

        while True:
            try:
                pickled = future.result(timeout=WORKERLESS_SECONDS)
            except TimeoutError:
                if not self._client.nthreads():
                    raise DataError(
                        f"The scheduler at {self._address} has no workers left."
                    ) from None
            except KilledWorker:
                raise DataError(
                    "Workers keep dying on one part of the table. Give them more memory."
                ) from None
            except (CancelledError, ConnectionError) as error:
                raise self._lost_error() from error
            else:
                return pickle.loads(pickled)

    def _lost_error(self) -> DataError:
        return DataError(f"The scheduler at {self._address} was lost during the run.")

    def check_reachable(self, location: Location) -> None:
        for worker, is_visible in self._client.run(
            _is_visible, location, on_error="ignore"
        ).items():
            if not is_visible:
                where = location.name if location.uri else os.path.abspath(location.name)
                raise DataError(
                    f"Worker {worker} cannot see {where}. Use storage that all workers share, "
                    "and give them its credentials."
                )

    def close(self) -> None:
        self._client.close()
