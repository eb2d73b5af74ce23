"""The part of a terminal report that shows each class: its size and its clusters."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from cksmote_cli.report.model import (
    ClassReport,
    ClusterReport,
)
from cksmote_cli.report.widgets import BAR_CELLS, Bar, Folding, as_text, counted, new_grid

_NAME_CELLS = 24


def class_sizes(
    classes: list[ClassReport], label: str, folding: Folding, *, grown: bool = True
) -> Iterator[RenderableType]:
    has_test = any(each.held_out for each in classes)
    sizes = ["before", "after"] if grown else ["rows"]
    table = new_grid("", *sizes, *["test"] * has_test, "", left=(0, len(sizes) + has_test + 1))
    table.show_header, table.columns[0].header = True, as_text(label)
    table.columns[0].max_width, table.columns[-1].max_width = _NAME_CELLS, BAR_CELLS
    largest = max(each.after for each in classes)
    for each in classes[: folding.classes]:
        counts = [each.before, each.after][: len(sizes)] + [each.held_out] * has_test
        table.add_row(
            as_text(each.name),
            *(f"{n:,}" for n in counts),
            Bar(each.before / largest, each.after / largest),
        )
    yield table
    if rest := classes[len(table.rows) :]:
        before, after = sum(each.before for each in rest), sum(each.after for each in rest)
        yield as_text(
            f"... other classes ({len(rest):,}) have {before:,} rows"
            + f", {after:,} after" * grown,
            "dim",
        )


def growths(classes: list[ClassReport], folding: Folding) -> Iterator[RenderableType]:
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
        yield as_text(
            f"... other classes ({len(rest):,}) get {n_new:,} new rows{repeats}; --report has all",
            "dim",
        )


def _growth_line(each: ClassReport) -> Text:
    n_used = sum(cluster.new_rows > 0 for cluster in each.clusters)
    told = (
        f": {counted(each.after - each.before, 'new row')} from {n_used:,} of "
        f"{counted(len(each.clusters), 'cluster')}"
    )
    if each.repeats is not None:
        told += f"; repeats of a real row: {each.repeats:,}"
    return Text.assemble(as_text(each.name, "bold"), told)


def _settings_line(each: ClassReport) -> Text:
    def listed(is_auto: bool) -> str:
        chosen = [
            (name, value) for name, value in each.settings.items() if (name in each.auto) == is_auto
        ]
        values = ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in chosen)
        return values and f"{'auto' if is_auto else 'given'}: {values}"

    return as_text("; ".join(filter(None, map(listed, (False, True)))), "dim")


def _clusters(clusters: list[ClusterReport], folding: Folding) -> Iterator[RenderableType]:
    kept = sorted((c for c in clusters if c.kept), key=lambda c: -c.new_rows)
    dropped = sorted((c for c in clusters if not c.kept), key=lambda c: -c.class_rows)
    shown_kept, shown_dropped = kept[: folding.kept_clusters], dropped[: folding.dropped_clusters]
    table = new_grid(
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
            f"{len(rest):,} more kept ({counted(sum(c.new_rows for c in rest), 'new row')})"
        )
    if rest := dropped[len(shown_dropped) :]:
        folded.append(
            f"{len(rest):,} more not kept ({counted(sum(c.class_rows for c in rest), 'class row')})"
        )
    if folded:
        yield as_text("... " + ", ".join(folded), "dim")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e7 else f"{value:.3g}"
