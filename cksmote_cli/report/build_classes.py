"""Put each class's sizes, clusters and new rows into the report's plain data."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cksmote_cli.array_types import IntArray
from cksmote_cli.core.method import Verdict
from cksmote_cli.core.steps import ClassPlan
from cksmote_cli.messages import quoted
from cksmote_cli.options.declaration import given_values
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report import sentences
from cksmote_cli.report.analysis.findings import (
    ALWAYS_COMPARED_CLASSES,
    ClassFindings,
    examine_classes,
)
from cksmote_cli.report.model import MAX_PASSED_OVER_ROWS, ClassReport, ClusterReport

# The settings that `--preset paper` gives, which the report therefore does not call automatic.
_SET_BY_PAPER_PRESET = {"threshold", "density_exponent"}


def class_reports(
    plan: SamplingPlan, *, in_full: bool, new_rows: NewRows | None = None
) -> list[ClassReport]:
    """Return a report of every class. Short of `in_full`, it has what a terminal shows."""
    prepared, findings = plan.prepared, examine_classes(plan, in_full=in_full, new_rows=new_rows)
    has_weights = prepared.settings.weight_column is not None
    reports = []
    for class_index, (name, size) in enumerate(prepared.classes.sizes_by_name.items()):
        report = ClassReport(
            name=name,
            before=size,
            after=int(plan.final_sizes[class_index]),
            held_out=prepared.n_held_out.get(prepared.classes.keys[class_index], 0),
            removed=int(prepared.n_removed[class_index]),
            weight=float(plan.class_weights[class_index]) if has_weights else None,
        )
        if class_index in plan.class_plans:
            found = findings.get(class_index, ClassFindings())
            report = _with_growth(report, plan, class_index, found)
        reports.append(report)
    return reports


def with_repeats(classes: list[ClassReport], n_repeats: Mapping[int, int]) -> list[ClassReport]:
    """Add how many new rows of each class repeat a real one, which is known once they are made."""
    return [replace(each, repeats=n_repeats.get(index, 0)) for index, each in enumerate(classes)]


def shift_warnings(classes: list[ClassReport]) -> list[str]:
    """Return a warning for each of the classes that grow most, if a column of it moved far."""
    warnings = []
    for grown in sentences.by_growth(classes)[:ALWAYS_COMPARED_CLASSES]:
        if moved := sentences.moved_far(grown):
            warnings.append(
                f"In class {quoted(grown.name)}, {sentences.counted(len(moved), 'column')} moved "
                f"far from the real rows: {sentences.shift(moved[0])}. "
                "To draw on all real rows alike, use kmeans-smote --clusters 1."
            )
    return warnings


def plan_notes(plan: SamplingPlan) -> list[str]:
    prepared = plan.prepared
    n_clusters_asked = given_values(plan.options).get("clusters", 0)
    notes = [
        f"Class {quoted(prepared.classes.names[class_index])} has {len(class_plan.shares):,} "
        f"clusters, as some of the {n_clusters_asked:,} were empty or were merged."
        for class_index, class_plan in plan.class_plans.items()
        if len(class_plan.shares) < n_clusters_asked
    ]
    if plan.class_plans and prepared.profile.ids:
        notes.append("Fresh ids give the new rows away: keep id columns out of training.")
    if prepared.settings.weight_column is not None:
        notes += [
            f"The new weights leave out those in {quoted(column.name)}: multiply the two columns."
            for column in prepared.profile.columns
            if column.is_weight
        ]
    if not plan.class_plans:
        notes.append(f"No row is added: {_why_nothing_grows(plan)}.")
    return notes


def _why_nothing_grows(plan: SamplingPlan) -> str:
    settings, sizes = plan.prepared.settings, plan.prepared.kept_sizes
    if settings.counts:
        return "every class already has the rows that were asked for"
    if not settings.growth_ratio:
        return "--ratio is 0"
    if sizes.min() == sizes.max():
        is_shrunk = plan.prepared.n_removed.any()
        return (
            "--shrink has balanced the classes" if is_shrunk else "the classes are already balanced"
        )
    return (
        f"the smallest class is already {sizes.min() / sizes.max():.3g} times the largest, "
        f"and --ratio asks for {settings.growth_ratio:g}"
    )


def _with_growth(
    report: ClassReport, plan: SamplingPlan, class_index: int, found: ClassFindings
) -> ClassReport:
    class_plan, rows = plan.class_plans[class_index], plan.assignment.rows
    given = set(given_values(plan.options))
    if plan.prepared.settings.preset == "paper":
        given |= _SET_BY_PAPER_PRESET
    row_numbers = rows.positions[rows.classes == class_index] + 1
    quotas, sizes = class_plan.interpolation.quotas, class_plan.interpolation.cluster_sizes
    return replace(
        report,
        settings=class_plan.settings,
        auto=[setting for setting in class_plan.settings if setting not in given],
        clusters=_cluster_reports(class_plan, found, row_numbers),
        traits=found.traits,
        # The rows of a cluster take turns, so its new rows are shared out evenly among them.
        most_from_one_row=int(np.ceil(quotas / sizes.clip(min=1)).max()),
        comparison=found.comparison,
    )


def _cluster_reports(
    class_plan: ClassPlan, found: ClassFindings, row_numbers: IntArray
) -> list[ClusterReport]:
    stats, ratios = class_plan.clusters, class_plan.clusters.ratio
    passed_over = np.flatnonzero(~class_plan.is_kept[class_plan.cluster])
    # If they are too many to list, those deepest among the other classes come first.
    deepest = np.argsort(ratios[class_plan.cluster[passed_over]], kind="stable")
    listed = passed_over[deepest[:MAX_PASSED_OVER_ROWS]]
    listed_rows: defaultdict[int, list[int]] = defaultdict(list)
    for cluster, row in zip(
        class_plan.cluster[listed].tolist(), row_numbers[listed].tolist(), strict=True
    ):
        listed_rows[cluster].append(row)
    return [
        ClusterReport(
            cluster=index + 1,
            class_rows=stats.n_class_rows.item(index),
            other_rows=stats.n_other_rows.item(index),
            ratio=ratios.item(index),
            kept=verdict is Verdict.KEPT,
            verdict=verdict.value,
            spread=stats.spread.item(index),
            share=class_plan.shares.item(index),
            new_rows=class_plan.interpolation.quotas.item(index),
            traits=found.cluster_traits.get(index, []),
            passed_over_rows=listed_rows[index],
        )
        for index, verdict in enumerate(class_plan.verdicts)
    ]
