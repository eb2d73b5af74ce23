"""The table that `--provenance` asks for: which real rows each new row came from."""

from functools import partial

from cksmote_cli.pipeline.new_rows import PROVENANCE_SCHEMA, Block, NewRows
from cksmote_cli.pipeline.write.destinations import Destination, Sink
from cksmote_cli.pipeline.write.stages import JobResult, Stage
from cksmote_cli.tables.format import OutputSpec


def provenance_sink(destination: Destination) -> Sink:
    """Return the sink for the provenance, which follows neither the input's format nor style."""
    return destination.sink(OutputSpec(PROVENANCE_SCHEMA))


def provenance_stage(sink: Sink, new_rows: NewRows, n_originals: int) -> Stage[Block]:
    """Return the stage that lists the new rows, which come after `n_originals` real ones."""
    task = partial(_trace_block, sink, new_rows, n_originals)
    return Stage("Tracing rows", task, [new_rows.blocks])


def _trace_block(sink: Sink, new_rows: NewRows, n_originals: int, block: Block) -> JobResult:
    return JobResult(sink.writer.serialize(new_rows.provenance(block, n_originals)))
