"""Bound the bytes that the new rows of a plan will take, without writing them all."""

import io
from collections import Counter
from dataclasses import replace

import numpy as np

from cksmote_cli.pipeline.new_rows import BLOCK_CELLS, PROVENANCE_SCHEMA, Block, NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.write.additions import additions_stage
from cksmote_cli.pipeline.write.column_types import typed_schema
from cksmote_cli.pipeline.write.destinations import Destinations, Sink
from cksmote_cli.pipeline.write.output_table import OutputTable
from cksmote_cli.pipeline.write.provenance import provenance_sink, provenance_stage
from cksmote_cli.pipeline.write.stages import Stage
from cksmote_cli.tables.outputs import Output
from cksmote_cli.tables.text_size import dictionary_bytes_per_row

# More than a number takes as text.
_AMPLE_CELL_BYTES = 32
# Only the classes that grow most are measured, each on a few blocks from its start to its end.
_MEASURED_CLASSES = 4
_MEASURED_BLOCKS = 5
# The blocks that were not measured are taken to have at least this share of the smallest's size.
_MIN_BLOCK_SHARE = 0.7


def ample_bytes(plan: SamplingPlan) -> int:
    """Return a generous size for the new rows and their provenance, at almost no cost."""
    real = plan.assignment.rows.cells
    row_bytes = real.nbytes // max(len(real), 1) + dictionary_bytes_per_row(real)
    n_cells = real.num_columns + len(PROVENANCE_SCHEMA)
    return int(plan.n_new_rows.sum()) * (row_bytes + _AMPLE_CELL_BYTES * n_cells)


def minimum_bytes(plan: SamplingPlan, destinations: Destinations) -> dict[Output, int]:
    """Return a lower bound on the size of each output that grows with the new rows."""
    main = OutputTable.of(
        plan,
        destinations,
        destinations.main,
        typed_schema=typed_schema(plan.prepared, [destinations.main]),
        n_rows=0,
    )
    # Merely listing the blocks of an absurd plan would take minutes.
    shortened = replace(plan, n_new_rows=np.minimum(plan.n_new_rows, BLOCK_CELLS))
    new_rows = NewRows.of(shortened, main.in_output_types(plan.assignment.rows.cells))
    stages = [(main.sink, additions_stage(main, new_rows))]
    if destinations.provenance:
        sink = provenance_sink(destinations.provenance)
        stages.append((sink, provenance_stage(sink, new_rows, n_originals=0)))
    n_new_rows = {index: int(plan.n_new_rows[index]) for index in plan.class_plans}
    return {sink.output: _minimum_stage_bytes(sink, stage, n_new_rows) for sink, stage in stages}


def _minimum_stage_bytes(sink: Sink, stage: Stage[Block], n_new_rows: dict[int, int]) -> int:
    """Write a few blocks of each class to memory, and scale the smallest up to the whole class."""
    empty_file_bytes = _file_bytes(sink, [])
    total = 0.0
    for class_index, n_rows in Counter(n_new_rows).most_common(_MEASURED_CLASSES):
        first = next(block for block in stage.jobs if block.class_index == class_index)
        smallest = min(
            _file_bytes(sink, [stage.task(block).segment]) for block in _spread(first, n_rows)
        )
        total += (smallest - empty_file_bytes) * n_rows / first.stop
    return int(_MIN_BLOCK_SHARE * total)


def _spread(first: Block, n_rows: int) -> list[Block]:
    """Return blocks as long as a class's `first`, spread evenly over its `n_rows` new rows."""
    length = first.stop
    starts = set(np.linspace(0, n_rows - length, _MEASURED_BLOCKS).astype(int).tolist())
    # The offset keeps fresh ids as short as the first ones.
    return [replace(first, start=start, stop=start + length, offset=-start) for start in starts]


def _file_bytes(sink: Sink, segments: list[object]) -> int:
    file = io.BytesIO()
    sink.writer.write(file, segments)
    return file.tell()
