"""How a layer asks for work to be shared out without knowing who does it."""

from collections.abc import Callable, Iterable
from typing import Any

# Like the built-in `map`, with results in order, but perhaps on other threads or machines.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
