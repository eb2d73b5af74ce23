"""Lay out each kind of report for a terminal."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from cksmote_cli.options.roles import Role
from cksmote_cli.report.evaluation_model import EvaluationReport
from cksmote_cli.report.kinds import Report
from cksmote_cli.report.model import (
    BalanceReport,
    ClassReport,
    ColumnReport,
    InspectReport,
    MethodReport,
    RuleReport,
    TableReport,
)
from cksmote_cli.report.terminal.classes import class_sizes, grown_classes
from cksmote_cli.report.terminal.evaluation import evaluation_parts
from cksmote_cli.report.terminal.remarks import kept_together, remarks
from cksmote_cli.report.terminal.widgets import (
    SCREEN_LIMITS,
    ListLimits,
    NamesThatFit,
    as_text,
    as_unbroken_line,
    counted,
    new_grid,
)

# A role that is not listed here is shown unstyled.
_ROLE_STYLES: dict[str, str] = {
    Role.NUMBER: "cyan",
    Role.CATEGORY: "magenta",
    Role.ID: "yellow",
    Role.CARRY: "dim",
    Role.LABEL: "bold",
}
# Of a table's dialect, these values need no key to be understood, and these entries no mention.
_SELF_EXPLAINING_KEYS = ("format", "encoding", "delimiter", "line end", "codec")
_USUAL_ENTRIES = (("quote", '"'), ("header", "line 1"))


def print_to_terminal(report: Report, *, stderr: bool) -> None:
    """Print a report, with its long lists cut short."""
    print_on_console(report, Console(stderr=stderr, highlight=False), SCREEN_LIMITS)


def print_on_console(report: Report, console: Console, limits: ListLimits) -> None:
    match report:
        case BalanceReport():
            parts = _balance(report, limits)
        case InspectReport():
            parts = _inspection(report, limits)
        case EvaluationReport():
            parts = evaluation_parts(report)
    for part in parts:
        console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))


def _balance(report: BalanceReport, limits: ListLimits) -> Iterator[RenderableType]:
    yield Text.assemble(
        (report.title, "bold"), as_text(f"  {report.table.input} -> {report.output}")
    )
    run = f"seed {report.seed}"
    if not report.scaled:
        run += ", unscaled"
    if report.preset:
        run += f", {report.preset} preset"
    yield as_text(f"{_describe_table(report.table)}; {run}", "dim")
    yield ""
    yield from class_sizes(report.classes, report.table.label or "", limits)
    yield from grown_classes(report.classes, limits)
    yield ""
    yield _columns_by_role(report.table.columns, limits)
    yield from _rules(report.table.rules, limits.rules)
    yield from kept_together(report.kept_together)
    if report.tuned is not None:
        yield as_unbroken_line(f"--tune chose: {report.tuned}", "bold")
    yield from remarks(report.notes, report.warnings, limits)


def _rules(rules: list[RuleReport], limit: int | None) -> Iterator[RenderableType]:
    if not rules:
        return
    shown = rules[:limit]
    heading = Text(f"New rows obey {counted(len(rules), 'rule')} of the real rows")
    if len(shown) < len(rules):
        heading.append(f" ({len(shown)} shown; --report has all)", "dim")
    yield heading.append(":")
    yield from (Padding.indent(as_text(rule.description), 2) for rule in shown)


def _describe_table(table: TableReport) -> str:
    dialect = ", ".join(
        value if key in _SELF_EXPLAINING_KEYS else f"{key}: {value}"
        for key, value in table.dialect.items()
        if (key, value) not in _USUAL_ENTRIES
    )
    return f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}; {dialect}"


def _role_text(role: str) -> Text:
    return Text(role, _ROLE_STYLES.get(role, ""))


def _columns_by_role(columns: list[ColumnReport], limits: ListLimits) -> Table:
    grid = new_grid("", "", left_aligned=(0, 1))
    grid.columns[0].min_width = max(len(role) for role in Role)
    for role in Role:
        names = [column.name for column in columns if column.role == role]
        if names and role is not Role.LABEL:
            listed = as_text(", ".join(names)) if limits.columns is None else NamesThatFit(names)
            grid.add_row(_role_text(role.value), listed)
    return grid


def _inspection(report: InspectReport, limits: ListLimits) -> Iterator[RenderableType]:
    table = report.table
    yield as_text(table.input, "bold")
    yield as_text(_describe_table(table), "dim")
    yield ""
    yield from _column_details(table.columns, limits)
    yield ""
    if table.rules:
        yield from _rules(table.rules, limits.inspected_rules)
        yield ""
    if table.label is not None:
        classes = [
            ClassReport(name, before=size, after=size) for name, size in report.classes.items()
        ]
        yield from class_sizes(classes, table.label, limits, is_balanced=False)
    else:
        yield from _likely_labels(report, limits)
    for method in report.methods:
        yield from _method(method, limits)
    yield ""
    yield from remarks(report.notes, report.warnings, limits)
    shows_all_columns = limits.columns is None or len(table.columns) <= limits.columns
    if table.label is not None and shows_all_columns:
        yield as_text("To pin every role, for a nightly job, add:", "dim")
        yield as_unbroken_line(f"  {report.pinned_roles}")
    if report.command:
        yield as_text("Next:", "dim")
        yield as_unbroken_line(f"  {report.command}", "bold")


def _column_details(columns: list[ColumnReport], limits: ListLimits) -> Iterator[RenderableType]:
    shown = columns[: limits.columns]
    grid = new_grid("column", "role", "why", "missing", left_aligned=(0, 1, 2))
    for column in shown:
        n_missing = f"{column.missing:,}" if column.missing else ""
        grid.add_row(as_text(column.name), _role_text(column.role), column.reason, n_missing)
    yield grid
    if n_hidden := len(columns) - len(shown):
        yield as_text(f"... {n_hidden:,} more columns; --json and --report have all", "dim")


def _likely_labels(report: InspectReport, limits: ListLimits) -> Iterator[RenderableType]:
    if not report.likely_labels:
        yield "No column looks like a label: none has a few values that repeat."
        return
    grid = new_grid("likely label", "classes", left_aligned=(0, 1))
    for candidate in report.likely_labels[: limits.classes]:
        classes = [f"{name} ({size:,})" for name, size in candidate.classes.items()]
        grid.add_row(as_text(candidate.name), NamesThatFit(classes))
    yield grid


def _method(method: MethodReport, limits: ListLimits) -> Iterator[RenderableType]:
    yield ""
    yield Text.assemble(
        (method.title, "bold underline"),
        f" ({method.method}) would " + ("fail:" if method.error else "do this:"),
    )
    if method.error:
        yield as_text(method.error, "red")
    classes = list(grown_classes(method.classes, limits))[1:]  # without the first blank line
    parts = [*classes, *remarks(method.notes, [], limits)]
    yield from (Padding.indent(part, 2) for part in parts)
