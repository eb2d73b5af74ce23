"""Refuse, before it is written, an output that cannot fit its disk."""

import io
import os
import shutil
import stat
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from cksmote_cli.errors import DataError
from cksmote_cli.pipeline.new_rows import BLOCK_CELLS, PROVENANCE_SCHEMA, Block, NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.write import stages as write
from cksmote_cli.pipeline.write.destinations import Destinations
from cksmote_cli.pipeline.write.layout import Layout, storage_schema
from cksmote_cli.tables.csv_format import CsvFormat
from cksmote_cli.tables.outputs import Output
from cksmote_cli.tables.parquet_format import ParquetFormat

# More than a number takes as text. With this much room for every cell, nothing is measured.
_AMPLE_CELL_BYTES = 32
# The size is measured on this many blocks, spread over each of this many of the largest classes.
_MEASURED_BLOCKS, _MEASURED_CLASSES = 5, 4
# The blocks that were not measured are taken to have at least this share of the smallest's size.
_MARGIN = 0.7
# Most file systems keep up to this share for the root user, and do not report it as free.
_ROOT_RESERVE = 0.05


@dataclass(frozen=True)
class _Disk:
    device: int
    free_bytes: int


def check_disk_space(plan: SamplingPlan, destinations: Destinations) -> None:
    """Fail if a lower bound on the size of the new rows exceeds the free space."""
    n_new = int(plan.n_new_rows.sum())
    main, traced = destinations.main, destinations.provenance
    disks = {
        target.output: disk
        for target in filter(None, (main, traced))
        if (disk := _disk_of(target.output))
    }
    real = plan.assignment.rows.cells
    n_cells = real.num_columns + len(PROVENANCE_SCHEMA)
    row_bytes = real.nbytes // max(len(real), 1) + write.dictionary_bytes_per_row(real)
    ample_bytes = n_new * (row_bytes + _AMPLE_CELL_BYTES * n_cells)
    if all(ample_bytes <= disk.free_bytes for disk in disks.values()):
        return

    needed: Counter[int] = Counter()
    for output, n_bytes in _least_sizes(plan, destinations).items():
        if (disk := disks.get(output)) is None:
            continue
        needed[disk.device] += n_bytes
        if needed[disk.device] > disk.free_bytes:
            n_rows = n_new + int(plan.prepared.classes.sizes.sum())
            raise DataError(
                f"Cannot write {output.target.name}: {n_rows:,} rows were asked for, {n_new:,} of "
                f"them new. They take at least {needed[disk.device] / 1e6:,.0f} MB, and the disk "
                f"has {disk.free_bytes / 1e6:,.0f} MB free. Lower --ratio or --count, or make room."
            )


def _disk_of(output: Output) -> _Disk | None:
    """Return the output's disk, or None for a pipe, a store or a disk that tells no size."""
    place = output.draft.path if output.draft else output.descriptor
    if place is None or output.target.uri is not None:
        return None
    try:
        status, usage = os.stat(place), shutil.disk_usage(place)
    except (OSError, TypeError):  # Windows takes no descriptor
        return None
    if not usage.total or not (output.draft or stat.S_ISREG(status.st_mode)):
        return None
    reserve = 0
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        reserve = min(usage.total - usage.used - usage.free, int(_ROOT_RESERVE * usage.total))
    return _Disk(status.st_dev, usage.free + reserve)


def _least_sizes(plan: SamplingPlan, destinations: Destinations) -> dict[Output, int]:
    """Return a lower bound for each output that grows with the new rows, in bytes."""
    table, main, traced = plan.prepared.dataset.table, destinations.main, destinations.provenance
    types = storage_schema(plan.prepared) if main.kind.is_parquet(table) else table.schema
    layout = Layout.of(
        table, plan.prepared.profile.columns, main.kind, types, destinations.synthetic_column, 0
    )
    # Merely listing the blocks of an absurd plan would take minutes.
    shortened = replace(plan, n_new_rows=np.minimum(plan.n_new_rows, BLOCK_CELLS))
    new_rows = NewRows.of(shortened, layout.typed(plan.assignment.rows.cells))
    making = write.additions(layout, new_rows)
    sizes = {main.output: _least_size(layout.format, making, plan)}
    if traced:
        form = traced.kind.fresh_format(PROVENANCE_SCHEMA)
        sizes[traced.output] = _least_size(form, write.provenance(form, new_rows, 0), plan)
    return sizes


def _least_size(form: CsvFormat | ParquetFormat, stage: write.Stage, plan: SamplingPlan) -> int:
    """Encode a few blocks of each class as they would be written, and scale up the smallest."""

    def file_size(blocks: list[Block]) -> int:
        file = io.BytesIO()
        form.write(file, [stage.encode(block)[0] for block in blocks])
        return file.tell()

    total = 0.0
    for which in sorted(plan.class_plans, key=lambda at: -plan.n_new_rows[at])[:_MEASURED_CLASSES]:
        first = next(block for block in stage.jobs if block.which == which)
        n_rows = int(plan.n_new_rows[which])
        starts = set(np.linspace(0, n_rows - first.stop, _MEASURED_BLOCKS).astype(int).tolist())
        # The offset keeps fresh ids as short as the first ones.
        blocks = [replace(first, start=at, stop=at + first.stop, offset=-at) for at in starts]
        smallest = min(file_size([block]) for block in blocks) - file_size([])
        total += smallest * n_rows / first.stop
    return int(_MARGIN * total)
