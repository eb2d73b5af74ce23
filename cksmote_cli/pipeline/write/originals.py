"""The stage that copies the input's own rows to an output."""

from functools import partial
from itertools import groupby

import pyarrow as pa

from cksmote_cli.arrays import as_flags
from cksmote_cli.arrow_types import Array
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.write.output_table import AddedCells, OutputTable
from cksmote_cli.pipeline.write.stages import JobResult, Stage
from cksmote_cli.tables.format import OriginalRows


def originals_stage(table: OutputTable, dataset: Dataset, *, held_out: bool) -> Stage[Chunk]:
    """Return the stage that copies the held-out rows, or the training rows.

    Copy the held-out rows first: copying the others empties the cache.
    """
    chunks = [chunk for chunk in dataset.chunks if not held_out or _has_test_rows(chunk)]
    # Chunks of different files go to different parts, as each may be large.
    by_file = groupby(chunks, key=lambda chunk: chunk.cached.piece.file)
    return Stage(
        title="Copying",
        task=partial(_copy_chunk, table, held_out=held_out),
        job_groups=[list(group) for _, group in by_file],
        job_bytes=dataset.table.largest_piece,
    )


def _has_test_rows(chunk: Chunk) -> bool:
    return chunk.is_held_out is not None and bool(chunk.is_held_out.any())


def _copy_chunk(table: OutputTable, chunk: Chunk, *, held_out: bool) -> JobResult:
    stays_cached = held_out and chunk.cached.cached_bytes > 0
    added = table.added_to_real_rows(chunk, held_out=held_out)
    rows = OriginalRows(
        piece=chunk.cached.piece,
        read=chunk.read,
        is_wanted=chunk.is_held_out if held_out else chunk.is_training(),
        added_cells=tuple(map(_for_copying, added)),
        with_other_lines=not held_out,
    )
    segment = table.sink.writer.copy(rows)
    if segment is None:
        cells = chunk.read().cells
        if rows.is_wanted is not None:
            cells = cells.filter(as_flags(rows.is_wanted))
        segment = table.serialize(table.in_output_types(cells), added)
    if not stays_cached:
        chunk.cached.release()
    return JobResult(segment)


def _for_copying(cells: AddedCells) -> str | Array:
    """Return a value that all rows share as its text."""
    return str(cells.as_py()) if isinstance(cells, pa.Scalar) else cells
