"""How a layer asks for work to be shared out, without knowing who does it."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Mapper(Protocol):
    """Like the built-in `map`, with results in order, but perhaps on other threads or machines."""

    def __call__(
        self, task: Callable[[Item], Result], items: Iterable[Item], /
    ) -> Iterable[Result]: ...
