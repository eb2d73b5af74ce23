"""Run the jobs that make an output's segments, and write those to a file or a folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from cksmote_cli.execution.executor import Executor
from cksmote_cli.pipeline.write.destinations import Sink
from cksmote_cli.tables.output_folder import part_name

Job = TypeVar("Job")

# Chunks or blocks in each file of a folder: some 50 MB, enough parts to keep workers busy.
JOBS_PER_PART = 10


@dataclass(frozen=True)
class JobResult:
    """A segment for the writer, and how many of its rows repeat a real one, by class."""

    segment: object
    n_repeats: Counter[int] = field(default_factory=Counter)


@dataclass(frozen=True)
class Stage(Generic[Job]):
    """A stretch of an output's rows, such as all the new ones.

    Attributes:
        title: Shown beside the progress bar.
        task: Makes one job's segment, on any thread or machine.
        job_groups: The jobs, in order. Those of different groups never share a part of a folder.
        job_bytes: The memory that a job takes, if it may be more than usual.
    """

    title: str
    task: Callable[[Job], JobResult]
    job_groups: list[list[Job]]
    job_bytes: int = 0

    @property
    def jobs(self) -> list[Job]:
        return [job for group in self.job_groups for job in group]

    @property
    def jobs_by_part(self) -> list[list[Job]]:
        return [
            group[start : start + JOBS_PER_PART]
            for group in self.job_groups
            for start in range(0, len(group), JOBS_PER_PART)
        ]


def write_stages(executor: Executor, sink: Sink, stages: Sequence[Stage[Any]]) -> Counter[int]:
    """Write the stages in turn. Return how many new rows repeat a real one, by class."""
    if sink.output.is_folder:
        return _write_folder(executor, sink, stages)
    return _write_file(sink, _results_in_order(executor, stages))


def _results_in_order(executor: Executor, stages: Sequence[Stage[Any]]) -> Iterator[JobResult]:
    for stage in stages:
        results = executor.map(stage.task, stage.jobs, stage.job_bytes)
        yield from executor.watch(results, stage.title, len(stage.jobs))


def _write_folder(executor: Executor, sink: Sink, stages: Sequence[Stage[Any]]) -> Counter[int]:
    """Have each part written by whoever makes its segments, so that no row travels here."""
    n_repeats: Counter[int] = Counter()
    n_parts = 0
    for stage in stages:
        parts = list(enumerate(stage.jobs_by_part, start=n_parts))
        written = executor.map(partial(_write_part, sink, stage.task), parts, stage.job_bytes)
        for part_repeats in executor.watch(written, stage.title, len(parts)):
            n_repeats.update(part_repeats)
        n_parts += len(parts)
    if not n_parts:  # one part without rows still shows the columns
        _write_file(sink, [], part_name(0, sink.part_extension))
    return n_repeats


def _write_part(
    sink: Sink, task: Callable[[Job], JobResult], part: tuple[int, list[Job]]
) -> Counter[int]:
    number, jobs = part
    return _write_file(sink, map(task, jobs), part_name(number, sink.part_extension))


def _write_file(sink: Sink, results: Iterable[JobResult], part: str | None = None) -> Counter[int]:
    n_repeats: Counter[int] = Counter()

    def segments() -> Iterator[object]:
        for result in results:
            n_repeats.update(result.n_repeats)
            yield result.segment

    with sink.output.open(part) as stream:
        sink.writer.write(stream, segments())
    return n_repeats
