"""Who runs the tasks of a pass: threads here, or the workers of a cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from cksmote_cli.tables.location import Location

T = TypeVar("T")
R = TypeVar("R")

# Wraps the results of a step, given its name and length, to show progress.
Watcher = Callable[[Iterable[Any], str, int], Iterable[Any]]

_BYTES_PER_JOB = 64 << 20


def available_cpus() -> int:
    """The CPUs that this process may use, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order(submit: Callable[[T], Any], items: Iterable[T], ahead: int) -> Iterator[Any]:
    """The results of futures, in order. At most `ahead` are pending, which bounds memory."""
    pending: deque[Future[Any]] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


class Executor:
    """Runs tasks on this machine's threads; Arrow and NumPy release the interpreter's lock."""

    is_remote = False

    def __init__(self, jobs: int | None = None, watcher: Watcher | None = None) -> None:
        self.jobs = jobs or available_cpus()
        self._watcher = watcher
        self._pool = ThreadPoolExecutor(self.jobs, "cksmote")

    def map(self, task: Callable[[T], R], items: Iterable[T], item_bytes: int = 0) -> Iterator[R]:
        """Work that reads or writes the table, wherever the table is best reached."""
        return self.map_here(task, items, item_bytes)

    def map_here(
        self, task: Callable[[T], R], items: Iterable[T], item_bytes: int = 0
    ) -> Iterator[R]:
        """Work for this process. The more memory an item takes, the fewer are started ahead."""
        if self.jobs == 1:
            return map(task, items)
        ahead = min(2 * self.jobs + 1, max(self.jobs * _BYTES_PER_JOB // max(item_bytes, 1), 2))
        return in_order(lambda item: self._pool.submit(task, item), items, ahead)

    def watch(self, results: Iterable[R], step: str, total: int) -> Iterable[R]:
        return self._watcher(results, step, total) if self._watcher else results

    def check_reachable(self, location: Location) -> None:
        """Fail if whoever runs the tasks cannot see `location`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
