"""What every command does around its own work: open the inputs, guard the outputs, report."""

import errno
import importlib.util
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import pyarrow as pa

from cksmote_cli import memory_cap
from cksmote_cli.cli import streams
from cksmote_cli.cli.options import RunFlags, TableFlags
from cksmote_cli.cli.process import load_arrow_alone
from cksmote_cli.cli.progress import ProgressBars
from cksmote_cli.errors import DataError, UsageError, printable
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.executor import Executor, available_cpus
from cksmote_cli.pipeline.growth_limits import check_new_cells
from cksmote_cli.pipeline.plan import Plan
from cksmote_cli.report import files
from cksmote_cli.report.model import Report
from cksmote_cli.tables.outputs import Output, Outputs
from cksmote_cli.tables.source import Source

_PLOT_SUFFIXES = (".png", ".svg")


def _suffix(flag: str, address: str, allowed: tuple[str, ...]) -> str:
    suffix = os.path.splitext(address.partition("?")[0] if "://" in address else address)[1].lower()
    if suffix not in allowed:
        raise UsageError(f"The {flag} file's name must end in {' or '.join(allowed)}.")
    return suffix


@dataclass
class Job:
    table: TableFlags
    flags: RunFlags
    source: Source
    outputs: Outputs
    cleanup: ExitStack
    _reports: list[tuple[str, Output]] = field(default_factory=list)
    _plot: tuple[str, Output] | None = None

    def open(self) -> Dataset:
        """Claim the reports' files, start the executor and open the table."""
        flags = self.flags
        self._reports = [
            (_suffix("--report", name, files.SUFFIXES), self.outputs.claim(name))
            for name in flags.report or []
        ]
        if flags.plot is not None:
            if importlib.util.find_spec("matplotlib") is None:
                raise UsageError('--plot needs matplotlib, the plot extra: pip install ".[plot]".')
            logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it talks of its font cache
            self._plot = (
                _suffix("--plot", flags.plot, _PLOT_SUFFIXES),
                self.outputs.claim(flags.plot),
            )
        executor = self.cleanup.enter_context(self._executor())
        pa.set_cpu_count(executor.jobs)
        pa.set_io_thread_count(executor.jobs)
        return Dataset(self.source.open(self.table.reading(), executor), executor)

    def _executor(self) -> Executor:
        flags = self.flags
        bars = ProgressBars(self.cleanup) if sys.stderr.isatty() and not flags.quiet else None
        jobs = memory_cap.affordable_jobs(flags.jobs or available_cpus())
        if flags.scheduler is None:
            return Executor(jobs, bars)
        from cksmote_cli.pipeline.cluster import ClusterExecutor

        return ClusterExecutor(flags.scheduler, jobs, bars)

    def check_warnings(self, warnings: list[str]) -> None:
        if warnings and self.flags.strict:
            raise DataError(f"{warnings[0]} (--strict makes this an error.)")

    def draw(self, picture: Callable[[str], bytes]) -> None:
        """`picture` is called with the file's suffix, and only if a plot was asked for."""
        if self._plot:
            with self._plot[1].open() as stream:
                stream.write(picture(self._plot[0]))

    def draw_plans(self, plans: list[Plan]) -> None:
        def picture(suffix: str) -> bytes:
            from cksmote_cli.pipeline.scene import scene_of
            from cksmote_cli.report.plots import draw_scene

            if not plans:
                raise UsageError("--plot needs a --label, and a method that would not fail.")
            for plan in plans:
                check_new_cells(plan)
            return draw_scene(scene_of(plans), suffix)

        self.draw(picture)

    def commit(self, report: Report) -> None:
        """Write the report's files, then put every output in place."""
        self.check_warnings(report.warnings)
        for suffix, output in self._reports:
            with output.open() as stream:
                stream.write(files.as_file(report, suffix))
        self.source.check_unchanged()
        self.outputs.commit()


@contextmanager
def job_for(table: TableFlags, flags: RunFlags) -> Iterator[Job]:
    load_arrow_alone()
    memory_cap.reserve_blas_buffers()
    pa.enable_signal_handlers(False)
    with (
        Source(table.inputs) as source,
        Outputs(source.locations) as outputs,
        ExitStack() as cleanup,
    ):
        yield Job(table, flags, source, outputs, cleanup)


def print_result(report: Report, flags: RunFlags, *, as_json: bool) -> None:
    """Print the report of `inspect` or `evaluate` to standard output."""
    try:
        if as_json:
            sys.stdout.write(files.as_json(report))
        else:
            print_report(report, stderr=False)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        if not (error.errno == errno.EBADF and flags.report):  # closed, and not needed
            raise DataError(f"Cannot write standard output: {error.strerror}.") from error
    if as_json:
        with streams.ignoring_failure():
            print_warnings(report)


def print_report(report: Report, *, stderr: bool) -> None:
    from rich.console import Console

    from cksmote_cli.report.terminal import show
    from cksmote_cli.report.widgets import SCREEN

    show(report, Console(stderr=stderr, highlight=False), SCREEN)


def print_warnings(report: Report) -> None:
    for warning in report.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
