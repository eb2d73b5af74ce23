"""Lay out each kind of report for a terminal."""

import io
from collections.abc import Callable, Iterable

from rich.console import Console, RenderableType
from rich.text import Text

from cksmote_cli.report.evaluation_model import EvaluationReport
from cksmote_cli.report.kinds import Report
from cksmote_cli.report.model import BalanceReport, InspectReport
from cksmote_cli.report.terminal.balance import balance_parts
from cksmote_cli.report.terminal.evaluation import evaluation_parts
from cksmote_cli.report.terminal.inspection import inspection_parts
from cksmote_cli.report.terminal.widgets import View

_PLAIN_HEIGHT = 25


def print_to_terminal(report: Report, *, stderr: bool) -> None:
    """Print a report, with its long lists cut short."""
    console = Console(stderr=stderr, highlight=False)
    _print(report, console, View(console.width))


def as_plain_text(
    report: Report, width: int, *, is_full: bool, reword: Callable[[str], str] = str
) -> str:
    """Return what a terminal of this `width` would show, without colour."""
    text = io.StringIO()
    console = Console(
        file=text, width=width, height=_PLAIN_HEIGHT, color_system=None, force_jupyter=False
    )
    _print(report, console, View(width, is_full, reword))
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def _print(report: Report, console: Console, view: View) -> None:
    parts: Iterable[RenderableType]
    match report:
        case BalanceReport():
            parts = balance_parts(report, console, view)
        case InspectReport():
            parts = inspection_parts(report, view)
        case EvaluationReport():
            parts = evaluation_parts(report, view)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))
