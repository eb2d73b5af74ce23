"""Describe a table and what each method would do with it, without writing anything."""

import shlex
from collections.abc import Callable

from cksmote_cli.columns.labels import Classes
from cksmote_cli.errors import DataError
from cksmote_cli.pipeline import summary
from cksmote_cli.pipeline.assign import assign
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.plan import Plan, make_plan
from cksmote_cli.pipeline.study import NoLabelError, Study, choose_label, study
from cksmote_cli.pipeline.survey import survey
from cksmote_cli.report.model import InspectReport, LabelCandidate, MethodReport
from cksmote_cli.settings import ROLE_FLAGS, MethodOptions, Settings

# Gives the command line for a method, or for `inspect` again, with the label's argument.
Suggester = Callable[[MethodOptions | None, str], str]


def _counts(classes: Classes) -> dict[str, int]:
    return dict(zip(classes.names, classes.sizes.tolist(), strict=True))


def inspect_table(
    dataset: Dataset, methods: list[MethodOptions], settings: Settings, suggest: Suggester
) -> tuple[InspectReport, list[Plan]]:
    likely: list[Classes] = []
    try:
        surveyed = survey(dataset, choose_label(dataset, settings), settings.seed)
    except NoLabelError as unlabelled:
        surveyed, likely = unlabelled.survey, unlabelled.likely
    studied = study(dataset, surveyed, settings)

    plans, reports = [], []
    for options in methods if surveyed.classes else []:
        try:
            plans.append(plan := make_plan(dataset, studied, options, settings))
        except DataError as error:
            reports.append(MethodReport(options.command, options.title, [], [], str(error)))
        else:
            classes = summary.class_reports(plan)
            reports.append(
                MethodReport(options.command, options.title, classes, summary.plan_notes(plan))
            )
    facts = (plans[0].assignment if plans else assign(dataset, studied, {})).facts

    command = None
    if plans:
        command = suggest(plans[0].options, dataset.argument_for(studied.classes.label.index))
    elif likely:
        command = suggest(None, dataset.argument_for(likely[0].label.index))
    report = InspectReport(
        table=summary.table_report(dataset.table, studied, facts),
        classes=_counts(surveyed.classes) if surveyed.classes else {},
        likely_labels=[LabelCandidate(found.label.name, _counts(found)) for found in likely],
        methods=reports,
        command=command,
        pinned_roles=_pinning_flags(dataset, studied),
        notes=dataset.notes + summary.table_notes(studied, facts),
        warnings=plans[0].warnings if plans else studied.warnings + dataset.warnings,
    )
    return report, plans


def _pinning_flags(dataset: Dataset, studied: Study) -> str:
    return shlex.join(
        word
        for column in studied.columns
        if column.role in ROLE_FLAGS
        for word in (ROLE_FLAGS[column.role], dataset.argument_for(column.index))
    )
