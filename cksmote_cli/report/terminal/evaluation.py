"""The terminal report of `evaluate`."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from cksmote_cli.report.evaluation_model import SCORE_TITLES, TUNED_THRESHOLD, EvaluationReport
from cksmote_cli.report.terminal.remarks import kept_together, remarks
from cksmote_cli.report.terminal.widgets import (
    View,
    as_text,
    as_unbroken_line,
    new_grid,
)

# Where the table of scores is too wide, these columns go, in this order.
_DISPENSABLE_SCORES = ("precision", "roc_auc", "fpr", "g_mean", "tpr", "brier")
# The scores that the table of classes has for each of its two contenders.
_SHOWN_CLASS_SCORES = ("precision", "tpr", "f1")
_LISTED_CLASSES = 8
_UNLIMITED_WIDTH = 1000


def evaluation_parts(report: EvaluationReport, view: View) -> Iterator[RenderableType]:
    yield as_text(report.input, "bold")
    yield as_text(f"Scores {report.scored_class}; {report.design}", "dim")
    yield ""
    yield _ScoresThatFit(report)
    yield ""
    yield from _class_scores(report, view)
    yield from map(as_text, report.remarks)
    yield from (as_text(failure, "red") for failure in report.failures)
    yield from kept_together(report.kept_together)
    yield from remarks(report.notes, report.warnings)
    yield ""
    yield as_text(report.verdict)
    yield as_text(f"Next: {report.next_step}", "bold")
    if report.command:
        yield as_unbroken_line(f"  {report.command}", "bold")


@dataclass(frozen=True)
class _ScoresThatFit:
    """The table of scores, with as many columns as there is room for."""

    report: EvaluationReport

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        def fits(grid: Table) -> bool:
            unlimited = options.update_width(_UNLIMITED_WIDTH)
            return console.measure(grid, options=unlimited).maximum <= options.max_width

        keys, sign = self.report.shown_scores, "+/-" if options.ascii_only else "±"
        grid = _score_grid(self.report, keys, sign, stacks_headings=False)
        spare = [key for key in _DISPENSABLE_SCORES if key in keys[1:]]
        for n_dropped in range(len(spare) + 1):
            if not fits(grid):
                kept = [key for key in keys if key not in spare[:n_dropped]]
                grid = _score_grid(self.report, kept, sign, stacks_headings=True)
        yield grid


def _score_grid(
    report: EvaluationReport, keys: list[str], sign: str, *, stacks_headings: bool
) -> Table:
    """Return a table in which the best of each column is bold. The first has its deviation too."""
    gap = "\n" if stacks_headings else " "
    headings = [SCORE_TITLES[key].replace(" ", gap) for key in keys]
    grid = new_grid("", f"{headings[0]}{gap}{sign} deviation", *headings[1:])
    for result in report.scored:
        cells = []
        for key in keys:
            mean = result.scores[key].mean
            cells.append(Text(f"{mean:.3f}", "bold" if mean == report.best_mean(key) else ""))
        deviation = (f" {sign}{result.scores[keys[0]].sd:.3f}", "dim")
        grid.add_row(result.title, Text.assemble(cells[0], deviation), *cells[1:])
    return grid


def _class_scores(report: EvaluationReport, view: View) -> Iterator[RenderableType]:
    """Yield each class's scores without resampling, and with the winner or runner-up."""
    before, after = report.compared
    names = list(before.class_scores)
    shown = names if view.is_full else names[-_LISTED_CLASSES:]
    multipliers = report.class_multipliers if after.method == TUNED_THRESHOLD else None
    headings = ["class", "rows", *(SCORE_TITLES[key] for key in _SHOWN_CLASS_SCORES)]
    grid = new_grid(*headings, *(["probability\nfactor"] if multipliers else []))
    for name in shown:
        old, new = before.class_scores[name], after.class_scores[name]
        cells = [f"{old[key]:.2f} -> {new[key]:.2f}" for key in _SHOWN_CLASS_SCORES]
        if multipliers:
            cells.append(f"{multipliers[name]:g}")
        grid.add_row(as_text(name), f"{report.classes[name]:,}", *cells)
    heading = Text(f"Each class, {before.title} -> {after.title}")
    if len(shown) < len(names):
        heading.append(f" ({len(shown)} smallest; --report has all)", "dim")
    yield heading
    yield grid
