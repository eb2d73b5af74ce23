"""What the terminal and the HTML report both say, in plain words."""

import shlex
from collections.abc import Iterator

from cksmote_cli.core.registry import METHODS
from cksmote_cli.report.model import (
    FAR_SHIFT,
    BalanceReport,
    ClassReport,
    ClusterReport,
    ColumnComparison,
    Comparison,
    KeptTogether,
    TableReport,
)

# Of a table's dialect, these values need no key to be understood, and these entries no mention.
_SELF_EXPLAINING_KEYS = ("format", "encoding", "delimiter", "line end", "codec")
_USUAL_ENTRIES = (("quote", '"'), ("header", "line 1"))
# New rows are near copies if they lie within this share of the distance between real rows.
_NEAR_COPY_DISTANCE = 0.5
_MIN_WHOLE_WEIGHT = 100
GROUPING_ADVICE = "--group names another column; --no-group splits row by row."


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {plural or noun + 's'}"


def percent(share: float) -> str:
    """Return a whole percentage, which is 0% or 100% only if the share is exactly that."""
    text = f"{share:.0%}"
    if text == "0%" and share > 0:
        return "under 1%"
    return "over 99%" if text == "100%" and share < 1 else text


def weight(value: float) -> str:
    """Return about three digits, without an exponent for a large weight."""
    return f"{value:,.0f}" if value >= _MIN_WHOLE_WEIGHT else f"{value:.3g}"


def class_title(label: str | None, name: str) -> str:
    return f"{label} = {name}"


def by_growth(classes: list[ClassReport]) -> list[ClassReport]:
    """Return the classes that grow, those with the most new rows first."""
    return sorted((each for each in classes if each.clusters), key=lambda each: -each.n_new_rows)


def kept_clusters(grown: ClassReport) -> list[ClusterReport]:
    """Return the kept clusters, those with the most new rows first."""
    return sorted((each for each in grown.clusters if each.kept), key=lambda each: -each.new_rows)


def passed_over_clusters(grown: ClassReport) -> list[ClusterReport]:
    """Return the clusters whose real rows make no new ones, largest first."""
    clusters = (each for each in grown.clusters if each.class_rows and not each.kept)
    return sorted(clusters, key=lambda each: -each.class_rows)


def growth(grown: ClassReport) -> str:
    n_used = sum(cluster.new_rows > 0 for cluster in grown.clusters)
    return (
        f"{counted(grown.n_new_rows, 'new row')} from {counted(n_used, 'cluster')} of similar rows"
    )


def without_traits(grown: ClassReport) -> str:
    """Say why a cluster of this class has no traits."""
    is_only_cluster = sum(cluster.class_rows > 0 for cluster in grown.clusters) == 1
    return "it is the whole class" if is_only_cluster else "no single column"


def passed_over(grown: ClassReport) -> str | None:
    clusters = passed_over_clusters(grown)
    if not clusters:
        return None
    n_rows = counted(sum(cluster.class_rows for cluster in clusters), "real row")
    places = {"alone" if each.class_rows == 1 else "among other classes" for each in clusters}
    return f"{n_rows} {' or '.join(sorted(places))}, maybe mislabelled"


def moved_far(grown: ClassReport) -> list[ColumnComparison]:
    return [each for each in grown.comparison.columns if each.moved_far] if grown.comparison else []


def likeness(grown: ClassReport) -> str:
    """Say in one sentence how the new rows compare with the real ones."""
    findings = []
    if moved := moved_far(grown):
        findings.append(f"{counted(len(moved), 'column')} moved far")
    elif grown.comparison and grown.comparison.columns[0].shift >= FAR_SHIFT:
        findings.append("too few to judge")
    elif grown.comparison:
        findings.append("no column moved far")
    if grown.repeats == 0:
        findings.append("none repeats a real row")
    elif grown.repeats:
        findings.append(f"{percent(grown.repeats / grown.n_new_rows)} repeat a real row")
    return "; ".join(findings)


def shift(column: ColumnComparison) -> str:
    return (
        f"{column.where} in {percent(column.real_share)} of real rows, "
        f"{percent(column.new_share)} of new"
    )


def closeness(comparison: Comparison) -> str:
    new, real = comparison.new_to_real, comparison.real_to_real
    distances = f"{new:g} away for a new row, {real:g} for a real one"
    return f"{distances} (near copies)" if new < _NEAR_COPY_DISTANCE * real else distances


def busiest_row(grown: ClassReport) -> str:
    return f"No real row made more than {counted(grown.most_from_one_row, 'new row')}."


def not_anonymous(table: TableReport) -> str | None:
    if not table.identifying_columns:
        return None
    return f"New rows are not anonymous: they carry real {', '.join(table.identifying_columns)}."


def setting_flags(method: str, grown: ClassReport, *, automatic: bool) -> str:
    """Return the method's automatic settings, or its given ones, as the flags that repeat them."""
    options = next(each for each in METHODS if each.command == method)
    words = []
    for option in options.declared():
        if option.name in grown.settings and (option.name in grown.auto) == automatic:
            words += [option.flag, f"{grown.settings[option.name]:.15g}"]
    return shlex.join(words)


def table_format(table: TableReport) -> str:
    dialect = ", ".join(
        value if key in _SELF_EXPLAINING_KEYS else f"{key}: {value}"
        for key, value in table.dialect.items()
        if (key, value) not in _USUAL_ENTRIES
    )
    n_columns = len(table.columns) + len(table.dropped_columns)
    size = f"{counted(table.rows, 'row')}, {counted(n_columns, 'column')}"
    return f"{size}; {dialect}" if dialect else size


def run_choices(report: BalanceReport) -> str:
    choices = [f"seed {report.seed}"]
    if not report.scaled:
        choices.append("unscaled")
    if report.preset:
        choices.append(f"{report.preset} preset")
    return ", ".join(choices)


def preparation(report: BalanceReport) -> Iterator[str]:
    """Yield a sentence for each thing that was done besides adding rows."""
    if n_removed := sum(each.removed for each in report.classes):
        how = "keeping more where the classes meet" if report.shrink_prefers_boundary else "evenly"
        yield f"--shrink removed {counted(n_removed, 'row')}, {how}."
    if report.weight_column is not None:
        yield f"Train with the sample weights in {report.weight_column}, and not on that column."
    if split := report.time_split:
        text = f"Test rows start at {split.column} {split.first_test_time}"
        if split.earlier_test_rows:
            text += f"; groups add {counted(split.earlier_test_rows, 'earlier row')}"
        yield f"{text}."
    if report.table.dropped_columns:
        yield dropped(report.table)


def dropped(table: TableReport) -> str:
    return f"Dropped: {', '.join(table.dropped_columns)}."


def kept_together(kept: KeptTogether | None) -> Iterator[str]:
    if kept is None:
        return
    reasons = [f"each {name}" for name in kept.columns]
    if kept.copies:
        reasons.append("copies of a row")
    if reasons:
        yield (
            f"Kept on one side: {' and '.join(reasons)} ({counted(kept.rows, 'row')} in "
            f"{counted(kept.groups, 'group')} of up to {kept.largest_group:,})."
        )
        yield GROUPING_ADVICE
    if kept.chance_copies:
        yield (
            f"{counted(kept.chance_copies, 'row')} have copies that may lie on both sides: "
            "such rows are so common that fresh data would repeat them too."
        )
