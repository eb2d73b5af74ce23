"""The one object through which the passes run their tasks and show their progress."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, Self

from cksmote_cli.execution.backend import Backend
from cksmote_cli.execution.threads import Threads
from cksmote_cli.mapper import Item, Result
from cksmote_cli.tables.location import Location


class Watcher(Protocol):
    """Passes on the `total` results of a step, and shows how many have come."""

    def __call__(self, results: Iterable[Result], title: str, total: int) -> Iterable[Result]: ...


def available_cpus() -> int:
    """Return how many CPUs this process may use, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Executor:
    """Runs tasks on `jobs` threads. A `cluster` takes over those that read or write the table.

    Each thread calls `initializer` when it starts.
    """

    def __init__(
        self,
        jobs: int | None = None,
        watcher: Watcher | None = None,
        cluster: Backend | None = None,
        initializer: Callable[[], object] | None = None,
    ) -> None:
        self.jobs = jobs or available_cpus()
        self.is_remote = cluster is not None
        self._watcher = watcher
        self._threads = Threads(self.jobs, initializer)
        self._table_backend: Backend = cluster or self._threads

    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item], item_bytes: int = 0
    ) -> Iterator[Result]:
        """Run tasks that read or write the table, and yield their results in order.

        The task, the items and the results must pickle. `item_bytes` is the memory of one item.
        """
        return self._table_backend.map(task, items, item_bytes)

    def map_here(
        self, task: Callable[[Item], Result], items: Iterable[Item], item_bytes: int = 0
    ) -> Iterator[Result]:
        """Run tasks in this process, also when there is a cluster."""
        return self._threads.map(task, items, item_bytes)

    def watch(self, results: Iterable[Result], title: str, total: int) -> Iterable[Result]:
        """Return `results`, under a progress bar if there is a watcher."""
        return self._watcher(results, title, total) if self._watcher else results

    def check_reachable(self, location: Location) -> None:
        """Raise `DataError` if the tasks of `map` would not see `location`."""
        self._table_backend.check_reachable(location)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_remote:
            self._table_backend.close()
        self._threads.close()
