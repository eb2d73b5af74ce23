"""Write Parquet, stored the way the input is if that is Parquet too."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from cksmote_cli.tables.format import OutputSpec, Writer
from cksmote_cli.tables.parquet.reader import ParquetTable
from cksmote_cli.tables.text_size import spelled_out


@dataclass(frozen=True)
class ParquetWriter(Writer[pa.RecordBatch]):
    """Writes each segment as a row group. `options` are for `pyarrow.parquet.ParquetWriter`."""

    schema: pa.Schema
    options: dict[str, Any]

    @classmethod
    def of(cls, spec: OutputSpec) -> "ParquetWriter":
        schema = _with_pandas_metadata_updated(spec)
        options = spec.source.writer_options if isinstance(spec.source, ParquetTable) else {}
        # Dictionary encoding doubles the time to write values that seldom repeat.
        repeating = [
            name for index, name in enumerate(schema.names) if index not in spec.distinct_columns
        ]
        return cls(schema, options | {"use_dictionary": repeating})

    def serialize(self, cells: pa.RecordBatch) -> pa.RecordBatch:
        return spelled_out(cells, self.schema)

    def write(self, stream: BinaryIO, segments: Iterable[pa.RecordBatch]) -> None:
        detachable = _DetachableStream(stream)
        with pq.ParquetWriter(cast(BinaryIO, detachable), self.schema, **self.options) as writer:
            try:
                for segment in segments:
                    if len(segment):
                        writer.write_batch(segment)
            except BaseException:
                # Arrow writes a footer even now, which would pass half a table off as whole.
                detachable.detach()
                raise


class _DetachableStream:
    """Passes writes on to a stream until it is detached, and drops them from then on."""

    closed = False  # Arrow asks

    def __init__(self, stream: BinaryIO) -> None:
        self._stream: BinaryIO | None = stream

    def write(self, data: bytes) -> None:
        if self._stream is not None:
            self._stream.write(data)

    def detach(self) -> None:
        self._stream = None


def _with_pandas_metadata_updated(spec: OutputSpec) -> pa.Schema:
    """Return the output's schema, with any pandas metadata made true of its rows and columns."""
    schema = spec.full_schema
    pandas = schema.pandas_metadata  # a fresh copy
    if not pandas:
        return schema
    # A RangeIndex lives only in the metadata, where its end must follow the row count.
    for index in pandas.get("index_columns", []):
        if isinstance(index, dict):
            index["stop"] = index["start"] + index["step"] * spec.n_rows
    # An added name would not parse as the numbers or tuples that the others stand for.
    name_types = [level["pandas_type"] for level in pandas.get("column_indexes", [])]
    if spec.added_fields and name_types != ["unicode"]:
        pandas.pop("column_indexes", None)
    if pandas == schema.pandas_metadata:
        return schema
    return schema.with_metadata((schema.metadata or {}) | {b"pandas": json.dumps(pandas).encode()})
