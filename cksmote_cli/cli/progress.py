"""Progress bars for long steps, on a terminal only."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from cksmote_cli.mapper import Result

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.3  # a step that is over sooner gets no bar


class ProgressBars:
    """A `Watcher`. The bar of an abandoned step is cleared with `cleanup`."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup = cleanup

    def __call__(self, results: Iterable[Result], title: str, total: int) -> Iterator[Result]:
        started = time.monotonic()
        bar: Progress | None = None
        for n_done, result in enumerate(results, 1):
            if bar is None and n_done < total and time.monotonic() - started > _QUIET_SECONDS:
                bar = self._start(title, total)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=n_done)
                if n_done == total:
                    bar.stop()
            yield result

    def _start(self, title: str, total: int) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        bar = Progress(
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.add_task(title, total=total)
        return self._cleanup.enter_context(bar)
