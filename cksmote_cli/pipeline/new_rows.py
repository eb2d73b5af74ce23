"""The new rows of a plan, in blocks that can be built anywhere and in any order."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.columns.builder import Builder
from cksmote_cli.columns.measures import measure
from cksmote_cli.columns.steps import Steps
from cksmote_cli.columns.values import encode
from cksmote_cli.core.interpolation import Interpolation
from cksmote_cli.errors import UsageError
from cksmote_cli.pipeline.plan import SamplingPlan

# A block's cells fit the processor's cache column by column, and a few blocks fit any memory.
BLOCK_CELLS = 700_000
BLOCK_BYTES = 24 << 20
_FEWEST_BLOCK_ROWS = 4000  # each column of a block has a fixed cost
# Terabytes of output. Beyond it, even the list of blocks takes gigabytes.
MAX_NEW_CELLS = 10**12

PROVENANCE_SCHEMA = pa.schema(
    {
        "row": pa.int64(),
        "class": pa.string(),
        "seed_row": pa.int64(),
        "partner_row": pa.int64(),
        "cluster": pa.int64(),
        "gap": pa.float64(),
    }
)


@dataclass(frozen=True)
class Block:
    """New rows `start` to `stop` of a class; `offset` new rows of earlier classes come before."""

    which: int
    start: int
    stop: int
    offset: int


@dataclass(frozen=True)
class _Class:
    """`rows` are the class's rows in the pool. Its centres are numbered from `first_centre`."""

    name: str
    rows: np.ndarray
    label_row: int
    first_centre: int
    interpolation: Interpolation


@dataclass(frozen=True)
class NewRows:
    builder: Builder
    classes: dict[int, _Class]
    positions: np.ndarray
    blocks: list[Block]

    @classmethod
    def of(cls, plan: SamplingPlan, real: pa.RecordBatch) -> "NewRows":
        """`real` is the plan's pool, in the types that the new rows are to have."""
        profile, pool = plan.prepared.profile, plan.assignment.rows
        label = plan.prepared.classes.label.index
        spellings = encode(pool.cells.column(label))[0]
        classes, n_centres = {}, 0
        centre = pool.cluster.astype(np.intp)
        for which, growth in plan.class_plans.items():
            rows = np.flatnonzero(pool.classes == which)
            commonest = np.bincount(spellings[rows]).argmax()
            label_row = int(rows[(spellings[rows] == commonest).argmax()])
            classes[which] = _Class(
                plan.prepared.classes.names[which], rows, label_row, n_centres, growth.interpolation
            )
            centre[rows] += n_centres
            n_centres += len(growth.shares)
        uses_centres = any(
            growth.interpolation.neighbors is None for growth in plan.class_plans.values()
        )

        class_rows = {which: grown.rows for which, grown in classes.items()}
        measures = {
            column.index: measure(
                column,
                real.column(column.index),
                sample=sampled,
                class_rows=class_rows,
                cluster=centre if uses_centres else None,
            )
            for column, sampled in zip(profile.encoder.axes, profile.numbers, strict=True)
        }
        n_new = int(plan.n_new_rows.sum())
        ids = {
            index: fresh.after(plan.assignment.id_ranges[index], n_new, real.field(index).type)
            for index, fresh in profile.ids.items()
        }
        builder = Builder.of(real, label, pool.classes, measures, ids)
        return cls(builder, classes, pool.positions, _blocks(plan))

    def build(self, block: Block, only: np.ndarray | None = None) -> tuple[pa.RecordBatch, int]:
        """The block's rows, and how many of them repeat a real row."""
        label_row = self.classes[block.which].label_row
        return self.builder.build(self.steps(block, only), label_row, block.offset + block.start)

    def steps(self, block: Block, only: np.ndarray | None = None) -> Steps:
        """The block's recipe, seen from each row's parent: the nearer real row."""
        grown = self.classes[block.which]
        recipe = grown.interpolation.recipe(block.start, block.stop, only)
        seed = grown.rows[recipe.seed_row]
        if recipe.partner_row is None:
            centre = len(self.positions) + grown.first_centre + recipe.cluster
            return Steps(block.which, seed, centre, recipe.gap, recipe.rounding_offset)
        partner, past_half = grown.rows[recipe.partner_row], recipe.gap > 0.5
        parent, other = np.where(past_half, partner, seed), np.where(past_half, seed, partner)
        return Steps(block.which, parent, other, np.minimum(recipe.gap, 1 - recipe.gap), None)

    def parent_positions(self, block: Block) -> np.ndarray:
        """Return the position in the table of each new row's parent."""
        return self.positions[self.steps(block).parent]

    def provenance(self, block: Block, n_originals: int) -> pa.RecordBatch:
        """The block's recipe. Rows and clusters count from 1, and headers are not rows."""
        grown = self.classes[block.which]
        recipe = grown.interpolation.recipe(block.start, block.stop)
        n_rows = len(recipe.seed_row)
        partner = pa.nulls(n_rows, pa.int64())
        if recipe.partner_row is not None:
            partner = self.positions[grown.rows[recipe.partner_row]] + 1
        columns = [
            n_originals + block.offset + np.arange(block.start, block.stop) + 1,
            pa.repeat(grown.name, n_rows),
            self.positions[grown.rows[recipe.seed_row]] + 1,
            partner,
            recipe.cluster + 1,
            recipe.gap,
        ]
        return pa.record_batch(columns, schema=PROVENANCE_SCHEMA)


def _blocks(plan: SamplingPlan) -> list[Block]:
    real = plan.assignment.rows.cells
    n_rows = int(plan.n_new_rows.sum())
    if n_rows * real.num_columns > MAX_NEW_CELLS:
        raise UsageError(
            f"{n_rows:,} new rows of {real.num_columns:,} columns were asked for, and the limit is "
            "10^12 new cells. Lower --ratio or --count."
        )
    row_bytes = real.nbytes // max(len(real), 1) + 1
    size = min(
        max(BLOCK_CELLS // real.num_columns, _FEWEST_BLOCK_ROWS), BLOCK_BYTES // row_bytes + 1
    )
    offsets = np.cumsum(plan.n_new_rows) - plan.n_new_rows
    return [
        Block(which, start, min(start + size, int(plan.n_new_rows[which])), int(offsets[which]))
        for which in plan.class_plans
        for start in range(0, int(plan.n_new_rows[which]), size)
    ]
