"""Write every table of a run."""

from collections import Counter
from functools import partial

from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.write.additions import additions_stage
from cksmote_cli.pipeline.write.column_types import typed_schema
from cksmote_cli.pipeline.write.destinations import Destinations
from cksmote_cli.pipeline.write.originals import originals_stage
from cksmote_cli.pipeline.write.output_table import OutputTable
from cksmote_cli.pipeline.write.provenance import provenance_sink, provenance_stage
from cksmote_cli.pipeline.write.stages import write_stages


def new_rows_in_input_types(plan: SamplingPlan, destinations: Destinations) -> NewRows | None:
    """Return the maker of the output's new rows, unless text has yet to be given types."""
    table = plan.prepared.dataset.table
    if table.untyped and destinations.main.stores_types(table):
        return None
    return NewRows.of(plan, plan.assignment.rows.cells)


def write_tables(
    plan: SamplingPlan, destinations: Destinations, new_rows: NewRows | None
) -> Counter[int]:
    """Write every table of the run. Return how many new rows repeat a real one, by class.

    `new_rows` is that of `new_rows_in_input_types`, which the report has drawn on already.
    """
    prepared = plan.prepared
    dataset, executor = prepared.dataset, prepared.dataset.executor
    n_originals = int(prepared.kept_sizes.sum()) + prepared.classes.n_unlabelled
    n_held_out = prepared.sample.n_table_rows - n_originals - int(prepared.n_removed.sum())
    output_table = partial(
        OutputTable.of,
        plan,
        destinations,
        typed_schema=typed_schema(prepared, destinations.for_input_rows),
    )
    main = output_table(destinations.main, n_rows=n_originals + int(plan.n_new_rows.sum()))
    new_rows = new_rows or NewRows.of(plan, main.in_output_types(plan.assignment.rows.cells))

    if destinations.test:
        test = output_table(destinations.test, n_rows=n_held_out)
        write_stages(executor, test.sink, [originals_stage(test, dataset, held_out=True)])
    if destinations.provenance:
        sink = provenance_sink(destinations.provenance)
        write_stages(executor, sink, [provenance_stage(sink, new_rows, n_originals)])
    originals = originals_stage(main, dataset, held_out=False)
    return write_stages(executor, main.sink, [originals, additions_stage(main, new_rows)])
