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
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan
from cksmote_cli.pipeline.profile import profile_columns
from cksmote_cli.pipeline.rules import learn_rules, parse_declared_rules
from cksmote_cli.report import build
from cksmote_cli.report.model import InspectReport, LabelCandidate, MethodReport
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
) -> Inspection:
    choice = choose_label(dataset, settings)
    if isinstance(choice, NoObviousLabel):
        return Inspection(_without_label(dataset, choice, settings, next_command), plans=[])
    prepared = api.prepare(dataset, replace(settings, label=choice.index))
    return _with_label(prepared, methods, next_command)


def _with_label(
    prepared: PreparedTable, methods: Sequence[MethodOptions], next_command: NextCommand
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
        method_reports.append(
            MethodReport(
                options.command, options.title, build.class_reports(plan), build.plan_notes(plan)
            )
        )

    table, profile, classes = prepared.dataset.table, prepared.profile, prepared.classes
    assignment = plans[0].assignment if plans else assign_rows(prepared.dataset, profile, None, {})
    cell_counts = assignment.cell_counts
    report = InspectReport(
        table=build.table_report(
            table, prepared.sample, profile.columns, cell_counts, prepared.rules.rules
        ),
        classes=classes.sizes_by_name,
        likely_labels=[],
        methods=method_reports,
        command=next_command.balance(plans[0].options, classes.label.index) if plans else None,
        pinned_roles=_pinning_flags(table, profile.columns),
        notes=[*table.notes, *build.table_notes(prepared.sample, profile.columns, cell_counts)],
        warnings=list(plans[0].warnings if plans else prepared.warnings),
    )
    return Inspection(report, plans)


def _without_label(
    dataset: Dataset, choice: NoObviousLabel, settings: Settings, next_command: NextCommand
) -> InspectReport:
    table, sample, candidates = dataset.table, choice.sample, choice.candidates
    profile = profile_columns(table, sample, settings, scaling=api.safeguards_for(settings).scaling)
    rules = learn_rules(sample, profile, parse_declared_rules(table, settings), settings)
    cell_counts = assign_rows(dataset, profile, None, {}).cell_counts
    return InspectReport(
        table=build.table_report(table, sample, profile.columns, cell_counts, rules.rules),
        classes={},
        likely_labels=[LabelCandidate(each.label.name, each.sizes_by_name) for each in candidates],
        methods=[],
        command=next_command.inspect(candidates[0].label.index) if candidates else None,
        pinned_roles=_pinning_flags(table, profile.columns),
        notes=[*table.notes, *build.table_notes(sample, profile.columns, cell_counts)],
        warnings=list(table.warnings),
    )


def _pinning_flags(table: Table, columns: list[Column]) -> str:
    """Return the flags that give every column the role that it has now."""
    words = []
    for column in columns:
        if column.role in ROLE_FLAGS:
            words += [ROLE_FLAGS[column.role], table.column_argument(column.index)]
    return shlex.join(words)
