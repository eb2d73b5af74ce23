"""Build the report of `inspect`: what a table holds, and what each method would do with it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cksmote_cli import api
from cksmote_cli.columns.column import Column
from cksmote_cli.errors import DataError
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.roles import ROLE_FLAGS
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.assign import assign_rows
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.label import NoObviousLabel, choose_label
from cksmote_cli.pipeline.named_columns import dropped_columns
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan
from cksmote_cli.pipeline.profile import profile_columns
from cksmote_cli.pipeline.rules import learn_rules, parse_declared_rules
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.report.analysis.column_values import distinct_and_examples
from cksmote_cli.report.build import prepared_table_report
from cksmote_cli.report.build_classes import class_reports, plan_notes, shift_warnings
from cksmote_cli.report.build_table import table_notes, table_report
from cksmote_cli.report.model import (
    InspectReport,
    LabelCandidate,
    MethodReport,
    NextStep,
    TableReport,
)
from cksmote_cli.report.next_command import NextCommand
from cksmote_cli.tables.table import Table


@dataclass(frozen=True)
class Inspection:
    """`plans` has a plan for each method that would not fail."""

    report: InspectReport
    plans: list[SamplingPlan]


def inspect_table(
    dataset: Dataset,
    methods: Sequence[MethodOptions],
    settings: Settings,
    next_command: NextCommand,
    *,
    test_size: float | None,
    in_full: bool,
) -> Inspection:
    """Short of `in_full`, the report has only the details that a terminal shows."""
    choice = choose_label(dataset, settings)
    if isinstance(choice, NoObviousLabel):
        return Inspection(_without_label(dataset, choice, settings, next_command), plans=[])
    prepared = api.prepare(dataset, replace(settings, label=choice.index), test_size=test_size)
    return _with_label(prepared, methods, next_command, in_full)


def _with_label(
    prepared: PreparedTable,
    methods: Sequence[MethodOptions],
    next_command: NextCommand,
    in_full: bool,
) -> Inspection:
    plans, method_reports = [], []
    for options in methods:
        try:
            plan = api.plan_new_rows(prepared, options)
        except DataError as error:
            failure = MethodReport(options.command, options.title, [], [], error=str(error))
            method_reports.append(failure)
            continue
        plans.append(plan)
        reports = class_reports(plan, in_full=in_full)
        method_reports.append(
            MethodReport(options.command, options.title, reports, plan_notes(plan))
        )

    table, profile, classes = prepared.dataset.table, prepared.profile, prepared.classes
    assignment = plans[0].assignment if plans else assign_rows(prepared.dataset, profile, None, {})
    cell_counts = assignment.cell_counts
    label_column = classes.label.index
    warnings = list(plans[0].warnings if plans else prepared.warnings)
    for method in method_reports:
        warnings += [f"{method.method}: {warning}" for warning in shift_warnings(method.classes)]
    report = InspectReport(
        table=_with_values(
            prepared_table_report(prepared, cell_counts), profile.columns, prepared.sample
        ),
        classes=classes.sizes_by_name,
        likely_labels=[],
        methods=method_reports,
        command=next_command.balance(plans[0].options, label_column) if plans else None,
        pinned_roles=_pinning_flags(table, profile.columns, prepared.dropped),
        notes=[*table.notes, *table_notes(prepared.sample, profile.columns, cell_counts)],
        warnings=warnings,
        next_steps=_next_steps(next_command, plans[0].options, label_column) if plans else [],
    )
    return Inspection(report, plans)


def _without_label(
    dataset: Dataset, choice: NoObviousLabel, settings: Settings, next_command: NextCommand
) -> InspectReport:
    table, sample, candidates = dataset.table, choice.sample, choice.candidates
    profile = profile_columns(table, sample, settings, scaling=api.safeguards_for(settings).scaling)
    rules = learn_rules(sample, profile, parse_declared_rules(table, settings), settings)
    dropped = dropped_columns(table, settings, None)
    cell_counts = assign_rows(dataset.dropping(dropped), profile, None, {}).cell_counts
    as_read = table_report(
        table, sample, profile.columns, cell_counts, rules.rules, dropped=dropped
    )
    command = next_command.inspect(candidates[0].label.index) if candidates else None
    return InspectReport(
        table=_with_values(as_read, profile.columns, sample),
        classes={},
        likely_labels=[LabelCandidate(each.label.name, each.sizes_by_name) for each in candidates],
        methods=[],
        command=command,
        pinned_roles=_pinning_flags(table, profile.columns, dropped),
        notes=[*table.notes, *table_notes(sample, profile.columns, cell_counts)],
        warnings=list(table.warnings),
        next_steps=[NextStep("Next, name the label", command)] if command else [],
    )


def _with_values(table: TableReport, columns: list[Column], sample: TableSample) -> TableReport:
    """Add each column's distinct count and a few of its values."""
    by_name = {column.name: column for column in columns}
    reports = []
    for report in table.columns:
        column = by_name[report.name]
        distinct, examples = distinct_and_examples(column, sample.cells.column(column.index))
        if report.name in table.identifying_columns:  # the report may be handed on
            examples = []
        reports.append(replace(report, distinct=distinct, examples=examples))
    return replace(table, columns=reports)


def _next_steps(
    next_command: NextCommand, options: MethodOptions, label_column: int
) -> list[NextStep]:
    return [
        NextStep("Next, find out whether balancing helps", next_command.evaluate(label_column)),
        NextStep(
            "Or hold out test rows, and balance the rest",
            next_command.balance(options, label_column, split=True),
        ),
    ]


def _pinning_flags(table: Table, columns: list[Column], dropped: frozenset[int]) -> str:
    """Return the flags that give every column the role that it has now."""
    words = []
    for column in columns:
        if column.role in ROLE_FLAGS and column.index not in dropped:
            words += [ROLE_FLAGS[column.role], table.column_argument(column.index)]
    return shlex.join(words)
