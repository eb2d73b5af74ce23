"""A sampler's report, which is built when it is first read. A grid search never reads it."""

from typing import Any

from cksmote_cli.execution.blas import one_blas_thread
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.python import SamplerReport, sampler_report
from cksmote_cli.report.python_words import PythonWords


class LazyReport:
    """Keeps the plan, with its sample and growing rows, only until the report is built."""

    def __init__(self, plan: SamplingPlan, n_repeats: dict[int, int], reword: PythonWords) -> None:
        self._state: SamplingPlan | SamplerReport = plan
        self._n_repeats = n_repeats
        self._reword = reword

    def read(self) -> SamplerReport:
        state = self._state
        if isinstance(state, SamplingPlan):
            with one_blas_thread():
                state = self._state = sampler_report(state, self._n_repeats, self._reword)
        return state

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the report, and never the plan with its real rows."""
        return {"_state": self.read()}
