"""The files of `--report` and `--plot`."""

import importlib.util
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass

from cksmote_cli.errors import UsageError
from cksmote_cli.options.files import RunOptions
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report import files
from cksmote_cli.report.evaluation_model import EvaluationReport
from cksmote_cli.report.kinds import Report
from cksmote_cli.report.model import BalanceReport, InspectReport
from cksmote_cli.tables.outputs import Output, Outputs

_PLOT_SUFFIXES = (".png", ".svg")


@dataclass(frozen=True)
class _File:
    output: Output
    suffix: str

    @classmethod
    def claim(cls, outputs: Outputs, flag: str, address: str, suffixes: Sequence[str]) -> "_File":
        path = address.partition("?")[0] if "://" in address else address
        suffix = os.path.splitext(path)[1].lower()
        if suffix not in suffixes:
            raise UsageError(f"The {flag} file's name must end in {' or '.join(suffixes)}.")
        return cls(outputs.claim(address), suffix)

    def write(self, content: bytes) -> None:
        with self.output.open() as stream:
            stream.write(content)


@dataclass(frozen=True)
class ReportFiles:
    """Each method writes nothing unless its file was asked for."""

    reports: list[_File]
    plot: _File | None

    @classmethod
    def claim(cls, outputs: Outputs, options: RunOptions) -> "ReportFiles":
        reports = [
            _File.claim(outputs, "--report", name, files.SUFFIXES) for name in options.report
        ]
        if options.plot is None:
            return cls(reports, plot=None)
        if importlib.util.find_spec("matplotlib") is None:
            raise UsageError("--plot needs matplotlib: pip install matplotlib")
        logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it talks of its font cache
        return cls(reports, _File.claim(outputs, "--plot", options.plot, _PLOT_SUFFIXES))

    @property
    def need_full_report(self) -> bool:
        return bool(self.reports or self.plot)

    def write_report(self, report: Report) -> None:
        for file in self.reports:
            file.write(files.as_file(report, file.suffix))

    def plot_new_rows(
        self, plans: list[SamplingPlan], report: BalanceReport | InspectReport
    ) -> None:
        if self.plot is None:
            return
        if not plans:
            raise UsageError("--plot needs a --label, and a method that would not fail.")
        from cksmote_cli.report.plots import draw_new_rows

        methods = report.methods if isinstance(report, InspectReport) else [report]
        classes_by_method = {each.title: each.classes for each in methods if each.classes}
        self.plot.write(draw_new_rows(plans, classes_by_method, self.plot.suffix))

    def plot_scores(self, report: EvaluationReport) -> None:
        if self.plot is None:
            return
        from cksmote_cli.report.plots import draw_scores

        self.plot.write(draw_scores(report, self.plot.suffix))
