"""The terminal report of `inspect`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from cksmote_cli.report import sentences
from cksmote_cli.report.model import InspectReport, MethodReport
from cksmote_cli.report.terminal import columns
from cksmote_cli.report.terminal.classes import class_sizes, grown_classes
from cksmote_cli.report.terminal.remarks import remarks
from cksmote_cli.report.terminal.screen import DETAIL, Line
from cksmote_cli.report.terminal.widgets import (
    NamesThatFit,
    View,
    as_text,
    as_unbroken_line,
    new_grid,
)

_LISTED_LABELS = 8
_LISTED_NOTES = 6


def inspection_parts(report: InspectReport, view: View) -> list[RenderableType]:
    return [line.content for line in _lines(report, view) if view.is_full or line.rank < DETAIL]


def _lines(report: InspectReport, view: View) -> Iterator[Line]:
    table = report.table
    yield Line(as_text(table.input, "bold"))
    yield Line(as_text(sentences.table_format(table), "dim"))
    yield Line("")
    yield from columns.column_details(table, view)
    if table.dropped_columns:
        yield Line(as_text(sentences.dropped(table)))
    yield Line("")
    if table.rules:
        yield from columns.rules_listed(table.rules, view)
        yield Line("")
    if table.label is None:
        yield _likely_labels(report, view)
    else:
        yield from class_sizes(report.class_sizes, table.label, view, is_balanced=False)
    for method in report.methods:
        yield from _method(method, table.label or "", view)

    yield Line("")
    if text := sentences.not_anonymous(table):
        yield Line(as_text(text))
    of_methods = dict.fromkeys(note for method in report.methods for note in method.notes)
    all_notes = [*report.notes, *of_methods]
    notes = view.first(all_notes, _LISTED_NOTES)
    if n_hidden := len(all_notes) - len(notes):
        notes.append(f"... {n_hidden:,} more notes; --json and --report have all")
    yield from map(Line, remarks(notes, report.warnings))
    if view.is_full and table.label is not None:
        yield Line(as_text("These flags pin every role:", "dim"))
        yield Line(as_unbroken_line(f"  {report.pinned_roles}"))
    for step in report.next_steps:
        yield Line(as_text(f"{step.purpose}:", "dim"))
        yield Line(as_unbroken_line(f"  {step.command}", "bold"))


def _likely_labels(report: InspectReport, view: View) -> Line:
    if not report.likely_labels:
        return Line("No column looks like a label: none has a few values that repeat.")
    grid = new_grid("likely label", "classes", left_aligned=(0, 1))
    for candidate in view.first(report.likely_labels, _LISTED_LABELS):
        classes = [f"{name} ({size:,})" for name, size in candidate.classes.items()]
        grid.add_row(as_text(candidate.name), NamesThatFit(classes))
    return Line(grid)


def _method(method: MethodReport, label: str, view: View) -> Iterator[Line]:
    outcome = "fail" if method.error else "do this"
    yield Line("")
    yield Line(Text.assemble((method.title, "bold"), f" ({method.method}) would {outcome}:"))
    if method.error:
        yield Line(as_text(method.error, "red"))
    if grown := sentences.by_growth(method.classes):
        if flags := sentences.setting_flags(method.method, grown[0], automatic=True):
            yield Line(as_unbroken_line(f"Chosen: {flags}"))
        yield from grown_classes(method.classes, label, view)
