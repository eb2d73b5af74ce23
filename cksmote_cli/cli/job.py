"""What every command does around its own work: open the inputs, and guard the outputs."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pyarrow as pa

from cksmote_cli import memory_cap
from cksmote_cli.cli.process import import_arrow_without_pandas
from cksmote_cli.cli.progress import ProgressBars
from cksmote_cli.cli.request import Request
from cksmote_cli.errors import DataError
from cksmote_cli.execution.executor import Executor, available_cpus
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.expected_columns import check_names
from cksmote_cli.report.next_command import ConfigFile, NextCommand
from cksmote_cli.tables.outputs import Outputs
from cksmote_cli.tables.source import Source


@dataclass(frozen=True)
class Job:
    """One run of a command. Whatever it has not committed by its end is removed."""

    request: Request
    source: Source
    outputs: Outputs
    cleanup: ExitStack

    def open_dataset(self) -> Dataset:
        """Start the executor and open the table. Claim the outputs first, to fail early."""
        executor = self.cleanup.enter_context(self._executor())
        pa.set_cpu_count(executor.jobs)
        pa.set_io_thread_count(executor.jobs)
        table = self.source.open(self.request.reading, executor)
        check_names(table, self.request.settings.expected_columns)
        return Dataset.open(table, executor)

    def next_command(self, dataset: Dataset) -> NextCommand:
        request, config = self.request, None
        if saved := request.values.get("save_config"):
            config = ConfigFile(saved, request.values_to_save())
        elif given := request.typed["config"]:
            config = ConfigFile(given, request.config.values)
        return NextCommand(request.inputs, dataset.table, request.settings, request.reading, config)

    def check_strict(self, warnings: list[str]) -> None:
        """Under `--strict`, fail on the first warning."""
        if warnings and self.request.running.strict:
            raise DataError(f"{warnings[0]} (--strict makes this an error.)")

    def commit(self) -> None:
        """Put every output in place, unless an input has changed meanwhile."""
        self.source.check_unchanged()
        self.outputs.commit()

    def _executor(self) -> Executor:
        running = self.request.running
        bars = ProgressBars(self.cleanup) if sys.stderr.isatty() and not running.quiet else None
        jobs = memory_cap.affordable_jobs(running.jobs or available_cpus())
        if running.scheduler is None:
            return Executor(jobs, bars)
        from cksmote_cli.execution.dask_cluster import DaskCluster

        return Executor(jobs, bars, DaskCluster(running.scheduler))


@contextmanager
def start_job(request: Request) -> Iterator[Job]:
    import_arrow_without_pandas()
    memory_cap.reserve_blas_buffers()
    pa.enable_signal_handlers(False)
    with (
        Source(request.inputs) as source,
        Outputs(source.locations) as outputs,
        ExitStack() as cleanup,
    ):
        yield Job(request, source, outputs, cleanup)
