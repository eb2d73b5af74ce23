"""The lines of a terminal report about the classes: their sizes, clusters and new rows."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from cksmote_cli.messages import printable
from cksmote_cli.report import sentences
from cksmote_cli.report.analysis.findings import BRIEF_CLUSTERS
from cksmote_cli.report.model import DETAILED_CLASSES, ClassReport, ClusterReport, Trait
from cksmote_cli.report.terminal.screen import EXTRA, MAIN, SUMMARY, Line
from cksmote_cli.report.terminal.widgets import (
    BAR_WIDTH,
    SizeBar,
    View,
    as_text,
    cut_to,
    labelled,
    new_grid,
)

# On a screen, the sizes of this many classes are shown.
_LISTED_CLASSES = 8
_LISTED_SHIFTS = 4
# A label or a class with a longer name is cut in the table of sizes.
_MAX_NAME_WIDTH = 20


def class_sizes(
    classes: list[ClassReport], label: str, view: View, *, is_balanced: bool = True
) -> Iterator[Line]:
    """Yield a table of each class's rows: before and after, if the table `is_balanced`."""
    shown = view.first(classes, _LISTED_CLASSES)
    cells = {"before" if is_balanced else "rows": [f"{each.before:,}" for each in shown]}
    if is_balanced:
        cells["after"] = [f"{each.after:,}" for each in shown]
    if any(each.held_out for each in classes):
        cells["held out"] = [f"{each.held_out:,}" for each in shown]
    if classes[0].weight is not None:
        cells["weight"] = [sentences.weight(each.weight or 0) for each in shown]

    grid = new_grid("class", *cells, "", left_aligned=(0, len(cells) + 1))
    grid.columns[-1].max_width = BAR_WIDTH
    # The bar gives way first. Only a narrow screen wraps the classes' names.
    for column in grid.columns[1 if view.is_narrow else 0 : -1]:
        column.no_wrap = True
    largest = max(each.after for each in classes)
    for index, each in enumerate(shown):
        parts = (
            as_text(n) if view.is_full else cut_to(n, _MAX_NAME_WIDTH) for n in (label, each.name)
        )
        bar = SizeBar(real=(each.before - each.removed) / largest, total=each.after / largest)
        grid.add_row(
            Text(" = ").join(parts),
            *(column[index] for column in cells.values()),
            "" if view.is_narrow else bar,
        )
    yield Line(grid)

    if hidden := classes[len(shown) :]:
        n_classes = sentences.counted(len(hidden), "more class", "more classes")
        text = f"... {n_classes} with {sum(each.before for each in hidden):,} rows"
        if is_balanced:
            text += f" before and {sum(each.after for each in hidden):,} after"
        yield Line(as_text(text, "dim"))


def grown_classes(classes: list[ClassReport], label: str, view: View) -> Iterator[Line]:
    """Yield the clusters and the comparison of the classes that grow most."""
    grown = sentences.by_growth(classes)
    shown = view.first(grown, DETAILED_CLASSES)
    for each in shown:
        yield Line("", MAIN)
        yield Line(labelled(sentences.class_title(label, each.name), sentences.growth(each)))
        if each.traits:
            yield Line(_typical_row(each.traits, view), SUMMARY)
        yield from _clusters(each, view)
        yield Line("", MAIN + 1)
        yield from _comparison(each, view)
    if hidden := grown[len(shown) :]:
        n_new = sentences.counted(sum(each.n_new_rows for each in hidden), "new row")
        n_classes = sentences.counted(len(hidden), "more class", "more classes")
        yield Line(as_text(f"... and {n_new} in {n_classes}", "dim"))


def _typical_row(traits: list[Trait], view: View) -> Text:
    start, texts = "Mostly ", [trait.text for trait in traits]
    if view.is_wide:
        texts = [f"{trait.text} ({sentences.percent(trait.share)})" for trait in traits]
    return as_text(start + _list_that_fits(texts, view, view.width - len(start)))


def _clusters(grown: ClassReport, view: View) -> Iterator[Line]:
    """Yield the kept clusters with the most new rows, and the largest of those passed over."""
    kept = view.first(sentences.kept_clusters(grown), BRIEF_CLUSTERS)
    passed_over = view.first(sentences.passed_over_clusters(grown), BRIEF_CLUSTERS)
    headers = list(_cluster_numbers(kept[0], view))
    widths = [
        max(
            len(header), *(len(_cluster_numbers(each, view)[header]) for each in kept + passed_over)
        )
        for header in headers
    ]

    def aligned(cells: list[str]) -> str:
        return "".join(f"{cell:>{width}}  " for cell, width in zip(cells, widths, strict=True))

    def row(cluster: ClusterReport) -> str:
        numbers = aligned(list(_cluster_numbers(cluster, view).values()))
        texts = [trait.text for trait in cluster.traits] or [sentences.without_traits(grown)]
        return numbers + _list_that_fits(texts, view, view.width - len(numbers))

    header = as_text(f"{aligned(headers)}what sets the cluster apart in its class", "underline")
    yield Line(Group(header, as_text(row(kept[0]))), SUMMARY)
    for place, cluster in enumerate(kept[1:]):
        yield Line(as_text(row(cluster)), MAIN + place)
    if summary := sentences.passed_over(grown):
        yield Line(labelled("Passed over", summary), SUMMARY)
    for place, cluster in enumerate(passed_over):
        yield Line(as_text(row(cluster)), MAIN + 3 * place)
        if view.is_full and cluster.passed_over_rows:
            numbers = ", ".join(map(str, cluster.passed_over_rows))
            yield Line(
                Padding.indent(as_text(f"rows {numbers}", "dim"), sum(widths) + 2 * len(widths))
            )


def _cluster_numbers(cluster: ClusterReport, view: View) -> dict[str, str]:
    numbers = {"new rows": f"{cluster.new_rows:,}", "real rows": f"{cluster.class_rows:,}"}
    if not view.is_wide:
        return numbers
    return {"cluster": str(cluster.cluster), **numbers, "other classes": f"{cluster.other_rows:,}"}


def _list_that_fits(texts: list[str], view: View, width: int) -> str:
    texts = list(map(printable, texts))
    if view.is_full:
        return ", ".join(texts)
    while len(texts) > 1 and cell_len(", ".join(texts)) > width:
        texts.pop()
    return cut_to(", ".join(texts), width).plain


def _comparison(grown: ClassReport, view: View) -> Iterator[Line]:
    if likeness := sentences.likeness(grown):
        yield Line(labelled("New rows against real ones", likeness))
    if comparison := grown.comparison:
        shifted = [column for column in comparison.columns if column.shift]
        for place, column in enumerate(view.first(shifted, _LISTED_SHIFTS)):
            label = "Next" if place else "Largest shift"
            yield Line(
                as_text(f"{label}: {sentences.shift(column)}"), EXTRA + place if place else MAIN
            )
        yield Line(as_text(f"Nearest real row: {sentences.closeness(comparison)}"), MAIN)
    yield Line(as_text(sentences.busiest_row(grown)), MAIN)
