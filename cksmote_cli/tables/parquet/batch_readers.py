"""Read a large row group batch by batch, across separate tasks."""

import threading
from collections.abc import Callable, Hashable, Iterator

import pyarrow as pa

from cksmote_cli.tables.idle_readers import IdleReaders

# Each idle reader holds a page of every column, so the oldest is dropped beyond this.
_MAX_IDLE_READERS = 16


class BatchReaders:
    """Gives any batch of a row group, although Arrow can only read one from its start.

    A reader is kept where it stopped, so a pass over the batches in order decodes each once.
    """

    def __init__(self) -> None:
        self._idle: IdleReaders[Iterator[pa.RecordBatch]] = IdleReaders(_MAX_IDLE_READERS)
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
            next_position, batches = self._idle.take(group, position) or (0, start())
            for _ in range(next_position, position + 1):
                batch = next(batches, None)
            if not is_last:
                self._idle.put(group, position + 1, batches)
            return batch
