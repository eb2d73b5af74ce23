"""An output that has the input's columns: the balanced table, or the test table."""

from dataclasses import dataclass
from typing import Any, TypeAlias, cast

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrow_types import Array, Field
from cksmote_cli.columns.column import Column
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.dataset import Chunk
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.weights import RowWeights
from cksmote_cli.pipeline.write.column_types import convert
from cksmote_cli.pipeline.write.destinations import (
    Destination,
    Destinations,
    Sink,
    without_fields,
)
from cksmote_cli.tables.format import OutputSpec

# The cells of a column that the input lacks: one value for all rows, or one for each.
AddedCells: TypeAlias = "pa.Scalar[Any] | Array"


@dataclass(frozen=True)
class OutputTable:
    """Turns rows into segments for one sink.

    Attributes:
        typed_schema: The types that text is converted to, if it is.
        dropped: The input's columns that are left out.
        added_fields: The column of `weights`, if there are any, and then that of the marks.
        has_marks: Whether a column says which rows are new.
        has_decimal_commas: Whether weights are written like 0,5, as the input's numbers are.
    """

    sink: Sink
    columns: list[Column]
    typed_schema: pa.Schema | None
    dropped: frozenset[int]
    added_fields: tuple[Field, ...]
    weights: RowWeights | None
    has_marks: bool
    has_decimal_commas: bool

    @classmethod
    def of(
        cls,
        plan: SamplingPlan,
        destinations: Destinations,
        destination: Destination,
        *,
        typed_schema: pa.Schema | None,
        n_rows: int,
    ) -> "OutputTable":
        """Set up one of the `destinations`. `typed_schema` is used only if it stores types."""
        prepared = plan.prepared
        table, columns, dropped = prepared.dataset.table, prepared.profile.columns, prepared.dropped
        stores_types = destination.stores_types(table)
        if not stores_types:
            typed_schema = None
        added_fields: list[Field] = []
        if destinations.weight_column:
            added_fields.append(pa.field(destinations.weight_column, pa.float64()))
        if destinations.synthetic_column:
            added_fields.append(pa.field(destinations.synthetic_column, pa.int8()))
        schema = without_fields(table.schema if typed_schema is None else typed_schema, dropped)
        kept_columns = [column for column in columns if column.index not in dropped]
        spec = OutputSpec(
            schema,
            source=table,
            added_fields=tuple(added_fields),
            n_rows=n_rows,
            distinct_columns=_distinct_columns(kept_columns, schema),
            dropped_columns=dropped,
        )
        has_commas = any(column.notation and column.notation.decimal == "," for column in columns)
        return cls(
            sink=destination.sink(spec),
            columns=columns,
            typed_schema=typed_schema,
            dropped=dropped,
            added_fields=spec.added_fields,
            weights=RowWeights.of(plan) if destinations.weight_column else None,
            has_marks=bool(destinations.synthetic_column),
            has_decimal_commas=has_commas and table.untyped and not stores_types,
        )

    def in_output_types(self, cells: pa.RecordBatch) -> pa.RecordBatch:
        """Return rows of the input in the types that this output stores."""
        if self.typed_schema is None:
            return cells
        return convert(cells, self.columns, self.typed_schema)

    def added_to_real_rows(self, chunk: Chunk, *, held_out: bool) -> list[AddedCells]:
        """Return the added cells of a chunk's training rows, or of its test rows, which weigh 1."""
        weights: AddedCells = pa.scalar(1.0)
        if self.weights and not held_out:
            weights = pa.array(self.weights.of_training_rows(chunk))
        return self._added(weights, is_new=False)

    def added_to_new_rows(self, class_index: int) -> list[AddedCells]:
        """Return the added cells of a class's new rows."""
        weight = self.weights.of_new_rows[class_index] if self.weights else 1
        return self._added(pa.scalar(float(weight)), is_new=True)

    def serialize(self, cells: pa.RecordBatch, added: list[AddedCells]) -> object:
        """Return a segment of rows that have the output's types, and get the `added` cells."""
        n_rows = len(cells)
        cells = cells.select(
            [each for each in range(cells.num_columns) if each not in self.dropped]
        )
        for field, values in zip(self.added_fields, added, strict=True):
            column = (
                pa.repeat(cast(Any, values), n_rows) if isinstance(values, pa.Scalar) else values
            )
            cells = cells.append_column(field.name, column)
        return self.sink.writer.serialize(cells)

    def _added(self, weights: AddedCells, *, is_new: bool) -> list[AddedCells]:
        added: list[AddedCells] = []
        if self.weights:
            if self.has_decimal_commas:
                weights = pc.replace_substring(cast(Any, weights).cast(pa.string()), ".", ",")
            added.append(weights)
        if self.has_marks:
            added.append(pa.scalar(int(is_new), pa.int8()))
        return added


def _distinct_columns(columns: list[Column], schema: pa.Schema) -> frozenset[int]:
    """Return the positions of the columns that seldom repeat: ids, and numbers with fractions."""
    return frozenset(
        position
        for position, (column, data_type) in enumerate(zip(columns, schema.types, strict=True))
        if column.role is Role.ID
        or (column.role is Role.NUMBER and pa.types.is_floating(data_type))
    )
