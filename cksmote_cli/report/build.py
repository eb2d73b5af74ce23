"""Put what a run found and decided into the report's plain data."""

from collections.abc import Mapping, Sequence

import numpy as np

from cksmote_cli.columns.cell_counts import CellCounts
from cksmote_cli.columns.column import Column
from cksmote_cli.core.method import Verdict
from cksmote_cli.core.steps import ClassPlan
from cksmote_cli.messages import quoted
from cksmote_cli.options.declaration import given_values
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.report.model import (
    BalanceReport,
    ClassReport,
    ClusterReport,
    ColumnReport,
    KeptTogether,
    RuleReport,
    TableReport,
)
from cksmote_cli.rules.declared import DECLARED
from cksmote_cli.rules.rule import Rule
from cksmote_cli.tables.table import Table

# A note lists at most this many spellings of one class.
_LISTED_SPELLINGS = 6
# The settings that `--preset paper` gives, which the report therefore does not call automatic.
_SET_BY_PAPER_PRESET = {"threshold", "density_exponent"}


def balance_report(
    plan: SamplingPlan,
    *,
    output_name: str,
    n_repeats: Mapping[int, int],
    grouping: Grouping,
    tuned_flags: str | None,
) -> BalanceReport:
    """`n_repeats` counts, by class, the new rows that repeat a real one."""
    prepared, cell_counts = plan.prepared, plan.assignment.cell_counts
    table, sample, columns = prepared.dataset.table, prepared.sample, prepared.profile.columns
    return BalanceReport(
        table=table_report(table, sample, columns, cell_counts, prepared.rules.rules),
        method=plan.options.command,
        title=plan.options.title,
        seed=prepared.settings.seed,
        scaled=prepared.safeguards.standardize,
        preset=prepared.settings.preset,
        classes=class_reports(plan, n_repeats),
        output=output_name,
        notes=[
            *table.notes,
            *grouping.notes,
            *table_notes(sample, columns, cell_counts),
            *plan_notes(plan),
        ],
        warnings=list(plan.warnings),
        tuned=tuned_flags,
        kept_together=kept_together(grouping, table.schema.names),
    )


def table_report(
    table: Table,
    sample: TableSample,
    columns: list[Column],
    cell_counts: CellCounts,
    rules: Sequence[Rule],
) -> TableReport:
    dialect = dict(table.description)
    if any(column.notation and column.notation.decimal == "," for column in columns):
        dialect["decimal"] = "comma"
    n_unlabelled = sample.classes.n_unlabelled if sample.classes else 0

    def column_report(column: Column) -> ColumnReport:
        n_missing = int(cell_counts.n_missing[column.index])
        return ColumnReport(
            name=column.name,
            role=column.role,
            reason=column.reason,
            missing=n_unlabelled if column.role is Role.LABEL else n_missing,
            strays=int(cell_counts.n_strays[column.index]),
        )

    return TableReport(
        input=table.name,
        dialect=dialect,
        rows=sample.n_table_rows,
        unlabelled_rows=n_unlabelled,
        skipped=dict(sample.skipped_lines),
        label=sample.classes.label.name if sample.classes else None,
        columns=[column_report(column) for column in columns],
        rules=rule_reports(rules, table.schema.names),
    )


def rule_reports(rules: Sequence[Rule], column_names: Sequence[str]) -> list[RuleReport]:
    """Return the rules with the most telling first: declared, computing, then between columns."""

    def place(rule: Rule) -> tuple[bool, bool, bool]:
        is_about_one_column = len(rule.inputs) + len(rule.factors) == 1
        return rule.kind != DECLARED, rule.result is None, is_about_one_column

    reports = []
    for rule in sorted(rules, key=place):
        indices = [each.column for each in rule.inputs] + [each.column for each in rule.factors]
        names = [column_names[index] for index in dict.fromkeys(indices)]
        reports.append(RuleReport(rule.kind, rule.describe(), names))
    return reports


