"""The stage that builds the new rows."""

from collections import Counter
from dataclasses import replace
from functools import partial

from cksmote_cli.pipeline.new_rows import Block, NewRows
from cksmote_cli.pipeline.write.output_table import OutputTable
from cksmote_cli.pipeline.write.stages import JobResult, Stage
from cksmote_cli.tables.text_size import dictionary_bytes_per_row

# Long text that is held as dictionary indices may take this much in a block, once spelled out.
_MAX_SPELLED_OUT_BYTES = 16 << 20


def additions_stage(table: OutputTable, new_rows: NewRows) -> Stage[Block]:
    """Return the stage that makes new rows, in blocks that stay small when spelled out."""
    row_bytes = max(dictionary_bytes_per_row(new_rows.builder.real), 1)
    max_rows = _MAX_SPELLED_OUT_BYTES // row_bytes + 1
    blocks = [smaller for block in new_rows.blocks for smaller in _split(block, max_rows)]
    return Stage("Making rows", partial(_build_block, table, new_rows), [blocks])


def _split(block: Block, max_rows: int) -> list[Block]:
    return [
        replace(block, start=start, stop=min(start + max_rows, block.stop))
        for start in range(block.start, block.stop, max_rows)
    ]


def _build_block(table: OutputTable, new_rows: NewRows, block: Block) -> JobResult:
    cells, n_repeats = new_rows.build(block)
    added = table.added_to_new_rows(block.class_index)
    return JobResult(table.serialize(cells, added), Counter({block.class_index: n_repeats}))
