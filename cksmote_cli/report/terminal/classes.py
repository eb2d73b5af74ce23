"""The part of a terminal report that shows each class: its size and its clusters."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from cksmote_cli.report.model import ClassReport, ClusterReport
from cksmote_cli.report.terminal.widgets import (
    BAR_WIDTH,
    ListLimits,
    SizeBar,
    as_text,
    counted,
    new_grid,
)

_MAX_NAME_WIDTH = 24
# Numbers in this range are written in full, and others with three significant digits.
_MIN_FULL_NUMBER = 100
_MAX_FULL_NUMBER = 1e7


def class_sizes(
    classes: list[ClassReport], label: str, limits: ListLimits, *, is_balanced: bool = True
) -> Iterator[RenderableType]:
    """Yield a table of each class's rows: before and after, if the table `is_balanced`."""
    shown = classes[: limits.classes]
    before = [each.before for each in shown]
    counts = {"rows": before}
    if is_balanced:
        counts = {"before": before, "after": [each.after for each in shown]}
    if any(each.held_out for each in classes):
        counts["test"] = [each.held_out for each in shown]

    grid = new_grid("", *counts, "", left_aligned=(0, len(counts) + 1))
    name_column, *_, bar_column = grid.columns
    name_column.header = as_text(label)
    name_column.max_width = _MAX_NAME_WIDTH
    bar_column.max_width = BAR_WIDTH
    largest = max(each.after for each in classes)
    for index, each in enumerate(shown):
        numbers = [f"{column[index]:,}" for column in counts.values()]
        bar = SizeBar(before=each.before / largest, after=each.after / largest)
        grid.add_row(as_text(each.name), *numbers, bar)
    yield grid

    if hidden := classes[len(shown) :]:
        n_before = sum(each.before for each in hidden)
        line = f"... other classes ({len(hidden):,}) have {n_before:,} rows"
        if is_balanced:
            line += f", {sum(each.after for each in hidden):,} after"
        yield as_text(line, "dim")


def grown_classes(classes: list[ClassReport], limits: ListLimits) -> Iterator[RenderableType]:
    """Yield a blank line, the settings and the clusters of each class that gets new rows."""
    grown = [each for each in classes if each.clusters]
    shown = grown[: limits.grown_classes]
    for each in shown:
        yield ""
        yield _heading(each)
        yield _settings_line(each)
        yield from _clusters(each.clusters, limits)
    if hidden := grown[len(shown) :]:
        n_new = sum(each.after - each.before for each in hidden)
        line = f"... other classes ({len(hidden):,}) get {n_new:,} new rows"
        if hidden[0].repeats is not None:
            line += f" ({sum(each.repeats or 0 for each in hidden):,} repeats)"
        yield as_text(f"{line}; --report has all", "dim")


def _heading(grown: ClassReport) -> Text:
    n_used = sum(cluster.new_rows > 0 for cluster in grown.clusters)
    summary = (
        f": {counted(grown.after - grown.before, 'new row')} from {n_used:,} of "
        f"{counted(len(grown.clusters), 'cluster')}"
    )
    if grown.repeats is not None:
        summary += f"; repeats of a real row: {grown.repeats:,}"
    return Text.assemble(as_text(grown.name, "bold"), summary)


def _settings_line(grown: ClassReport) -> Text:
    by_source: dict[str, list[str]] = {"given": [], "auto": []}
    for name, value in grown.settings.items():
        source = "auto" if name in grown.auto else "given"
        by_source[source].append(f"{name.replace('_', ' ')} {value:.15g}")
    parts = [f"{source}: {', '.join(values)}" for source, values in by_source.items() if values]
    return as_text("; ".join(parts), "dim")


def _clusters(clusters: list[ClusterReport], limits: ListLimits) -> Iterator[RenderableType]:
    """Yield the kept clusters with the most new rows, and the largest of the others."""
    kept = [cluster for cluster in clusters if cluster.kept]
    kept.sort(key=lambda cluster: -cluster.new_rows)
    dropped = [cluster for cluster in clusters if not cluster.kept]
    dropped.sort(key=lambda cluster: -cluster.class_rows)
    shown_kept, shown_dropped = kept[: limits.kept_clusters], dropped[: limits.dropped_clusters]
    yield _cluster_grid(shown_kept + shown_dropped)

    remarks = []
    if hidden := kept[len(shown_kept) :]:
        n_rows = sum(cluster.new_rows for cluster in hidden)
        remarks.append(f"{len(hidden):,} more kept ({counted(n_rows, 'new row')})")
    if hidden := dropped[len(shown_dropped) :]:
        n_rows = sum(cluster.class_rows for cluster in hidden)
        remarks.append(f"{len(hidden):,} more not kept ({counted(n_rows, 'class row')})")
    if remarks:
        yield as_text("... " + ", ".join(remarks), "dim")


def _cluster_grid(clusters: list[ClusterReport]) -> Table:
    headers = ("cluster", "class", "other", "ratio", "verdict", "spread", "share", "new rows")
    grid = new_grid(*headers, left_aligned=[headers.index("verdict")])
    for cluster in clusters:
        grid.add_row(
            str(cluster.cluster),
            f"{cluster.class_rows:,}",
            f"{cluster.other_rows:,}",
            _short_number(cluster.ratio),
            cluster.verdict,
            _short_number(cluster.spread),
            f"{cluster.share:.1%}",
            f"{cluster.new_rows:,}",
            style="" if cluster.kept else "dim",
        )
    return grid


def _short_number(value: float) -> str:
    return f"{value:,.0f}" if _MIN_FULL_NUMBER <= value < _MAX_FULL_NUMBER else f"{value:.3g}"
