"""Put what is known of the input table into the report's plain data."""

from collections.abc import Collection, Sequence

from cksmote_cli.columns.cell_counts import CellCounts
from cksmote_cli.columns.column import Column
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.report.analysis.identifiers import identifying_columns
from cksmote_cli.report.model import ColumnReport, RuleReport, TableReport
from cksmote_cli.rules.declared import DECLARED
from cksmote_cli.rules.rule import Rule
from cksmote_cli.tables.table import Table

# A note lists at most this many spellings of one class.
_LISTED_SPELLINGS = 6


def table_report(
    table: Table,
    sample: TableSample,
    columns: list[Column],
    cell_counts: CellCounts,
    rules: Sequence[Rule],
    *,
    dropped: Collection[int],
    group_columns: Collection[int] = (),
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
        columns=[column_report(column) for column in columns if column.index not in dropped],
        rules=rule_reports(rules, table.schema.names),
        sampled_rows=len(sample.cells),
        is_sampled=not sample.has_every_row,
        identifying_columns=[
            column.name for column in identifying_columns(columns, sample.cells, group_columns)
        ],
        dropped_columns=[column.name for column in columns if column.index in dropped],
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
