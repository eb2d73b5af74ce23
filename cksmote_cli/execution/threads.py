"""Run tasks on this machine's threads. Arrow and NumPy release the interpreter's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from cksmote_cli.execution.backend import results_in_order
from cksmote_cli.mapper import Item, Result
from cksmote_cli.tables.location import Location

# Each thread has a task running and one waiting, so that it is never idle.
_PENDING_PER_THREAD = 2
# Fewer large items are started, so that those pending take about this much memory.
_PENDING_BYTES_PER_THREAD = 64 << 20
# With fewer, nothing would run while the caller handles a result.
_MIN_PENDING = 2


class Threads:
    """A `Backend`. With one thread, tasks run in the caller's own."""

    def __init__(self, n_threads: int, initializer: Callable[[], object] | None = None) -> None:
        self._n_threads = n_threads
        self._pool = ThreadPoolExecutor(
            n_threads, thread_name_prefix="cksmote", initializer=initializer
        )

    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item], item_bytes: int
    ) -> Iterator[Result]:
        if self._n_threads == 1:
            return map(task, items)
        n_useful = _PENDING_PER_THREAD * self._n_threads + 1
        n_affordable = self._n_threads * _PENDING_BYTES_PER_THREAD // max(item_bytes, 1)
        max_pending = max(min(n_useful, n_affordable), _MIN_PENDING)
        return results_in_order(
            lambda item: self._pool.submit(task, item), items, lambda: max_pending
        )

    def check_reachable(self, location: Location) -> None:
        """Do nothing: threads see whatever this process sees."""

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
