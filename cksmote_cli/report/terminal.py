"""Render a report with rich. All that is the user's goes in as `Text`, never as markup."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from cksmote_cli.errors import printable
from cksmote_cli.report.model import (
    SCORE_TITLES,
    BalanceReport,
    ClassReport,
    ClusterReport,
    EvaluationReport,
    InspectReport,
    MethodReport,
    Report,
    TableReport,
)

_BAR_CELLS = 30
_NAME_CELLS = 24
_ROLES = ("number", "category", "id", "carry")
_ROLE_STYLES = dict(
    zip((*_ROLES, "label"), ("cyan", "magenta", "yellow", "dim", "bold"), strict=True)
)


@dataclass(frozen=True)
class Folding:
    """How many entries of each list to show; None shows all."""

    classes: int | None = None
    grown_classes: int | None = None
    kept_clusters: int | None = None
    dropped_clusters: int | None = None
    columns: int | None = None
    notes: int | None = None


WHOLE = Folding()
SCREEN = Folding(
    classes=8, grown_classes=2, kept_clusters=4, dropped_clusters=2, columns=60, notes=6
)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _line(text: str, style: str = "") -> Text:
    """For pasting: the terminal may wrap it, but no line break is put in."""
    return Text(printable(text), style, no_wrap=True, overflow="ignore")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def _grid(*headers: str, left: Iterable[int] = (0,)) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for at, header in enumerate(headers):
        table.add_column(header, justify="left" if at in left else "right", overflow="fold")
    return table


@dataclass(frozen=True)
class _Bar:
    real: float
    total: float

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        n_real = max(round(self.real * _BAR_CELLS), 1)
        real, new = "#+" if options.ascii_only else "█░"
        n_new = max(round(self.total * _BAR_CELLS) - n_real, 0)
        yield Text.assemble(
            (real * n_real, "blue"), (new * n_new, "green"), no_wrap=True, overflow="crop"
        )


def render(report: Report, folding: Folding) -> Iterator[RenderableType]:
    if isinstance(report, BalanceReport):
        yield from _balance(report, folding)
    elif isinstance(report, InspectReport):
        yield from _inspection(report, folding)
    else:
        yield from _evaluation(report)


def show(report: Report, console: Console, folding: Folding) -> None:
    for part in render(report, folding):
        console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))


def _balance(report: BalanceReport, folding: Folding) -> Iterator[RenderableType]:
    yield Text.assemble((report.title, "bold"), _text(f"  {report.table.input} -> {report.output}"))
    run = (
        f"seed {report.seed}"
        + ", unscaled" * (not report.scaled)
        + ", paper preset" * bool(report.preset)
    )
    yield _text(f"{_table_line(report.table)}; {run}", "dim")
    yield ""
    yield from _class_sizes(report.classes, report.table.label or "", folding)
    yield from _growths(report.classes, folding)
    yield ""
    yield _roles(report.table, folding)
    if report.tuned is not None:
        yield _line(f"--tune chose: {report.tuned}", "bold")
    yield from _remarks(report.notes, report.warnings, folding)


def _table_line(table: TableReport) -> str:
    plain = ("format", "encoding", "delimiter", "line end", "codec")
    told = [
        value if key in plain else f"{key}: {value}"
        for key, value in table.dialect.items()
        if (key, value) not in (("quote", '"'), ("header", "line 1"))
    ]
    return f"{_count(table.rows, 'row')}, {_count(len(table.columns), 'column')}; " + ", ".join(
        told
    )


def _class_sizes(
    classes: list[ClassReport], label: str, folding: Folding, *, grown: bool = True
) -> Iterator[RenderableType]:
    has_test = any(each.held_out for each in classes)
    sizes = ["before", "after"] if grown else ["rows"]
    table = _grid("", *sizes, *["test"] * has_test, "", left=(0, len(sizes) + has_test + 1))
    table.show_header, table.columns[0].header = True, _text(label)
    table.columns[0].max_width, table.columns[-1].max_width = _NAME_CELLS, _BAR_CELLS
    largest = max(each.after for each in classes)
    for each in classes[: folding.classes]:
        counts = [each.before, each.after][: len(sizes)] + [each.held_out] * has_test
        table.add_row(
            _text(each.name),
            *(f"{n:,}" for n in counts),
            _Bar(each.before / largest, each.after / largest),
        )
    yield table
    if rest := classes[len(table.rows) :]:
        before, after = sum(each.before for each in rest), sum(each.after for each in rest)
        yield _text(
            f"... other classes ({len(rest):,}) have {before:,} rows"
            + f", {after:,} after" * grown,
            "dim",
        )


def _growths(classes: list[ClassReport], folding: Folding) -> Iterator[RenderableType]:
    grown = [each for each in classes if each.clusters]
    shown = grown[: folding.grown_classes]
    for each in shown:
        yield ""
        yield _growth_line(each)
        yield _settings_line(each)
        yield from _clusters(each.clusters, folding)
    if rest := grown[len(shown) :]:
        n_new = sum(each.after - each.before for each in rest)
        repeats = (
            ""
            if rest[0].repeats is None
            else f" ({sum(each.repeats or 0 for each in rest):,} repeats)"
        )
        yield _text(
            f"... other classes ({len(rest):,}) get {n_new:,} new rows{repeats}; --report has all",
            "dim",
        )


def _growth_line(each: ClassReport) -> Text:
    n_used = sum(cluster.new_rows > 0 for cluster in each.clusters)
    told = (
        f": {_count(each.after - each.before, 'new row')} from {n_used:,} of "
        f"{_count(len(each.clusters), 'cluster')}"
    )
    if each.repeats is not None:
        told += f"; repeats of a real row: {each.repeats:,}"
    return Text.assemble(_text(each.name, "bold"), told)


def _settings_line(each: ClassReport) -> Text:
    def listed(is_auto: bool) -> str:
        chosen = [
            (name, value) for name, value in each.settings.items() if (name in each.auto) == is_auto
        ]
        values = ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in chosen)
        return values and f"{'auto' if is_auto else 'given'}: {values}"

    return _text("; ".join(filter(None, map(listed, (False, True)))), "dim")


def _clusters(clusters: list[ClusterReport], folding: Folding) -> Iterator[RenderableType]:
    kept = sorted((c for c in clusters if c.kept), key=lambda c: -c.new_rows)
    dropped = sorted((c for c in clusters if not c.kept), key=lambda c: -c.class_rows)
    shown_kept, shown_dropped = kept[: folding.kept_clusters], dropped[: folding.dropped_clusters]
    table = _grid(
        "cluster", "class", "other", "ratio", "verdict", "spread", "share", "new rows", left=(4,)
    )
    for c in shown_kept + shown_dropped:
        table.add_row(
            *(
                str(c.cluster),
                f"{c.class_rows:,}",
                f"{c.other_rows:,}",
                _figure(c.ratio),
                c.verdict,
            ),
            *(_figure(c.spread), f"{c.share:.1%}", f"{c.new_rows:,}"),
            style="" if c.kept else "dim",
        )
    yield table
    folded = []
    if rest := kept[len(shown_kept) :]:
        folded.append(
            f"{len(rest):,} more kept ({_count(sum(c.new_rows for c in rest), 'new row')})"
        )
    if rest := dropped[len(shown_dropped) :]:
        folded.append(
            f"{len(rest):,} more not kept ({_count(sum(c.class_rows for c in rest), 'class row')})"
        )
    if folded:
        yield _text("... " + ", ".join(folded), "dim")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:.3g}"


@dataclass(frozen=True)
class _OneLine:
    """As many of the names as fit."""

    names: list[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = _text(self.names[0])
        for n_shown, name in enumerate(self.names[1:], 1):
            longer = line + _text(f", {name}")
            if longer.cell_len + 15 * (n_shown + 1 < len(self.names)) > options.max_width:
                line.append(f" and {len(self.names) - n_shown:,} more", "dim")
                break
            line = longer
        yield line


def _roles(table: TableReport, folding: Folding) -> Table:
    grid = _grid("", "", left=(0, 1))
    grid.columns[0].min_width = len("category")
    for role in _ROLES:
        if names := [column.name for column in table.columns if column.role == role]:
            listed: RenderableType = (
                _text(", ".join(names)) if folding is WHOLE else _OneLine(names)
            )
            grid.add_row(Text(role, _ROLE_STYLES[role]), listed)
    return grid


def _remarks(notes: list[str], warnings: list[str], folding: Folding) -> Iterator[RenderableType]:
    shown = notes[: folding.notes]
    yield from (_text(note, "dim") for note in shown)
    if len(shown) < len(notes):
        yield _text(f"... {len(notes) - len(shown):,} more notes; --report has all", "dim")
    yield from (_text(f"Warning: {warning}", "yellow") for warning in warnings)


def _inspection(report: InspectReport, folding: Folding) -> Iterator[RenderableType]:
    table = report.table
    yield _text(table.input, "bold")
    yield _text(_table_line(table), "dim")
    yield ""
    grid = _grid("column", "role", "why", "missing", left=(0, 1, 2))
    for column in table.columns[: folding.columns]:
        role = Text(column.role, _ROLE_STYLES[column.role])
        grid.add_row(
            _text(column.name), role, column.reason, f"{column.missing:,}" if column.missing else ""
        )
    yield grid
    if n_more := len(table.columns) - len(grid.rows):
        yield _text(f"... {n_more:,} more columns; --json and --report have all", "dim")
    yield ""
    if table.label is not None:
        classes = [ClassReport(name, size, size) for name, size in report.classes.items()]
        yield from _class_sizes(classes, table.label, folding, grown=False)
    else:
        yield from _likely_labels(report, folding)
    for method in report.methods:
        yield from _method(method, folding)
    yield ""
    yield from _remarks(report.notes, report.warnings, folding)
    if table.label is not None and len(table.columns) <= (folding.columns or len(table.columns)):
        yield _text("To pin every role, for a nightly job, add:", "dim")
        yield _line(f"  {report.pinned_roles}")
    if report.command:
        yield _text("Next:", "dim")
        yield _line(f"  {report.command}", "bold")


def _likely_labels(report: InspectReport, folding: Folding) -> Iterator[RenderableType]:
    if not report.likely_labels:
        yield "No column looks like a label: none has a few values that repeat."
        return
    grid = _grid("likely label", "classes", left=(0, 1))
    for found in report.likely_labels[: folding.classes]:
        grid.add_row(
            _text(found.name), _OneLine([f"{name} ({n:,})" for name, n in found.classes.items()])
        )
    yield grid


def _method(method: MethodReport, folding: Folding) -> Iterator[RenderableType]:
    yield ""
    yield Text.assemble(
        (method.title, "bold underline"),
        f" ({method.method}) would " + ("fail:" if method.error else "do this:"),
    )
    if method.error:
        yield _text(method.error, "red")
    parts = [*list(_growths(method.classes, folding))[1:], *_remarks(method.notes, [], folding)]
    yield from (Padding(part, (0, 0, 0, 2), expand=False) for part in parts)


def _evaluation(report: EvaluationReport) -> Iterator[RenderableType]:
    yield Text.assemble(_text(report.input, "bold"), _text(f"  label {report.label}"))
    scored = (
        f"scores for class {report.positive_class}"
        if report.positive_class is not None
        else "scores averaged over classes"
    )
    yield _text(
        f"{report.classifier}, "
        f"{report.repeats} x {report.folds} folds of {report.rows_used:,} rows; {scored}",
        "dim",
    )
    yield ""
    grid = _grid("", *SCORE_TITLES.values())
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
    yield _text("Mean ± standard deviation over folds. Only training folds are resampled.", "dim")
    yield from (_text(f"{r.title} failed: {r.error}", "red") for r in report.results if r.error)
    yield from _remarks(report.notes, report.warnings, WHOLE)
    yield ""
    yield _text(report.verdict, "bold")
    if report.command:
        yield _line(f"  {report.command}")
