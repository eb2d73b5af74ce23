"""Pass 3: copy the original rows, then build and append the new ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import pyarrow as pa

from cksmote_cli.execution.executor import Executor
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.new_rows import Block, NewRows
from cksmote_cli.pipeline.write.layout import Layout
from cksmote_cli.tables.csv_format import CsvFormat
from cksmote_cli.tables.output_folder import part_name
from cksmote_cli.tables.outputs import Output
from cksmote_cli.tables.parquet_format import ParquetFormat
from cksmote_cli.tables.row_groups import BATCH_BYTES, text_bytes_by_row

# Chunks or blocks in each file of a folder: some 50 MB, enough parts to keep workers busy.
PART_JOBS = 10

Repeats = Counter[int]


@dataclass(frozen=True)
class Stage:
    """`encode` turns each of the `jobs` into a block of the file, and counts repeats by class."""

    step: str
    encode: Callable[[Any], tuple[Any, Repeats]]
    jobs: list[Any]
    job_bytes: int = 0


def originals(layout: Layout, dataset: Dataset, *, held_out: bool, last_use: bool) -> Stage:
    return Stage(
        "Copying",
        partial(_original, layout, held_out, last_use),
        list(dataset.chunks),
        dataset.table.largest_piece,
    )


def _original(layout: Layout, held_out: bool, last_use: bool, chunk: Chunk) -> tuple[Any, Repeats]:
    was_kept = chunk.cached.cached_bytes > 0
    block = layout.originals(chunk, held_out=held_out)
    if last_use or not was_kept:
        chunk.cached.release()
    return block, Counter()


def dictionary_bytes_per_row(cells: pa.RecordBatch) -> int:
    """Return how much longer the mean row gets when its dictionary columns are spelled out."""
    encoded = [column for column in cells.columns if isinstance(column, pa.DictionaryArray)]
    return sum(int(text_bytes_by_row(column).sum()) for column in encoded) // max(len(cells), 1)


def additions(layout: Layout, new_rows: NewRows) -> Stage:
    """Return the stage that makes new rows, in blocks that stay small when spelled out."""
    most_rows = BATCH_BYTES // max(dictionary_bytes_per_row(new_rows.builder.real), 1) + 1
    blocks = [part for block in new_rows.blocks for part in _split(block, most_rows)]
    return Stage("Making rows", partial(_addition, layout, new_rows), blocks)


def _split(block: Block, most_rows: int) -> list[Block]:
    if block.stop - block.start <= most_rows:
        return [block]
    starts = range(block.start, block.stop, most_rows)
    return [replace(block, start=at, stop=min(at + most_rows, block.stop)) for at in starts]


def _addition(layout: Layout, new_rows: NewRows, block: Block) -> tuple[Any, Repeats]:
    cells, n_repeats = new_rows.build(block)
    return layout.encode(cells, is_new=True), Counter({block.which: n_repeats})


def provenance(form: CsvFormat | ParquetFormat, new_rows: NewRows, n_originals: int) -> Stage:
    return Stage("Tracing rows", partial(_provenance, form, new_rows, n_originals), new_rows.blocks)


def _provenance(
    form: CsvFormat | ParquetFormat, new_rows: NewRows, n_originals: int, block: Block
) -> tuple[Any, Repeats]:
    return form.encode(new_rows.provenance(block, n_originals)), Counter()


def write_table(
    executor: Executor, output: Output, form: CsvFormat | ParquetFormat, stages: list[Stage]
) -> Repeats:
    """A file is written here, in order. A folder's parts are written by whoever encodes them."""
    if not output.is_folder:
        results = (
            result
            for stage in stages
            for result in executor.watch(
                executor.map(stage.encode, stage.jobs, stage.job_bytes), stage.step, len(stage.jobs)
            )
        )
        return _write_file(output, None, form, results)
    repeats: Repeats = Counter()
    n_parts = 0
    for stage in stages:
        parts = list(enumerate(_parts(stage.jobs), n_parts))
        written = executor.map(
            partial(_write_part, output, form, stage.encode), parts, stage.job_bytes
        )
        for counted in executor.watch(written, stage.step, len(parts)):
            repeats.update(counted)
        n_parts += len(parts)
    return repeats if n_parts else _write_file(output, part_name(0, form.extension), form, [])


def _parts(jobs: list[Any]) -> Iterator[list[Any]]:
    """Runs of jobs. Those that read different files stay apart, as each may be large."""
    for _, same_file in groupby(
        jobs, lambda job: isinstance(job, Chunk) and getattr(job.cached.piece, "file", None)
    ):
        run = list(same_file)
        yield from (run[start : start + PART_JOBS] for start in range(0, len(run), PART_JOBS))


def _write_part(
    output: Output,
    form: CsvFormat | ParquetFormat,
    encode: Callable[[Any], tuple[Any, Repeats]],
    part: tuple[int, list[Any]],
) -> Repeats:
    number, jobs = part
    return _write_file(output, part_name(number, form.extension), form, map(encode, jobs))


def _write_file(
    output: Output,
    part: str | None,
    form: CsvFormat | ParquetFormat,
    results: Iterable[tuple[Any, Repeats]],
) -> Repeats:
    repeats: Repeats = Counter()

    def blocks() -> Iterator[Any]:
        for block, counted in results:
            repeats.update(counted)
            yield block

    with output.open(part) as stream:
        form.write(stream, blocks())
    return repeats
