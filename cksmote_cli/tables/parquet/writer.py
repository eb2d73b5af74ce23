"""Write Parquet, stored the way the input is if that is Parquet too."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from cksmote_cli.tables.format import OutputSpec, Writer
from cksmote_cli.tables.parquet.metadata import output_metadata
from cksmote_cli.tables.parquet.reader import ParquetTable
from cksmote_cli.tables.text_size import spelled_out


@dataclass(frozen=True)
class ParquetWriter(Writer[pa.RecordBatch]):
    """Writes each segment as a row group. `options` are for `pyarrow.parquet.ParquetWriter`."""

    schema: pa.Schema
    kept_columns: list[int]
    options: dict[str, Any]

    @classmethod
    def of(cls, spec: OutputSpec) -> "ParquetWriter":
        source, schema = spec.source, spec.full_schema
        options = {}
        if isinstance(source, ParquetTable):
            options = source.writer_options
            schema = schema.with_metadata(output_metadata(schema, source.described, spec.n_rows))
        # Dictionary encoding doubles the time to write values that seldom repeat.
        repeating = [
            name for index, name in enumerate(schema.names) if index not in spec.distinct_columns
        ]
        fillers = [source.schema.names[index] for index in source.filler_columns] if source else []
        kept = [index for index, name in enumerate(schema.names) if name not in fillers]
        schema = pa.schema([schema.field(index) for index in kept], schema.metadata)
        return cls(schema, kept, options | {"use_dictionary": repeating})

    def serialize(self, cells: pa.RecordBatch) -> pa.RecordBatch:
        return spelled_out(cells.select(self.kept_columns), self.schema)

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
