"""Run the pipeline on the caller's table, in memory."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray
from cksmote_cli.execution.blas import guest_executor
from cksmote_cli.frames.container import Resampling
from cksmote_cli.messages import quoted
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.build_table import stray_notes
from cksmote_cli.tables.memory import table_in_memory


@dataclass(frozen=True)
class Fit:
    """A plan and its rows. `n_repeats` counts, by class, the new rows that equal a real one.

    `weights` has one for each row of the result, if the settings ask for them.
    """

    plan: SamplingPlan
    new_rows: NewRows
    resampling: Resampling
    n_repeats: dict[int, int]
    weights: FloatArray | None

    @property
    def warnings(self) -> list[str]:
        """The plan's warnings, and what a command's report would say about changed columns."""
        plan = self.plan
        profile, given_ids = plan.prepared.profile, plan.prepared.settings.id or ()
        found = [*plan.warnings, *stray_notes(profile.columns, plan.assignment.cell_counts)]
        guessed = [profile.columns[index].name for index in profile.ids if index not in given_ids]
        if guessed and plan.class_plans:
            listed = ", ".join(map(quoted, guessed))
            found.append(
                f"These columns were taken for ids and got fresh values: {listed}. "
                "Keep them out of training. Name them in id=[...] to confirm, or in numeric=[...]."
            )
        return found


def fit_table(
    cells: pa.RecordBatch, options: MethodOptions, settings: Settings, n_threads: int
) -> Fit:
    with guest_executor(n_threads) as executor:
        plan = api.fit(Dataset.open(table_in_memory(cells), executor), options, settings)
        new_rows = NewRows.of(plan, plan.assignment.rows.cells)
        blocks = new_rows.blocks
        built = list(executor.map_here(new_rows.build, blocks))
        parents = list(executor.map_here(new_rows.parent_positions, blocks))
        weights = None if settings.weight_column is None else api.row_weights(plan)

    n_repeats: Counter[int] = Counter()
    for block, (_, n_block_repeats) in zip(blocks, built, strict=True):
        n_repeats[block.class_index] += n_block_repeats
    kept, columns = api.kept_rows(plan), plan.prepared.profile.columns
    resampling = Resampling(
        sources=np.concatenate([kept, *parents]),
        n_kept=len(kept),
        # They stay in their blocks, since joining those would be one more copy.
        new_rows=pa.Table.from_batches([rows for rows, _ in built], new_rows.builder.real.schema),
        changed=frozenset(each.index for each in columns if each.role in (Role.NUMBER, Role.ID)),
    )
    return Fit(plan, new_rows, resampling, n_repeats, weights)
