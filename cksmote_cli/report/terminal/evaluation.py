"""The terminal report of `evaluate`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from cksmote_cli.report.evaluation_model import SCORE_TITLES, Contender, EvaluationReport
from cksmote_cli.report.terminal.remarks import kept_together, remarks
from cksmote_cli.report.terminal.widgets import (
    NO_LIMITS,
    as_text,
    as_unbroken_line,
    new_grid,
)

_LOWER_IS_BETTER = ("fpr",)


def evaluation_parts(report: EvaluationReport) -> Iterator[RenderableType]:
    yield Text.assemble(as_text(report.input, "bold"), as_text(f"  label {report.label}"))
    scored = (
        f"scores for class {report.positive_class}"
        if report.positive_class is not None
        else "scores averaged over classes"
    )
    yield as_text(
        f"{report.classifier}, "
        f"{report.repeats} x {report.folds} folds of {report.rows_used:,} rows; {scored}",
        "dim",
    )
    yield ""
    yield _score_grid([result for result in report.results if not result.error])
    yield as_text("Mean ± standard deviation over folds. Only training folds are resampled.", "dim")
    for result in report.results:
        if result.error:
            yield as_text(f"{result.title} failed: {result.error}", "red")
    yield from kept_together(report.kept_together)
    yield from remarks(report.notes, report.warnings, NO_LIMITS)
    yield ""
    yield as_text(report.verdict, "bold")
    if report.command:
        yield as_unbroken_line(f"  {report.command}")


def _score_grid(results: list[Contender]) -> Table:
    """Return a table of all scores, in which the best of each column is bold."""
    best_means = {}
    for name in SCORE_TITLES:
        means = [result.scores[name].mean for result in results]
        best_means[name] = min(means) if name in _LOWER_IS_BETTER else max(means)
    grid = new_grid("", *SCORE_TITLES.values())
    for result in results:
        cells = []
        for name, score in result.scores.items():
            style = "bold" if score.mean == best_means[name] else ""
            cells.append(Text.assemble((f"{score.mean:.3f}", style), (f"\n±{score.sd:.3f}", "dim")))
        grid.add_row(result.title, *cells)
    return grid
