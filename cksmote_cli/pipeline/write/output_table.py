"""An output that has the input's columns: the balanced table, or the test table."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.columns.column import Column
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.pipeline.write.column_types import convert
from cksmote_cli.pipeline.write.destinations import Destination, Sink
from cksmote_cli.tables.format import OutputSpec


@dataclass(frozen=True)
class OutputTable:
    """Turns rows into segments for one sink. With a `typed_schema`, text is converted to it."""

    sink: Sink
    columns: list[Column]
    typed_schema: pa.Schema | None
    synthetic_column: str | None

    @classmethod
    def of(
        cls,
        prepared: PreparedTable,
        destination: Destination,
        *,
        typed_schema: pa.Schema | None,
        synthetic_column: str | None,
        n_rows: int,
    ) -> "OutputTable":
        """Set up the output. `typed_schema` is used only if its format stores types."""
        table, columns = prepared.dataset.table, prepared.profile.columns
        if not destination.stores_types(table):
            typed_schema = None
        schema = table.schema if typed_schema is None else typed_schema
        spec = OutputSpec(
            schema,
            source=table,
            added_fields=(pa.field(synthetic_column, pa.int8()),) if synthetic_column else (),
            n_rows=n_rows,
            distinct_columns=_distinct_columns(columns, schema),
        )
        return cls(destination.sink(spec), columns, typed_schema, synthetic_column)

    def in_output_types(self, cells: pa.RecordBatch) -> pa.RecordBatch:
        """Return rows of the input in the types that this output stores."""
        if self.typed_schema is None:
            return cells
        return convert(cells, self.columns, self.typed_schema)

    def serialize(self, cells: pa.RecordBatch, *, is_new: bool) -> object:
        """Return a segment of rows that have the output's types, marked as new or real."""
        if self.synthetic_column:
            marks = pa.array(np.full(len(cells), is_new, np.int8))
            cells = cells.append_column(self.synthetic_column, marks)
        return self.sink.writer.serialize(cells)


def _distinct_columns(columns: list[Column], schema: pa.Schema) -> frozenset[int]:
    """Return the columns whose values seldom repeat: ids, and numbers with fractions."""
    return frozenset(
        column.index
        for column, data_type in zip(columns, schema.types, strict=True)
        if column.role is Role.ID
        or (column.role is Role.NUMBER and pa.types.is_floating(data_type))
    )
