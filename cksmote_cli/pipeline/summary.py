"""Put what a run found and decided into the report's plain data."""

from collections import Counter

from cksmote_cli.columns.facts import Facts
from cksmote_cli.core.allocation import SHARE_CAP
from cksmote_cli.core.filtering import Verdict
from cksmote_cli.core.steps import ClassPlan
from cksmote_cli.errors import quoted
from cksmote_cli.pipeline.plan import Plan
from cksmote_cli.pipeline.study import Study
from cksmote_cli.report.model import ClassReport, ClusterReport, ColumnReport, TableReport
from cksmote_cli.settings import Role, given_options
from cksmote_cli.tables.table import Table


def table_report(table: Table, study: Study, facts: Facts) -> TableReport:
    classes = study.survey.classes
    dialect = dict(table.description)
    if any(column.notation and column.notation.decimal == "," for column in study.columns):
        dialect["decimal"] = "comma"
    n_unlabelled = classes.n_unlabelled if classes else 0
    return TableReport(
        input=table.name,
        dialect=dialect,
        rows=study.survey.n_rows,
        unlabelled_rows=n_unlabelled,
        skipped=dict(study.survey.skipped),
        label=classes.label.name if classes else None,
        columns=[
            ColumnReport(
                c.name, c.role, c.reason, n_unlabelled if c.role is Role.LABEL else missing, strays
            )
            for c, missing, strays in zip(
                study.columns, facts.n_missing.tolist(), facts.n_strays.tolist(), strict=True
            )
        ],
    )


def table_notes(study: Study, facts: Facts) -> list[str]:
    """Whatever was skipped, merged or sampled."""
    surveyed, notes = study.survey, []
    if surveyed.skipped:
        notes.append(
            "Not data: "
            + ", ".join(f"{kind} ({n:,})" for kind, n in surveyed.skipped.items())
            + "."
        )
    if classes := surveyed.classes:
        if classes.n_unlabelled:
            notes.append(
                f"Rows without a label pass through and take no part: {classes.n_unlabelled:,}."
            )
        for spelled in classes.spellings:
            if len(spelled) > 1:
                notes.append(
                    f"{', '.join(map(quoted, spelled[:6]))} are one class; "
                    "--exact-labels keeps them apart."
                )
    notes += stray_notes(study, facts)
    if (surveyed.chance < 1).any():
        notes.append(
            f"Roles and cluster centres come from a sample of {len(surveyed.sample):,} rows; "
            "counts are exact."
        )
    return notes


def stray_notes(study: Study, facts: Facts) -> list[str]:
    """Return a note for each number column that has cells of other text."""
    return [
        f"In {quoted(study.columns[index].name)}, text such as {quoted(stray)} counts as "
        f"missing ({facts.n_strays[index]:,} of the cells)."
        for index, stray in sorted(facts.first_stray.items())
    ]


def plan_notes(plan: Plan) -> list[str]:
    names = plan.study.classes.names
    notes = [
        f"Class {quoted(names[which])}: {note}."
        for which, growth in plan.growths.items()
        for note in _class_notes(growth, given_options(plan.options).get("clusters", 0))
    ]
    if not plan.growths:
        notes.append("The table is already balanced as asked, so no row is added.")
    elif plan.study.ids:
        notes.append("Fresh ids give the new rows away: keep id columns out of training.")
    return notes


def class_reports(
    plan: Plan, held_out: Counter[str] | None = None, repeats: Counter[int] | None = None
) -> list[ClassReport]:
    classes = plan.study.classes
    given = set(given_options(plan.options)) | (
        {"threshold", "density_exponent"} if plan.paper else set()
    )
    reports = []
    for which, (key, name, size) in enumerate(
        zip(classes.keys, classes.names, classes.sizes.tolist(), strict=True)
    ):
        growth = plan.growths.get(which)
        chosen = growth.settings if growth else {}
        reports.append(
            ClassReport(
                name=name,
                before=size,
                after=size + int(plan.needed[which]),
                held_out=held_out[key] if held_out else 0,
                repeats=None if repeats is None else repeats[which],
                settings=chosen,
                auto=[setting for setting in chosen if setting not in given],
                clusters=_cluster_reports(growth) if growth else [],
            )
        )
    return reports


def _class_notes(growth: ClassPlan, n_clusters_asked: int) -> list[str]:
    notes = []
    if len(growth.shares) < n_clusters_asked:
        notes.append(
            f"the rows fill only {len(growth.shares):,} of the {n_clusters_asked:,} clusters"
        )
    if growth.allocation.overrides_option:
        notes.append(f"no cluster gets over {SHARE_CAP:g} times its share of the kept rows")
    return notes


def _cluster_reports(growth: ClassPlan) -> list[ClusterReport]:
    stats, ratios = growth.clusters, growth.clusters.ratio
    return [
        ClusterReport(
            cluster=index + 1,
            class_rows=int(stats.n_class_rows[index]),
            other_rows=int(stats.n_other_rows[index]),
            ratio=float(ratios[index]),
            kept=verdict is Verdict.KEPT,
            verdict=verdict.value,
            spread=float(stats.spread[index]),
            share=float(growth.shares[index]),
            new_rows=int(growth.interpolation.quotas[index]),
        )
        for index, verdict in enumerate(growth.verdicts)
    ]
