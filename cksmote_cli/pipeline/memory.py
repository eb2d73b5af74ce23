"""The same passes over rows that are already in memory."""

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import joined, workable
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.executor import Executor
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import Plan
from cksmote_cli.tables.table import MemoryPiece, Table, piece_bytes


def in_memory(cells: pa.RecordBatch, executor: Executor) -> Dataset:
    cells = cells.cast(workable(cells.schema))
    size = max(len(cells) * piece_bytes(cells.num_columns) // max(cells.nbytes, 1), 1)
    pieces = [MemoryPiece(cells.slice(start, size)) for start in range(0, len(cells), size)]
    table = Table("the table", cells.schema, pieces, cells.schema.names)
    return Dataset(table, executor)


def all_new_rows(plan: Plan, executor: Executor) -> tuple[pa.RecordBatch, np.ndarray]:
    """The new rows, and the row of the table that is the parent of each."""
    real = plan.assignment.pool.cells
    new_rows = NewRows.of(plan, real)
    built = [cells for cells, _ in executor.map_here(new_rows.build, new_rows.blocks)]
    parents = [new_rows.positions[new_rows.steps(block).parent] for block in new_rows.blocks]
    return joined([real.slice(0, 0), *built]), np.concatenate([np.zeros(0, np.intp), *parents])
