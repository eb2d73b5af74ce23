"""Keep readers that only go forward where they stopped, for the task that needs what follows."""

import threading
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

Reader = TypeVar("Reader")


@dataclass(frozen=True, eq=False)
class _Idle(Generic[Reader]):
    source: Hashable
    position: int
    reader: Reader


class IdleReaders(Generic[Reader]):
    """Holds up to `capacity` readers, and drops the one that has been idle longest."""

    def __init__(self, capacity: int) -> None:
        self._idle: deque[_Idle[Reader]] = deque(maxlen=capacity)
        self._lock = threading.Lock()

    def take(self, source: Hashable, position: int) -> tuple[int, Reader] | None:
        """Return the reader of `source` that is nearest behind `position`, and where it is."""
        with self._lock:
            behind = [
                each for each in self._idle if each.source == source and each.position <= position
            ]
            if not behind:
                return None
            nearest = max(behind, key=lambda each: each.position)
            self._idle.remove(nearest)
            return nearest.position, nearest.reader

    def put(self, source: Hashable, position: int, reader: Reader) -> None:
        """Keep a reader that can give anything from `position` on."""
        with self._lock:
            self._idle.append(_Idle(source, position, reader))
