"""Run the pipeline on the caller's table, in memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.evaluation.tuning import choose_plan
from cksmote_cli.execution.blas import guest_executor
from cksmote_cli.execution.executor import Executor
from cksmote_cli.frames.container import Resampling
from cksmote_cli.frames.inputs import Inputs
from cksmote_cli.messages import quoted
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.roles import Role
from cksmote_cli.options.scoring import TuneOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.cache import PieceCache
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.build_table import stray_notes
from cksmote_cli.tables.memory import table_in_memory


@dataclass(frozen=True)
class Fit:
    """A plan, and the result that it gives: the new `X` and `y`.

    `sources` and `n_kept` are those of `Resampling`. `weights` has one for each row of the result,
    if the settings ask for them. `n_repeats` counts, by class, the new rows that equal a real one.
    """

    plan: SamplingPlan
    new_rows: NewRows
    X: Any
    y: Any
    sources: IntArray
    n_kept: int
    weights: FloatArray | None
    n_repeats: dict[int, int]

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


def fit_inputs(inputs: Inputs, options: MethodOptions, settings: Settings, n_threads: int) -> Fit:
    """Plan the new rows, and build them straight into the caller's kind of container."""
    with guest_executor(n_threads) as executor:
        plan = _plan(Dataset.open(table_in_memory(inputs.cells()), executor), options, settings)
        kept = api.kept_rows(plan)
        weights = None if settings.weight_column is None else api.row_weights(plan)
        plan = _without_table(plan)
        new_rows = NewRows.of(plan, plan.assignment.rows.cells)
        n_repeats: Counter[int] = Counter()

        def blocks() -> Iterator[pa.RecordBatch]:
            built = executor.map_here(new_rows.build, new_rows.blocks)
            for block, (cells, n_block_repeats) in zip(new_rows.blocks, built, strict=True):
                n_repeats[block.class_index] += n_block_repeats
                yield cells

        sources = np.concatenate(
            [kept, *executor.map_here(new_rows.parent_positions, new_rows.blocks)]
        )
        columns = plan.prepared.profile.columns
        changed = frozenset(each.index for each in columns if each.role in (Role.NUMBER, Role.ID))
        X, y = inputs.resampled(Resampling(sources, len(kept), blocks(), changed))
    return Fit(plan, new_rows, X, y, sources, len(kept), weights, n_repeats)


def _plan(dataset: Dataset, options: MethodOptions, settings: Settings) -> SamplingPlan:
    return choose_plan(api.prepare(dataset, settings), options, TuneOptions()).plan


def _without_table(plan: SamplingPlan) -> SamplingPlan:
    """Return a plan that lets go of the table, which may be a copy of all of X."""
    prepared = plan.prepared
    table = replace(prepared.dataset.table, pieces=[])
    dataset = Dataset(table, Executor(1), PieceCache([]), chunks=[])
    thinning = prepared.thinning and replace(prepared.thinning, dataset=dataset)
    return replace(plan, prepared=replace(prepared, dataset=dataset, thinning=thinning))
