"""What an output table looks like: its format, its types, and the columns added to the input's."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from cksmote_cli.columns import storage
from cksmote_cli.columns.roles import Column
from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.dataset import Chunk
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.tables.csv_format import CsvFormat
from cksmote_cli.tables.csv_piece import CsvPiece
from cksmote_cli.tables.csv_source import CsvTable
from cksmote_cli.tables.dialect import Dialect
from cksmote_cli.tables.parquet_format import ParquetFormat, extended
from cksmote_cli.tables.table import Table


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"


_PROBE_ROWS = 200
_COMPRESSIONS = {".gz": ".gz", ".gzip": ".gz", ".bz2": ".bz2", ".zst": ".zst", ".zstd": ".zst"}
_FORMATS = {".csv": Format.CSV, ".tsv": Format.CSV, ".txt": Format.CSV} | dict.fromkeys(
    (".parquet", ".parq", ".pq"), Format.PARQUET
)
_UNWRITTEN = {
    ".xlsx",
    ".xls",
    ".zip",
    ".xz",
    ".json",
    ".jsonl",
    ".ndjson",
    ".lz4",
    ".7z",
    ".tar",
    ".avro",
    ".feather",
    ".arrow",
    ".orc",
}


@dataclass(frozen=True)
class FileKind:
    """What a target's name asks for. Without a `format`, it follows the input."""

    format: Format | None
    compression: str
    delimiter: str

    @classmethod
    def of(cls, name: str, format_name: str | None) -> "FileKind":
        if format_name is not None and format_name not in list(Format):
            raise UsageError(f"--output-format must be csv or parquet, not {quoted(format_name)}.")
        asked = None if format_name is None else Format(format_name)
        *_, before, last = ["", "", *re.findall(r"\.\w+(?=\.\w+$|$)", name.lower().rstrip("/"))]
        compression = _COMPRESSIONS.get(last, "")
        extension = before if compression else last
        if extension in _UNWRITTEN and not asked:
            raise UsageError(f"Cannot write {extension} files. End the name in .csv or .parquet.")
        found = asked or _FORMATS.get(extension) or (Format.CSV if compression else None)
        if compression and found is Format.PARQUET:
            raise UsageError(f"Parquet compresses itself. Drop {last} from {name}.")
        return cls(found, compression, "\t" if extension == ".tsv" else ",")

    def is_parquet(self, table: Table) -> bool:
        return self.format is Format.PARQUET or not (self.format or isinstance(table, CsvTable))

    def fresh_format(self, schema: pa.Schema) -> CsvFormat | ParquetFormat:
        if self.format is Format.PARQUET:
            return ParquetFormat(schema)
        return CsvFormat.fresh(schema, Dialect(delimiter=self.delimiter), self.compression)


@dataclass(frozen=True)
class Layout:
    """With `typed_columns`, text cells are converted to the types of the format's schema."""

    format: CsvFormat | ParquetFormat
    is_flagged: bool
    typed_columns: list[Column] | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        columns: list[Column],
        kind: FileKind,
        types: pa.Schema,
        flag: str | None,
        n_rows: int,
    ) -> "Layout":
        """`types` is the schema for a Parquet file; `flag` names the column that marks new rows."""
        flags = [pa.field(flag, pa.int8())] if flag else []
        if kind.is_parquet(table):
            schema = extended(types, flags, n_rows)
            plain = frozenset(
                column.index
                for column in columns
                if column.role is Role.ID
                or (
                    column.role is Role.NUMBER
                    and pa.types.is_floating(types.field(column.index).type)
                )
            )
            parquet = ParquetFormat(schema, plain, getattr(table, "writer_options", {}))
            return cls(parquet, bool(flag), columns if table.untyped else None)
        if isinstance(table, CsvTable):
            added = [table.schema.names[at] for at in sorted(table.partition_columns)]
            return cls(
                CsvFormat.like(table, added + [field.name for field in flags], kind.compression),
                bool(flag),
            )
        return cls(kind.fresh_format(pa.schema([*table.schema, *flags])), bool(flag))

    def typed(self, cells: pa.RecordBatch) -> pa.RecordBatch:
        if self.typed_columns is None or not isinstance(self.format, ParquetFormat):
            return cells
        columns = zip(self.typed_columns, cells.columns, self.format.schema.types, strict=False)
        return pa.record_batch(
            [storage.stored_as(*each) for each in columns], names=cells.schema.names
        )

    def originals(self, chunk: Chunk, *, held_out: bool) -> Any:
        """The encoded rows of a chunk that belong to the test set, or those that do not."""
        wanted = None if chunk.is_held_out is None else chunk.is_held_out == held_out
        if isinstance(self.format, CsvFormat) and isinstance(chunk.cached.piece, CsvPiece):
            added = [value for _, value in chunk.cached.piece.file.partition] + [
                "0"
            ] * self.is_flagged
            records = chunk.read().records if added or wanted is not None else None
            return self.format.copy(chunk.cached.piece, added, wanted, records, rest=not held_out)
        cells = chunk.read().cells
        return self.encode(
            self.typed(cells if wanted is None else cells.filter(wanted)), is_new=False
        )

    def encode(self, cells: pa.RecordBatch, *, is_new: bool) -> Any:
        if self.is_flagged:
            cells = cells.append_column("", pa.array(np.full(len(cells), is_new, np.int8)))
        return self.format.encode(cells)


def storage_schema(prepared: PreparedTable) -> pa.Schema:
    """Return the table's types. A CSV file's take a pass, as any cell may be the odd one."""
    dataset, columns = prepared.dataset, prepared.profile.columns
    table = dataset.table
    if not table.untyped:
        return table.schema
    # A few rows rule most types out, and the pass then need not try them.
    first_rows = prepared.sample.cells.slice(0, _PROBE_ROWS).columns
    candidates = [
        storage.find_fit(column, text, storage.candidate_types(column, text)).types
        for column, text in zip(columns, first_rows, strict=True)
    ]
    if prepared.classes.must_stay_text:
        candidates[prepared.classes.label.index] = []

    fits = [storage.Fit(types) for types in candidates]
    for found in dataset.run_pass(
        "Typing", partial(_find_fits, columns, candidates), dataset.chunks
    ):
        fits = [known & later for known, later in zip(fits, found, strict=True)]
    types = [fit.best_type for fit in fits]

    # Few tables need a decimal, so only they pay for the pass that sizes it.
    if decimals := [column for column in columns if types[column.index] == storage.ANY_DECIMAL]:
        sizes = [storage.DecimalSize()] * len(decimals)
        for sized in dataset.run_pass("Typing", partial(_size_decimals, decimals), dataset.chunks):
            sizes = [known | later for known, later in zip(sizes, sized, strict=True)]
        for column, size in zip(decimals, sizes, strict=True):
            types[column.index] = size.best_type
    return pa.schema(zip(table.schema.names, types, strict=True))


def _find_fits(
    columns: list[Column], candidates: list[list[pa.DataType]], chunk: Chunk
) -> list[storage.Fit]:
    return list(map(storage.find_fit, columns, chunk.read().cells.columns, candidates))


def _size_decimals(columns: list[Column], chunk: Chunk) -> list[storage.DecimalSize]:
    cells = chunk.read().cells
    return [storage.DecimalSize.of(column, cells.column(column.index)) for column in columns]
