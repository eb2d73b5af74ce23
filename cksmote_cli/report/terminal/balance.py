"""The terminal report of a balancing run."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from cksmote_cli.report import sentences
from cksmote_cli.report.model import BalanceReport
from cksmote_cli.report.terminal import columns, screen
from cksmote_cli.report.terminal.classes import class_sizes, grown_classes
from cksmote_cli.report.terminal.remarks import remarks
from cksmote_cli.report.terminal.screen import DETAIL, ESSENTIAL, MAIN, NOTE, Line
from cksmote_cli.report.terminal.widgets import View, as_text, as_unbroken_line, labelled

# With two classes the report takes the terminal's rows but one, within these limits. With more,
# it may take this many rows more.
_MIN_HEIGHT = 23
_MAX_HEIGHT = 40
_ROWS_FOR_MORE_CLASSES = 24
# Only the first notes come before the findings when room is short.
_LEADING_NOTES = 4


def balance_parts(report: BalanceReport, console: Console, view: View) -> list[RenderableType]:
    lines = list(_lines(report, view))
    if view.is_full:
        return [line.content for line in lines]
    height = min(max(console.height - 1, _MIN_HEIGHT), _MAX_HEIGHT)
    if len(report.classes) > 2:
        height += _ROWS_FOR_MORE_CLASSES
    shown = [line.content for line in screen.fit(lines, console, height - 1)]
    printed = {part.plain for part in shown if isinstance(part, Text)}
    n_hidden = sum(as_text(note).plain not in printed for note in report.notes)
    more = sentences.counted(n_hidden, "more note") if n_hidden else "the rest"
    closing = view.reword(f"--report FILE.html has {more}.")
    if sentences.by_growth(report.classes):
        closing += " Does balancing help? Run cksmote evaluate."
    return [*shown, as_text(closing, "dim")]


def _lines(report: BalanceReport, view: View) -> Iterator[Line]:
    table, label = report.table, report.table.label or ""
    grown = sentences.by_growth(report.classes)
    yield Line(
        Text.assemble((report.title, "bold"), as_text(f"  {table.input} -> {report.output}"))
    )
    yield from class_sizes(report.classes, label, view)
    yield from (Line(as_text(view.reword(text))) for text in sentences.preparation(report))
    for said in sentences.kept_together(report.kept_together):
        yield Line(as_text(said), MAIN if said == sentences.GROUPING_ADVICE else ESSENTIAL)
    yield from grown_classes(report.classes, label, view)
    if grown:
        yield from columns.rules_in_brief(table.rules, view)
        if text := sentences.not_anonymous(table):
            yield Line(as_text(text))

    yield Line("", MAIN + 1)
    yield Line(
        labelled("Read as", f"{sentences.table_format(table)}; {sentences.run_choices(report)}")
    )
    yield from columns.roles(table.columns, view)
    if report.tuned is not None:
        yield Line(as_unbroken_line(f"Cross-validation chose: {report.tuned}", "bold"))
    for source, automatic in (("Given", False), ("Chosen", True)):
        flags = (
            sentences.setting_flags(report.method, grown[0], automatic=automatic) if grown else ""
        )
        if flags and (automatic or report.tuned is None):
            yield Line(as_unbroken_line(f"{source}: {view.reword(flags)}"))
    for place, note in enumerate(remarks(report.notes, [])):
        yield Line(note, NOTE if place < _LEADING_NOTES else DETAIL)
    yield from map(Line, remarks([], report.warnings))
