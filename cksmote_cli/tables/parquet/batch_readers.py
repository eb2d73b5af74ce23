"""Read a large row group batch by batch, across separate tasks."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

import pyarrow as pa

# Each idle reader holds a page of every column, so the oldest is dropped beyond this.
_MAX_IDLE_READERS = 16


@dataclass(frozen=True, eq=False)
class _IdleReader:
    """A reading of a row group whose next batch is the one at `position`."""

    group: Hashable
    position: int
    batches: Iterator[pa.RecordBatch]


class BatchReaders:
    """Gives any batch of a row group, although Arrow can only read one from its start.

    A reader is kept where it stopped, so a pass over the batches in order decodes each once.
    """

    def __init__(self) -> None:
        self._idle: deque[_IdleReader] = deque(maxlen=_MAX_IDLE_READERS)
        self._lock = threading.Lock()  # threads take turns, or each would decode everything

    def read(
        self,
        group: Hashable,
        start: Callable[[], Iterator[pa.RecordBatch]],
        position: int,
        *,
        is_last: bool,
    ) -> pa.RecordBatch | None:
        """Return a batch, or None if the group ends early. `start` begins a new reading."""
        with self._lock:
            behind = [
                each for each in self._idle if each.group == group and each.position <= position
            ]
            if behind:
                reader = max(behind, key=lambda each: each.position)
                self._idle.remove(reader)
            else:
                reader = _IdleReader(group, 0, start())
            for _ in range(reader.position, position + 1):
                batch = next(reader.batches, None)
            if not is_last:
                self._idle.append(_IdleReader(group, position + 1, reader.batches))
            return batch
