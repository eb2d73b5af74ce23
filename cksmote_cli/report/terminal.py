"""Lay out each kind of report for a terminal."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from cksmote_cli.report.classes import class_sizes, growths
from cksmote_cli.report.model import (
    SCORE_TITLES,
    BalanceReport,
    ClassReport,
    EvaluationReport,
    InspectReport,
    KeptTogether,
    MethodReport,
    Report,
    TableReport,
)
from cksmote_cli.report.widgets import (
    SCREEN,
    WHOLE,
    Folding,
    OneLine,
    as_line,
    as_text,
    counted,
    new_grid,
)

_ROLES = ("number", "category", "id", "carry")
_ROLE_STYLES = dict(
    zip((*_ROLES, "label"), ("cyan", "magenta", "yellow", "dim", "bold"), strict=True)
)


def render(report: Report, folding: Folding) -> Iterator[RenderableType]:
    if isinstance(report, BalanceReport):
        yield from _balance(report, folding)
    elif isinstance(report, InspectReport):
        yield from _inspection(report, folding)
    else:
        yield from _evaluation(report)


def print_to_terminal(report: Report, *, stderr: bool) -> None:
    show(report, Console(stderr=stderr, highlight=False), SCREEN)


def show(report: Report, console: Console, folding: Folding) -> None:
    for part in render(report, folding):
        console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))


def _balance(report: BalanceReport, folding: Folding) -> Iterator[RenderableType]:
    yield Text.assemble(
        (report.title, "bold"), as_text(f"  {report.table.input} -> {report.output}")
    )
    run = (
        f"seed {report.seed}"
        + ", unscaled" * (not report.scaled)
        + ", paper preset" * bool(report.preset)
    )
    yield as_text(f"{_table_line(report.table)}; {run}", "dim")
    yield ""
    yield from class_sizes(report.classes, report.table.label or "", folding)
    yield from growths(report.classes, folding)
    yield ""
    yield _roles(report.table, folding)
    yield from _kept_together(report.kept_together)
    if report.tuned is not None:
        yield as_line(f"--tune chose: {report.tuned}", "bold")
    yield from _remarks(report.notes, report.warnings, folding)


def _kept_together(kept: KeptTogether | None) -> Iterator[RenderableType]:
    if kept is None:
        return
    kinds = [f"rows with the same {name}" for name in kept.columns]
    if kept.copies:
        kinds.append("copies of a row")
    if kinds:
        yield as_text(
            f"Kept on one side: {' and '.join(kinds)} ({counted(kept.rows, 'row')} in "
            f"{counted(kept.groups, 'group')} of up to {kept.largest_group:,}). "
            "--group names another column; --no-group splits row by row."
        )
    if kept.chance_copies:
        yield as_text(
            f"{counted(kept.chance_copies, 'row')} have copies that may lie on both sides: "
            "such rows are so common that fresh data would repeat them too.",
            "dim",
        )


def _table_line(table: TableReport) -> str:
    plain = ("format", "encoding", "delimiter", "line end", "codec")
    told = [
        value if key in plain else f"{key}: {value}"
        for key, value in table.dialect.items()
        if (key, value) not in (("quote", '"'), ("header", "line 1"))
    ]
    return f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}; " + ", ".join(
        told
    )


def _roles(table: TableReport, folding: Folding) -> Table:
    grid = new_grid("", "", left=(0, 1))
    grid.columns[0].min_width = len("category")
    for role in _ROLES:
        if names := [column.name for column in table.columns if column.role == role]:
            listed: RenderableType = (
                as_text(", ".join(names)) if folding is WHOLE else OneLine(names)
            )
            grid.add_row(Text(role, _ROLE_STYLES[role]), listed)
    return grid


def _remarks(notes: list[str], warnings: list[str], folding: Folding) -> Iterator[RenderableType]:
    shown = notes[: folding.notes]
    yield from (as_text(note, "dim") for note in shown)
    if len(shown) < len(notes):
        yield as_text(f"... {len(notes) - len(shown):,} more notes; --report has all", "dim")
    yield from (as_text(f"Warning: {warning}", "yellow") for warning in warnings)


def _inspection(report: InspectReport, folding: Folding) -> Iterator[RenderableType]:
    table = report.table
    yield as_text(table.input, "bold")
    yield as_text(_table_line(table), "dim")
    yield ""
    grid = new_grid("column", "role", "why", "missing", left=(0, 1, 2))
    for column in table.columns[: folding.columns]:
        role = Text(column.role, _ROLE_STYLES[column.role])
        grid.add_row(
            as_text(column.name),
            role,
            column.reason,
            f"{column.missing:,}" if column.missing else "",
        )
    yield grid
    if n_more := len(table.columns) - len(grid.rows):
        yield as_text(f"... {n_more:,} more columns; --json and --report have all", "dim")
    yield ""
    if table.label is not None:
        classes = [ClassReport(name, size, size) for name, size in report.classes.items()]
        yield from class_sizes(classes, table.label, folding, grown=False)
    else:
        yield from _likely_labels(report, folding)
    for method in report.methods:
        yield from _method(method, folding)
    yield ""
    yield from _remarks(report.notes, report.warnings, folding)
    if table.label is not None and len(table.columns) <= (folding.columns or len(table.columns)):
        yield as_text("To pin every role, for a nightly job, add:", "dim")
        yield as_line(f"  {report.pinned_roles}")
    if report.command:
        yield as_text("Next:", "dim")
        yield as_line(f"  {report.command}", "bold")


def _likely_labels(report: InspectReport, folding: Folding) -> Iterator[RenderableType]:
    if not report.likely_labels:
        yield "No column looks like a label: none has a few values that repeat."
        return
    grid = new_grid("likely label", "classes", left=(0, 1))
    for found in report.likely_labels[: folding.classes]:
        grid.add_row(
            as_text(found.name), OneLine([f"{name} ({n:,})" for name, n in found.classes.items()])
        )
    yield grid


def _method(method: MethodReport, folding: Folding) -> Iterator[RenderableType]:
    yield ""
    yield Text.assemble(
        (method.title, "bold underline"),
        f" ({method.method}) would " + ("fail:" if method.error else "do this:"),
    )
    if method.error:
        yield as_text(method.error, "red")
    parts = [*list(growths(method.classes, folding))[1:], *_remarks(method.notes, [], folding)]
    yield from (Padding(part, (0, 0, 0, 2), expand=False) for part in parts)


def _evaluation(report: EvaluationReport) -> Iterator[RenderableType]:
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
    grid = new_grid("", *SCORE_TITLES.values())
    scored_results = [result for result in report.results if not result.error]
    best = {
        name: (min if name == "fpr" else max)(result.scores[name].mean for result in scored_results)
        for name in SCORE_TITLES
    }
    for result in scored_results:
        cells = [
            Text.assemble(
                (f"{score.mean:.3f}", "bold" * (score.mean == best[name])),
                (f"\n±{score.sd:.3f}", "dim"),
            )
            for name, score in result.scores.items()
        ]
        grid.add_row(result.title, *cells)
    yield grid
    yield as_text("Mean ± standard deviation over folds. Only training folds are resampled.", "dim")
    yield from (as_text(f"{r.title} failed: {r.error}", "red") for r in report.results if r.error)
    yield from _kept_together(report.kept_together)
    yield from _remarks(report.notes, report.warnings, WHOLE)
    yield ""
    yield as_text(report.verdict, "bold")
    if report.command:
        yield as_line(f"  {report.command}")
