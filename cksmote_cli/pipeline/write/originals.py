"""The stage that copies the input's own rows to an output."""

from functools import partial
from itertools import groupby

from cksmote_cli.arrays import as_flags
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.write.output_table import OutputTable
from cksmote_cli.pipeline.write.stages import JobResult, Stage
from cksmote_cli.tables.format import OriginalRows

_REAL_ROW_MARK = "0"  # in the column that --synthetic-column adds


def originals_stage(table: OutputTable, dataset: Dataset, *, held_out: bool) -> Stage[Chunk]:
    """Return the stage that copies the held-out rows, or all the others.

    Copy the held-out rows first: copying the others empties the cache.
    """
    # Chunks of different files go to different parts, as each may be large.
    by_file = groupby(dataset.chunks, key=lambda chunk: chunk.cached.piece.file)
    return Stage(
        title="Copying",
        task=partial(_copy_chunk, table, held_out=held_out),
        job_groups=[list(chunks) for _, chunks in by_file],
        job_bytes=dataset.table.largest_piece,
    )


def _copy_chunk(table: OutputTable, chunk: Chunk, *, held_out: bool) -> JobResult:
    stays_cached = held_out and chunk.cached.cached_bytes > 0
    rows = OriginalRows(
        piece=chunk.cached.piece,
        read=chunk.read,
        is_wanted=None if chunk.is_held_out is None else chunk.is_held_out == held_out,
        added_cells=(_REAL_ROW_MARK,) if table.synthetic_column else (),
        with_other_lines=not held_out,
    )
    segment = table.sink.writer.copy(rows)
    if segment is None:
        cells = chunk.read().cells
        if rows.is_wanted is not None:
            cells = cells.filter(as_flags(rows.is_wanted))
        segment = table.serialize(table.in_output_types(cells), is_new=False)
    if not stays_cached:
        chunk.cached.release()
    return JobResult(segment)
