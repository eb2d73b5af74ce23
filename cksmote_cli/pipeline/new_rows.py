"""The new rows of a plan, in blocks that can be built anywhere and in any order."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.builder import Builder
from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.new_cells.protocol import Steps
from cksmote_cli.columns.roles.protocol import SourceRows
from cksmote_cli.columns.roles.registry import ROLE_MODULES
from cksmote_cli.core.interpolation import Interpolation
from cksmote_cli.core.method import TowardCentres
from cksmote_cli.errors import UsageError
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.rules import Enforcer

# A block's cells fit the processor's cache column by column, and a few blocks fit any memory.
BLOCK_CELLS = 700_000
BLOCK_BYTES = 24 << 20
_MIN_BLOCK_ROWS = 2000  # each column of a block has a fixed cost
# Terabytes of output. Beyond it, even the list of blocks takes gigabytes.
MAX_NEW_CELLS = 10**12

_PROVENANCE_TYPES: dict[str, pa.DataType] = {
    "row": pa.int64(),
    "class": pa.string(),
    "seed_row": pa.int64(),
    "partner_row": pa.int64(),
    "cluster": pa.int64(),
    "gap": pa.float64(),
}
PROVENANCE_SCHEMA = pa.schema(_PROVENANCE_TYPES)


@dataclass(frozen=True)
class Block:
    """New rows `start` to `stop` of a class. `offset` new rows of earlier classes come before."""

    class_index: int
    start: int
    stop: int
    offset: int


@dataclass(frozen=True)
class GrowingClass:
    """A class's `rows` among those of all growing classes, and how its new rows are placed.

    Clusters are numbered across the classes, and this class's start at `first_cluster`.
    """

    name: str
    rows: IntArray
    first_cluster: int
    interpolation: Interpolation


@dataclass(frozen=True)
class NewRows:
    """Builds any of the `blocks`. `positions` are the real rows' numbers in the table."""

    builder: Builder
    enforcer: Enforcer | None
    classes: dict[int, GrowingClass]
    positions: IntArray
    blocks: list[Block]

    @classmethod
    def of(cls, plan: SamplingPlan, real: pa.RecordBatch) -> "NewRows":
        """Prepare a plan's new rows. `real` has the growing classes' rows in the output types."""
        classes = _growing_classes(plan)
        blocks = _blocks(plan)
        source = _source_rows(plan, real, classes, blocks)
        columns = plan.prepared.profile.columns
        makers = [
            maker
            for role, module in ROLE_MODULES.items()
            for maker in module.cell_makers([each for each in columns if each.role is role], source)
        ]
        rows = plan.assignment.rows
        return cls(
            builder=Builder.of(real, makers),
            enforcer=Enforcer.of(plan.prepared.rules, rows.cells, source.class_rows),
            classes=classes,
            positions=rows.positions,
            blocks=blocks,
        )

    @classmethod
    def for_samples(cls, plan: SamplingPlan) -> "NewRows":
        """Prepare only for `build_some`, which spares listing the blocks of a huge plan."""
        shortened = replace(plan, n_new_rows=np.minimum(plan.n_new_rows, _MIN_BLOCK_ROWS))
        return cls.of(shortened, plan.assignment.rows.cells)

    def build_some(self, class_index: int, rows: IntArray) -> tuple[pa.RecordBatch, int]:
        """Return some rising `rows` of a class's new ones, and how many repeat a real row."""
        return self.build(Block(class_index, start=0, stop=int(rows[-1]) + 1, offset=0), rows)

    def build(self, block: Block, only: IntArray | None = None) -> tuple[pa.RecordBatch, int]:
        """Return the block's rows, or `only` some of them, and how many repeat a real row."""
        steps = self.steps(block, only)
        values = self.builder.interpolate(steps)
        if self.enforcer is not None:
            self.enforcer.apply(steps, self.builder.by_column(values))
        return self.builder.to_cells(steps, values)

    def steps(self, block: Block, only: IntArray | None = None) -> Steps:
        """Return the block's recipe, seen from each new row's parent: the nearer real row."""
        growing = self.classes[block.class_index]
        recipe = growing.interpolation.recipe(block.start, block.stop, only)
        seed_row = growing.rows[recipe.seed_row]
        if recipe.partner_row is None:
            return Steps(
                class_index=block.class_index,
                parent=seed_row,
                far_end=len(self.positions) + growing.first_cluster + recipe.cluster,
                fraction=recipe.gap,
                rounding_offset=recipe.rounding_offset,
                first_new_row=block.offset + block.start,
            )
        partner_row, is_past_half = growing.rows[recipe.partner_row], recipe.gap > 0.5
        return Steps(
            class_index=block.class_index,
            parent=np.where(is_past_half, partner_row, seed_row),
            far_end=np.where(is_past_half, seed_row, partner_row),
            fraction=np.minimum(recipe.gap, 1 - recipe.gap),
            rounding_offset=recipe.rounding_offset,
            first_new_row=block.offset + block.start,
        )

    def parent_positions(self, block: Block) -> IntArray:
        """Return the position in the table of each new row's parent."""
        return self.positions[self.steps(block).parent]

    def provenance(self, block: Block, n_originals: int) -> pa.RecordBatch:
        """Return the block's recipe as a table. Rows and clusters count from 1."""
        growing = self.classes[block.class_index]
        recipe = growing.interpolation.recipe(block.start, block.stop)
        n_rows = len(recipe.seed_row)
        partner_rows: Array = pa.nulls(n_rows, pa.int64())
        if recipe.partner_row is not None:
            partner_rows = pa.array(self.positions[growing.rows[recipe.partner_row]] + 1)
        columns: list[Array] = [
            pa.array(n_originals + block.offset + np.arange(block.start, block.stop) + 1),
            pa.repeat(growing.name, n_rows),
            pa.array(self.positions[growing.rows[recipe.seed_row]] + 1),
            partner_rows,
            pa.array(recipe.cluster + 1),
            pa.array(recipe.gap),
        ]
        return pa.record_batch(columns, schema=PROVENANCE_SCHEMA)


