"""Run tasks on a dask.distributed cluster, which others may share and which may grow or shrink."""

import os
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

import cksmote_cli
from cksmote_cli.errors import DataError
from cksmote_cli.execution.backend import results_in_order
from cksmote_cli.execution.blas import one_blas_thread
from cksmote_cli.execution.dask_connection import connect
from cksmote_cli.mapper import Item, Result
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.location import Location

# Dask's own setting for how long a task may wait while the cluster has no worker at all...
_WORKERLESS_SETTING = "distributed.scheduler.no-workers-timeout"
# ...and how long to wait without it. An adaptive cluster has to start a machine in this time.
_WORKERLESS_SECONDS = 120
# How often to count the workers' threads.
_POLL_SECONDS = 1
# More than on local threads, to cover the time that tasks and results spend in transit.
_PENDING_PER_THREAD = 3
# Built-ins only, so that it also runs on a worker that lacks the package.
_VERSION_QUERY = "__import__('cksmote_cli').__version__"


def _pickled(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def _run_on_worker(version: str, task: Callable[[Any], Any], item: bytes) -> bytes:
    if version != cksmote_cli.__version__:  # this worker joined after the others were checked
        raise _version_error("A worker", f"cksmote {cksmote_cli.__version__}", version)
    with one_blas_thread():
        return _pickled(task(pickle.loads(item)))


def _version_error(worker: str, installed: str, needed: str) -> DataError:
    return DataError(f"{worker} has {installed}. Install version {needed} on every worker.")


def _workerless_seconds() -> float:
    import dask
    from dask.utils import parse_timedelta

    return float(parse_timedelta(dask.config.get(_WORKERLESS_SETTING, None) or _WORKERLESS_SECONDS))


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
        # A pass that an error cut short may be cleaned up after the client has closed.
        if self.future.client.status == "running":
            self.future.cancel()


class DaskCluster:
    """A `Backend`. Tasks and results travel as pickles, which Dask does not search for tasks."""

    def __init__(self, address: str) -> None:
        self._client = connect(address)
        self._address = public_address(address)
        self._n_threads = 0
        self._counted_at = float("-inf")
        try:
            # An adaptive cluster starts a worker only for a queued task, and keeps one for as
            # long as it holds a result.
            self._first_task = self._submit(bytes, _pickled(None))
            self.wait_for(self._first_task)
            self._check_versions()
        except BaseException:
            self._client.close()
            raise

    def _check_versions(self) -> None:
        """Raise `DataError` unless all the workers have this version."""
        for worker, version in self._client.run(eval, _VERSION_QUERY, on_error="return").items():
            if version != cksmote_cli.__version__:
                installed = f"cksmote {version}" if isinstance(version, str) else "no cksmote"
                raise _version_error(f"Worker {worker}", installed, cksmote_cli.__version__)

    def _count_threads(self) -> int:
        """Return how many threads the workers have, or had a moment ago."""
        if time.monotonic() - self._counted_at >= _POLL_SECONDS:
            try:
                self._n_threads = sum(self._client.nthreads().values())
            except (OSError, AttributeError) as error:  # a closed client has no `scheduler`
                raise self._lost_error() from error
            self._counted_at = time.monotonic()
        return self._n_threads

    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item], item_bytes: int
    ) -> Iterator[Result]:
        # Sent once, as a task: unlike scattered data, it is made again if its worker dies.
        shared_task = self._submit(pickle.loads, _pickled(task))

        def submit(item: Item) -> _Future:
            arguments = cksmote_cli.__version__, shared_task, _pickled(item)
            return _Future(self, self._submit(_run_on_worker, *arguments))

        def max_pending() -> int:
            return _PENDING_PER_THREAD * max(self._count_threads(), 1)

        return results_in_order(submit, items, max_pending)

    def _submit(self, *call: Any) -> Any:
        try:
            return self._client.submit(*call, pure=False)
        except Exception as error:
            raise self._lost_error() from error

    def wait_for(self, future: Any) -> Any:
        """Return a future's result, unless the cluster stays without a worker for too long."""
        from distributed import KilledWorker
        from distributed.scheduler import NoWorkerError

        patience, last_had_worker = _workerless_seconds(), time.monotonic()
        while True:
            try:
                # This waits without fetching, which can take longer for a large result.
                future.exception(timeout=min(_POLL_SECONDS, patience))
                return pickle.loads(future.result(timeout=_WORKERLESS_SECONDS))
            except TimeoutError:
                if future.status == "error":
                    raise  # the task's own, such as that of a store
                if self._count_threads():
                    last_had_worker = time.monotonic()
                elif time.monotonic() - last_had_worker >= patience:
                    raise self._workerless_error(patience) from None
            except NoWorkerError as error:
                raise self._workerless_error(error.timeout) from None
            except KilledWorker:
                raise DataError(
                    "Workers keep dying on one part of the table. Give them more memory."
                ) from None
            except (CancelledError, ConnectionError) as error:
                raise self._lost_error() from error

    def _workerless_error(self, seconds: float) -> DataError:
        return DataError(
            f"The scheduler at {self._address} has had no workers for {seconds:g} s. "
            f"Start some, or raise {_WORKERLESS_SETTING} in Dask's configuration."
        )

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
