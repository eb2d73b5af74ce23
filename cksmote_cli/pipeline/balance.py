"""The main job, from an open table to written outputs and a report."""

from collections import Counter
from dataclasses import dataclass, fields, replace

from cksmote_cli.errors import UsageError, quoted
from cksmote_cli.pipeline import summary, write
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.grouping.groups import Grouping, with_subjects_carried
from cksmote_cli.pipeline.layout import FileKind, Layout, storage_schema
from cksmote_cli.pipeline.new_rows import PROVENANCE_SCHEMA, NewRows
from cksmote_cli.pipeline.plan import Plan, make_plan
from cksmote_cli.pipeline.split import hold_out
from cksmote_cli.pipeline.study import choose_label, study
from cksmote_cli.pipeline.survey import survey
from cksmote_cli.report.model import BalanceReport
from cksmote_cli.settings import MethodOptions, Settings, WriteOptions
from cksmote_cli.tables.outputs import Output, Outputs


@dataclass(frozen=True)
class Target:
    output: Output
    kind: FileKind


@dataclass(frozen=True)
class Destinations:
    """Where the tables of a run go, each known to be writable."""

    main: Target
    test: Target | None
    provenance: Target | None
    synthetic_column: str | None

    @classmethod
    def claim(cls, outputs: Outputs, options: WriteOptions) -> "Destinations":
        def target(address: str, *, follows_flag: bool = True) -> Target:
            output = outputs.claim(address, may_be_folder=True)
            return Target(
                output, FileKind.of(output.target.name, options.format if follows_flag else None)
            )

        return cls(
            target(options.output),
            target(options.test_output) if options.test_output else None,
            target(options.provenance, follows_flag=False) if options.provenance else None,
            options.synthetic_column,
        )

    def check(self, dataset: Dataset) -> None:
        """Refuse, before the work starts, what could not be written at its end."""
        table, flag = dataset.table, self.synthetic_column
        if flag is not None and (not flag.strip() or flag in table.schema.names):
            raise UsageError(f"--synthetic-column needs a new name, not {quoted(flag)}.")
        for target in filter(None, (self.main, self.test, self.provenance)):
            if target.output.is_folder and target.output.draft:
                dataset.executor.check_reachable(target.output.draft)
            if target is not self.provenance and not target.kind.is_parquet(table):
                target.kind.fresh_format(table.schema)


@dataclass(frozen=True)
class BalancePlan(Plan):
    """A plan, with the groups that its split or its tuning kept together."""

    grouping: Grouping

    @classmethod
    def of(cls, plan: Plan, grouping: Grouping, warnings: list[str]) -> "BalancePlan":
        """Return `plan` with its grouping, and with those of `warnings` that it lacks."""
        inherited = {field.name: getattr(plan, field.name) for field in fields(Plan)}
        merged = list(dict.fromkeys(plan.warnings + warnings))
        return replace(cls(**inherited, grouping=grouping), warnings=merged)


def plan_balance(
    dataset: Dataset, method: MethodOptions, settings: Settings, test_size: float | None
) -> BalancePlan:
    label = choose_label(dataset, settings)
    grouping, warnings = Grouping(), []
    if test_size is not None:
        split = hold_out(dataset, label, test_size, settings)
        for chunk, held_out in zip(dataset.chunks, split.held_out, strict=True):
            chunk.held_out = held_out
        dataset.held_out.update(split.n_held_out)
        grouping, warnings = split.grouping, split.warnings
        settings = with_subjects_carried(dataset, grouping, settings)
    studied = study(dataset, survey(dataset, label, settings.seed), settings)
    return BalancePlan.of(make_plan(dataset, studied, method, settings), grouping, warnings)


def write_balance(
    dataset: Dataset, plan: BalancePlan, settings: Settings, destinations: Destinations
) -> BalanceReport:
    repeats = _write_tables(dataset, plan, destinations)
    facts = plan.assignment.facts
    return BalanceReport(
        table=summary.table_report(dataset.table, plan.study, facts),
        method=plan.options.command,
        title=plan.options.title,
        seed=settings.seed,
        scaled=settings.scaled,
        preset="paper" if settings.paper else None,
        classes=summary.class_reports(plan, dataset.held_out, repeats),
        output=destinations.main.output.target.name,
        notes=[
            *dataset.notes,
            *plan.grouping.notes,
            *summary.table_notes(plan.study, facts),
            *summary.plan_notes(plan),
        ],
        warnings=plan.warnings,
        kept_together=plan.grouping.report,
    )


def _write_tables(dataset: Dataset, plan: Plan, destinations: Destinations) -> Counter[int]:
    """Write every table of the run, and count the new rows that repeat a real one, by class."""
    table, executor, studied = dataset.table, dataset.executor, plan.study
    main, test = destinations.main, destinations.test
    needs_types = any(target.kind.is_parquet(table) for target in (main, test) if target)
    types = storage_schema(dataset, studied) if needs_types else table.schema
    n_originals = int(studied.classes.sizes.sum()) + studied.classes.n_unlabelled

    def layout_for(target: Target, n_rows: int) -> Layout:
        return Layout.of(table, studied, target.kind, types, destinations.synthetic_column, n_rows)

    layout = layout_for(main, n_originals + int(plan.needed.sum()))
    new_rows = NewRows.of(plan, layout.typed(plan.assignment.pool.cells))
    if test:
        test_layout = layout_for(test, studied.survey.n_rows - n_originals)
        held_out = write.originals(test_layout, dataset, held_out=True, last_use=False)
        write.write_table(executor, test.output, test_layout.format, [held_out])
    if traced := destinations.provenance:
        form = traced.kind.fresh_format(PROVENANCE_SCHEMA)
        write.write_table(
            executor, traced.output, form, [write.provenance(form, new_rows, n_originals)]
        )
    stages = [
        write.originals(layout, dataset, held_out=False, last_use=True),
        write.additions(layout, new_rows),
    ]
    return write.write_table(executor, main.output, layout.format, stages)
