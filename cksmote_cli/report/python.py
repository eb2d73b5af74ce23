"""The `report_` of the Python classes."""

from collections.abc import Mapping
from dataclasses import replace

from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.build import balance_report, with_repeats
from cksmote_cli.report.model import BalanceReport, ClassReport
from cksmote_cli.report.python_words import PythonWords

_PRINTED_WIDTH = 80


class SamplerReport(list[ClassReport]):
    """A report of each class. It prints as a command's report does, and a notebook shows HTML.

    `whole` has all that the JSON report has.
    """

    def __init__(self, whole: BalanceReport, reword: PythonWords) -> None:
        super().__init__(whole.classes)
        self.whole = whole
        self._reword = reword

    def __repr__(self) -> str:
        from cksmote_cli.report.terminal import as_plain_text

        return as_plain_text(
            self.whole, _PRINTED_WIDTH, is_full=False, reword=self._reword
        ).rstrip()

    def _repr_html_(self) -> str:
        from cksmote_cli.report.html import as_html

        return as_html(self.whole, self._reword)


def sampler_report(
    plan: SamplingPlan, n_repeats: Mapping[int, int], reword: PythonWords
) -> SamplerReport:
    """`n_repeats` counts, by class, the new rows that repeat a real one."""
    report = balance_report(
        plan,
        output_name="the result",
        grouping=plan.prepared.grouping,
        tuned_flags=None,
        in_full=True,
    )
    report = replace(
        report, notes=list(map(reword, report.notes)), warnings=list(map(reword, report.warnings))
    )
    return SamplerReport(with_repeats(report, n_repeats), reword)
