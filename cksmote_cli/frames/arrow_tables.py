"""Arrow's own containers, and the frames and series that narwhals converts, such as polars'."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import as_array, as_batch, workable
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.values import factorize
from cksmote_cli.errors import DataError
from cksmote_cli.frames.container import Resampling
from cksmote_cli.messages import quoted

# polars has these types, and Arrow does not.
_FOREIGN_TYPES = (nw.Object, nw.Int128, nw.UInt128)


class ArrowTable:
    """A `Container` for a table, a record batch, an array, or any other stream of Arrow batches."""

    def __init__(self, given: Any) -> None:
        self._given = given
        self._is_column = isinstance(given, pa.Array | pa.ChunkedArray)
        table = pa.table([given], names=["0"]) if self._is_column else pa.table(given)
        for field in table.schema:
            if pa.types.is_run_end_encoded(field.type):  # Arrow cannot take rows from these
                raise DataError(
                    f"Column {quoted(field.name)} is run-end encoded. "
                    "Decode it with pyarrow.compute.run_end_decode."
                )
        self._schema = table.schema
        self._table = table.cast(workable(table.schema))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._table.shape[:1] if self._is_column else self._table.shape

    @property
    def names(self) -> list[Any]:
        return list(self._schema.names)

    def cells(self) -> list[Array]:
        return list(map(as_array, self._table.columns))

    def labels(self) -> Any:
        codes, values = factorize(as_array(self._table.column(0)))
        return np.fromiter(values.to_pylist(), object, len(values))[codes]

    def resampled(self, resampling: Resampling) -> Any:
        columns, new_columns = [], resampling.new_columns()
        for index, column in enumerate(self._table.columns):
            kept = column if resampling.n_kept == len(column) else column.take(resampling.kept)
            new = new_columns.get(index)
            added = column.take(resampling.parents) if new is None else new
            columns.append(pa.chunked_array([*kept.chunks, *added.chunks], column.type))
        table = pa.Table.from_arrays(columns, schema=self._table.schema).cast(self._schema)
        if isinstance(self._given, pa.RecordBatch):
            return as_batch(table)
        if isinstance(self._given, pa.Array):
            return as_array(table.column(0))
        return table.column(0) if self._is_column else table


class NarwhalsFrame(ArrowTable):
    """A `Container` for a frame or series of another library, which is worked on in Arrow."""

    def __init__(self, wrapped: nw.DataFrame[Any] | nw.Series[Any]) -> None:
        self._is_series = isinstance(wrapped, nw.Series)
        self._frame = wrapped.to_frame() if isinstance(wrapped, nw.Series) else wrapped
        for name, dtype in self._frame.schema.items():
            if dtype in _FOREIGN_TYPES:
                raise DataError(
                    f"Column {quoted(name)} has the type {dtype}, which Arrow cannot hold. "
                    "Cast it to text, or leave it out."
                )
        super().__init__(self._frame.to_arrow())

    @property
    def shape(self) -> tuple[int, ...]:
        return self._frame.shape[:1] if self._is_series else self._frame.shape

    def resampled(self, resampling: Resampling) -> Any:
        # One batch at a time, since polars would copy a table that has several.
        frame = nw.concat(
            nw.from_arrow(pa.table(batch), backend=self._frame.implementation)
            for batch in super().resampled(resampling).to_batches()
        )
        if self._is_series:
            return frame[:, 0].alias(self._frame.columns[0]).to_native()
        return frame.to_native()