def _growing_classes(plan: SamplingPlan) -> dict[int, GrowingClass]:
    classes, n_clusters = {}, 0
    for class_index, class_plan in plan.class_plans.items():
        classes[class_index] = GrowingClass(
            name=plan.prepared.classes.names[class_index],
            rows=np.flatnonzero(plan.assignment.rows.classes == class_index),
            first_cluster=n_clusters,
            interpolation=class_plan.interpolation,
        )
        n_clusters += len(class_plan.shares)
    return classes


def _source_rows(
    plan: SamplingPlan, real: pa.RecordBatch, classes: dict[int, GrowingClass], blocks: list[Block]
) -> SourceRows:
    profile, rows = plan.prepared.profile, plan.assignment.rows
    number_columns = [column.index for column in profile.encoder.number_columns]
    return SourceRows(
        cells=real,
        classes=rows.classes,
        class_rows={class_index: growing.rows for class_index, growing in classes.items()},
        centres=_centres(plan, classes),
        sample_values=dict(zip(number_columns, profile.numbers, strict=True)),
        special_values=plan.prepared.rules.special_values,
        id_formats=profile.ids,
        id_ranges=plan.assignment.id_ranges,
        n_new_rows=int(plan.n_new_rows.sum()),
        block_rows=max((block.stop - block.start for block in blocks), default=0),
        mapper=plan.prepared.dataset.executor.map_here,
    )


def _centres(plan: SamplingPlan, classes: dict[int, GrowingClass]) -> Centres | None:
    """Return what finds the clusters' centres, if new rows head for them."""
    direction = next((class_plan.direction for class_plan in plan.class_plans.values()), None)
    if not isinstance(direction, TowardCentres):
        return None
    cluster = np.empty(len(plan.assignment.rows.cluster), np.intp)
    for class_index, growing in classes.items():
        cluster[growing.rows] = growing.first_cluster + plan.class_plans[class_index].cluster
    return Centres.plan(cluster, use_medians=direction.use_medians)


def _blocks(plan: SamplingPlan) -> list[Block]:
    """Cut each class's new rows into blocks, or raise `UsageError` if there are too many."""
    real = plan.assignment.rows.cells
    n_rows = int(plan.n_new_rows.sum())
    if n_rows * real.num_columns > MAX_NEW_CELLS:
        raise UsageError(
            f"{n_rows:,} new rows of {real.num_columns:,} columns were asked for, and the limit is "
            "10^12 new cells. Lower --ratio or --count."
        )
    row_bytes = real.nbytes // max(len(real), 1) + 1
    rows_for_cache = max(BLOCK_CELLS // real.num_columns, _MIN_BLOCK_ROWS)
    block_rows = min(rows_for_cache, BLOCK_BYTES // row_bytes + 1)
    blocks = []
    for class_index in plan.class_plans:
        n_class_rows = int(plan.n_new_rows[class_index])
        offset = int(plan.n_new_rows[:class_index].sum())
        for start in range(0, n_class_rows, block_rows):
            blocks.append(Block(class_index, start, min(start + block_rows, n_class_rows), offset))
    return blocks
