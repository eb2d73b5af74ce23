"""Write Parquet."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class ParquetFormat:
    """Dictionary encoding doubles the time to write measurements, so `plain` columns go without."""

    schema: pa.Schema
    plain: frozenset[int] = frozenset()
    options: dict[str, Any] = field(default_factory=dict)
    extension = ".parquet"

    def encode(self, cells: pa.RecordBatch) -> pa.RecordBatch:
        """Return `cells` in the file's types. Text that was held as indices is spelled out."""
        columns = [
            column.dictionary_decode()
            if pa.types.is_dictionary(column.type) and not pa.types.is_dictionary(stored_type)
            else column
            for column, stored_type in zip(cells.columns, self.schema.types, strict=True)
        ]
        return pa.RecordBatch.from_arrays(columns, schema=self.schema)

    def write(self, stream: Any, blocks: Iterable[pa.RecordBatch]) -> None:
        import pyarrow.parquet as pq

        repeating = [name for at, name in enumerate(self.schema.names) if at not in self.plain]
        gate = _Gate(stream)
        with pq.ParquetWriter(
            gate, self.schema, use_dictionary=repeating, **self.options
        ) as writer:
            try:
                for block in blocks:
                    if len(block):
                        writer.write_batch(block)
            except BaseException:
                gate.stream = None
                raise


class _Gate:
    """Arrow writes a footer even after a failure, which would pass half a table off as whole."""

    closed = False

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, data: Any) -> None:
        if self.stream is not None:
            self.stream.write(data)


def extended(schema: pa.Schema, added: list[pa.Field], n_rows: int) -> pa.Schema:
    """`schema` with `added` fields, and with pandas metadata that is true of `n_rows` rows."""
    pandas = schema.pandas_metadata or {}
    # A RangeIndex lives only in the metadata, where its end must follow the row count.
    for index in pandas.get("index_columns", []):
        if isinstance(index, dict):
            index["stop"] = index["start"] + index["step"] * n_rows
    # An added name would not parse as the numbers or tuples that the others stand for.
    if added and [level["pandas_type"] for level in pandas.get("column_indexes", [])] != [
        "unicode"
    ]:
        pandas.pop("column_indexes", None)
    is_changed = pandas != (schema.pandas_metadata or {})
    metadata = (
        schema.metadata | {b"pandas": json.dumps(pandas).encode()}
        if is_changed
        else schema.metadata
    )
    return pa.schema([*schema, *added], metadata)
