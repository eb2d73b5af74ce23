"""The kinds of report."""

from cksmote_cli.report.evaluation_model import EvaluationReport
from cksmote_cli.report.model import BalanceReport, InspectReport

Report = BalanceReport | InspectReport | EvaluationReport
