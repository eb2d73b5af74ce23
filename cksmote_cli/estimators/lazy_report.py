"""A sampler's report, which is built when it is first read. A grid search never reads it."""

from dataclasses import replace
from typing import Any

from cksmote_cli.execution.blas import one_blas_thread
from cksmote_cli.execution.executor import Executor
from cksmote_cli.pipeline.cache import PieceCache
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.python import SamplerReport, sampler_report


class LazyReport:
    """Keeps the plan's sample and growing rows until the report is built, but not the table."""

    def __init__(self, plan: SamplingPlan, n_repeats: dict[int, int]) -> None:
        table = replace(plan.prepared.dataset.table, pieces=[])
        dataset = Dataset(table, Executor(1), PieceCache([]), chunks=[])
        self._n_repeats = n_repeats
        self._state: SamplingPlan | SamplerReport
        thinning = plan.prepared.thinning and replace(plan.prepared.thinning, dataset=dataset)
        prepared = replace(plan.prepared, dataset=dataset, thinning=thinning)
        self._state = replace(plan, prepared=prepared)

    def read(self) -> SamplerReport:
        state = self._state
        if isinstance(state, SamplingPlan):
            with one_blas_thread():
                state = self._state = sampler_report(state, self._n_repeats)
        return state

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the report, and never the plan with its real rows."""
        return {"_state": self.read()}
