"""What a backend, which runs tasks on threads or on a cluster, has to provide."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

from cksmote_cli.mapper import Item, Result
from cksmote_cli.tables.location import Location

Result_co = TypeVar("Result_co", covariant=True)


class Backend(Protocol):
    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item], item_bytes: int
    ) -> Iterator[Result]:
        """Yield the task's result for each item, in order. `item_bytes` is an item's size, or 0."""

    def check_reachable(self, location: Location) -> None:
        """Raise `DataError` if the tasks would not see `location`."""

    def close(self) -> None:
        """Cancel what is pending, and give up the threads or the connection."""


class Future(Protocol[Result_co]):
    """A task that has been submitted."""

    def result(self) -> Result_co: ...

    def cancel(self) -> object: ...


def results_in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], max_pending: Callable[[], int]
) -> Iterator[Result]:
    """Submit the items and yield their results in order.

    `max_pending` bounds the memory. It is asked again for each item, as a cluster's size changes.
    """
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(submit(item))
            while len(pending) >= max_pending():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
