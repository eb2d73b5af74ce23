"""The pass that chooses a type for each column, when text goes to a format that stores types.

It reads the whole table, because any one cell may be the one that does not fit a type.
"""

from functools import partial

import pyarrow as pa

from cksmote_cli.columns.column import Column
from cksmote_cli.columns.storage.convert import stored_as, written_out
from cksmote_cli.columns.storage.decimals import ANY_DECIMAL, DecimalSize
from cksmote_cli.columns.storage.fit import Fit, candidate_types, find_fit
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.pipeline.write.destinations import Destination

_TITLE = "Typing"
# This many rows rule most types out, and the pass then need not try them.
_PROBE_ROWS = 200


def typed_schema(prepared: PreparedTable, destinations: list[Destination]) -> pa.Schema | None:
    """Return the types to convert the table's text to, or None if no destination needs that."""
    dataset, columns = prepared.dataset, prepared.profile.columns
    table = dataset.table
    if not table.untyped or not any(each.stores_types(table) for each in destinations):
        return None
    types = _best_types(dataset, columns, _candidate_types(prepared))
    # Few tables need a decimal, so only they pay for the pass that sizes it.
    decimals = [column for column in columns if types[column.index] == ANY_DECIMAL]
    if decimals:
        for column, data_type in zip(decimals, _decimal_types(dataset, decimals), strict=True):
            types[column.index] = data_type
    return pa.schema(zip(table.schema.names, types, strict=True))


def convert(cells: pa.RecordBatch, columns: list[Column], schema: pa.Schema) -> pa.RecordBatch:
    """Return text `cells` in the types that `typed_schema` chose."""
    arrays = [
        stored_as(column, text, data_type)
        for column, text, data_type in zip(columns, cells.columns, schema.types, strict=True)
    ]
    return pa.record_batch(arrays, names=cells.schema.names)


def _candidate_types(prepared: PreparedTable) -> list[list[pa.DataType]]:
    """Return for each column the types that the first rows of the sample fit."""
    first_rows = prepared.sample.cells.slice(0, _PROBE_ROWS)
    candidates = [
        find_fit(column, text, candidate_types(column, text)).types
        for column, text in zip(prepared.profile.columns, first_rows.columns, strict=True)
    ]
    if prepared.classes.must_stay_text:
        candidates[prepared.classes.label.index] = []
    for index in prepared.dropped:
        candidates[index] = []
    return candidates


def _best_types(
    dataset: Dataset, columns: list[Column], candidates: list[list[pa.DataType]]
) -> list[pa.DataType]:
    """Return for each column the best candidate that every cell fits."""
    fits = [Fit(types) for types in candidates]
    task = partial(_fit_chunk, columns, candidates)
    for chunk_fits in dataset.run_pass(_TITLE, task, dataset.chunks):
        fits = [fit & chunk_fit for fit, chunk_fit in zip(fits, chunk_fits, strict=True)]
    return [fit.best_type for fit in fits]


def _fit_chunk(
    columns: list[Column], candidates: list[list[pa.DataType]], chunk: Chunk
) -> list[Fit]:
    return list(map(find_fit, columns, chunk.read().cells.columns, candidates))


def _decimal_types(dataset: Dataset, columns: list[Column]) -> list[pa.DataType]:
    """Return for each column a type with enough digits for every cell."""
    sizes = [DecimalSize()] * len(columns)
    for chunk_sizes in dataset.run_pass(_TITLE, partial(_size_chunk, columns), dataset.chunks):
        sizes = [size | chunk_size for size, chunk_size in zip(sizes, chunk_sizes, strict=True)]
    return [size.best_type for size in sizes]


def _size_chunk(columns: list[Column], chunk: Chunk) -> list[DecimalSize]:
    cells = chunk.read().cells
    return [DecimalSize.of(written_out(column, cells.column(column.index))) for column in columns]