def table_notes(sample: TableSample, columns: list[Column], cell_counts: CellCounts) -> list[str]:
    """Return a note for whatever was skipped, merged or sampled."""
    notes = []
    if sample.skipped_lines:
        listed = ", ".join(f"{kind} ({count:,})" for kind, count in sample.skipped_lines.items())
        notes.append(f"Not data: {listed}.")
    if classes := sample.classes:
        if classes.n_unlabelled:
            notes.append(
                f"Rows without a label pass through and take no part: {classes.n_unlabelled:,}."
            )
        for spellings in classes.spellings:
            if len(spellings) > 1:
                listed = ", ".join(map(quoted, spellings[:_LISTED_SPELLINGS]))
                notes.append(f"{listed} are one class; --exact-labels keeps them apart.")
    notes += stray_notes(columns, cell_counts)
    if not sample.has_every_row:
        notes.append(
            f"Roles and cluster centres come from a sample of {len(sample.cells):,} rows; "
            "counts are exact."
        )
    return notes


def stray_notes(columns: list[Column], cell_counts: CellCounts) -> list[str]:
    """Return a note for each number column that has cells of other text."""
    return [
        f"In {quoted(columns[index].name)}, text such as {quoted(stray)} counts as "
        f"missing ({cell_counts.n_strays[index]:,} of the cells)."
        for index, stray in sorted(cell_counts.first_stray.items())
    ]


def plan_notes(plan: SamplingPlan) -> list[str]:
    names = plan.prepared.classes.names
    n_clusters_asked = given_values(plan.options).get("clusters", 0)
    notes = [
        f"Class {quoted(names[class_index])}: {note}."
        for class_index, class_plan in plan.class_plans.items()
        for note in _class_notes(class_plan, n_clusters_asked)
    ]
    if not plan.class_plans:
        notes.append("The table is already balanced as asked, so no row is added.")
    elif plan.prepared.profile.ids:
        notes.append("Fresh ids give the new rows away: keep id columns out of training.")
    return notes


def class_reports(
    plan: SamplingPlan, n_repeats: Mapping[int, int] | None = None
) -> list[ClassReport]:
    """`n_repeats` is None if the new rows have not been made."""
    prepared = plan.prepared
    given = set(given_values(plan.options))
    if prepared.settings.preset == "paper":
        given |= _SET_BY_PAPER_PRESET
    reports = []
    for class_index, (name, size) in enumerate(prepared.classes.sizes_by_name.items()):
        class_plan = plan.class_plans.get(class_index)
        settings = class_plan.settings if class_plan else {}
        reports.append(
            ClassReport(
                name=name,
                before=size,
                after=size + int(plan.n_new_rows[class_index]),
                held_out=prepared.n_held_out.get(prepared.classes.keys[class_index], 0),
                repeats=None if n_repeats is None else n_repeats.get(class_index, 0),
                settings=settings,
                auto=[setting for setting in settings if setting not in given],
                clusters=_cluster_reports(class_plan) if class_plan else [],
            )
        )
    return reports


def kept_together(grouping: Grouping, column_names: list[str]) -> KeptTogether | None:
    """Return what a split kept on one side, or None if no rows were related."""
    if grouping.groups is None and not grouping.n_chance_copies:
        return None
    sizes = np.ones(1, np.intp) if grouping.groups is None else np.bincount(grouping.groups)
    return KeptTogether(
        columns=[column_names[index] for index in grouping.columns],
        copies=grouping.n_copies,
        chance_copies=grouping.n_chance_copies,
        groups=int((sizes > 1).sum()),
        rows=int(sizes[sizes > 1].sum()),
        largest_group=int(sizes.max()),
    )


def _class_notes(class_plan: ClassPlan, n_clusters_asked: int) -> list[str]:
    notes, n_clusters = [], len(class_plan.shares)
    if n_clusters < n_clusters_asked:
        notes.append(f"the rows fill only {n_clusters:,} of the {n_clusters_asked:,} clusters")
    return notes


def _cluster_reports(class_plan: ClassPlan) -> list[ClusterReport]:
    stats, ratios = class_plan.clusters, class_plan.clusters.ratio
    return [
        ClusterReport(
            cluster=index + 1,
            class_rows=int(stats.n_class_rows[index]),
            other_rows=int(stats.n_other_rows[index]),
            ratio=float(ratios[index]),
            kept=verdict is Verdict.KEPT,
            verdict=verdict.value,
            spread=float(stats.spread[index]),
            share=float(class_plan.shares[index]),
            new_rows=int(class_plan.interpolation.quotas[index]),
        )
        for index, verdict in enumerate(class_plan.verdicts)
    ]
