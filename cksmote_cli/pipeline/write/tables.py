"""Write every table of a run."""

from collections import Counter

from cksmote_cli.pipeline.new_rows import PROVENANCE_SCHEMA, NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.write import stages as write
from cksmote_cli.pipeline.write.destinations import Destinations, Target
from cksmote_cli.pipeline.write.layout import Layout, storage_schema


def write_tables(plan: SamplingPlan, destinations: Destinations) -> Counter[int]:
    """Write every table of the run, and count the new rows that repeat a real one, by class."""
    dataset, studied = plan.prepared.dataset, plan.prepared
    table, executor = dataset.table, dataset.executor
    main, test = destinations.main, destinations.test
    needs_types = any(target.kind.is_parquet(table) for target in (main, test) if target)
    types = storage_schema(studied) if needs_types else table.schema
    n_originals = int(studied.classes.sizes.sum()) + studied.classes.n_unlabelled

    def layout_for(target: Target, n_rows: int) -> Layout:
        return Layout.of(
            table,
            studied.profile.columns,
            target.kind,
            types,
            destinations.synthetic_column,
            n_rows,
        )

    layout = layout_for(main, n_originals + int(plan.n_new_rows.sum()))
    new_rows = NewRows.of(plan, layout.typed(plan.assignment.rows.cells))
    if test:
        test_layout = layout_for(test, studied.sample.n_table_rows - n_originals)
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
