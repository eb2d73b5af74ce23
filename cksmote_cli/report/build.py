"""Put what a balancing run found and decided into the report's plain data."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cksmote_cli.columns.cell_counts import CellCounts
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.report import build_classes
from cksmote_cli.report.build_table import table_notes, table_report
from cksmote_cli.report.model import BalanceReport, KeptTogether, TableReport, TimeSplit


def balance_report(
    plan: SamplingPlan,
    *,
    output_name: str,
    grouping: Grouping,
    tuned_flags: str | None,
    in_full: bool,
    new_rows: NewRows | None = None,
) -> BalanceReport:
    """Return the report of a plan, before its rows are written.

    Short of `in_full`, it has every warning, but only the details that a terminal shows.
    `new_rows` spares setting up a second maker of new rows, if the caller has one.
    """
    prepared, cell_counts = plan.prepared, plan.assignment.cell_counts
    table, cut = prepared.dataset.table, prepared.time_cut
    classes = build_classes.class_reports(plan, in_full=in_full, new_rows=new_rows)
    return BalanceReport(
        table=prepared_table_report(prepared, cell_counts),
        method=plan.options.command,
        title=plan.options.title,
        seed=prepared.settings.seed,
        scaled=prepared.safeguards.standardize,
        preset=prepared.settings.preset,
        classes=classes,
        output=output_name,
        notes=[
            *table.notes,
            *grouping.notes,
            *table_notes(prepared.sample, prepared.profile.columns, cell_counts),
            *build_classes.plan_notes(plan),
        ],
        warnings=[*plan.warnings, *build_classes.shift_warnings(classes)],
        tuned=tuned_flags,
        kept_together=kept_together(grouping, table.schema.names),
        time_split=TimeSplit(cut.column, cut.first_test_time, cut.n_earlier_test_rows)
        if cut
        else None,
        weight_column=prepared.settings.weight_column,
        shrink_prefers_boundary=bool(prepared.thinning and prepared.thinning.prefers_boundary),
    )


def with_repeats(report: BalanceReport, n_repeats: Mapping[int, int]) -> BalanceReport:
    """`n_repeats` counts, by class, the written rows that repeat a real one."""
    return replace(report, classes=build_classes.with_repeats(report.classes, n_repeats))


def prepared_table_report(prepared: PreparedTable, cell_counts: CellCounts) -> TableReport:
    return table_report(
        prepared.dataset.table,
        prepared.sample,
        prepared.profile.columns,
        cell_counts,
        prepared.rules.rules,
        dropped=prepared.dropped,
        group_columns=prepared.grouping.columns,
    )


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
