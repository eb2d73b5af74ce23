"""Open Parquet files as one table, whose pieces are row groups."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from cksmote_cli.arrays import as_batch, is_text, workable
from cksmote_cli.errors import DataError, quoted
from cksmote_cli.tables.dialect import MAX_COLUMNS
from cksmote_cli.tables.inputs import InputFile
from cksmote_cli.tables.location import failing_as
from cksmote_cli.tables.table import Rows, Table, piece_bytes, unique_names
from cksmote_cli.tasks import Mapper

# INT96 holds any year to the nanosecond. Arrow holds one or the other and wraps round in silence,
# so the values decide the unit. Those too wild even for microseconds do not go back into INT96.
_NANOSECOND_RANGE_MS = (2**63 - 1) // 10**6


@dataclass(frozen=True, kw_only=True)
class ParquetTable(Table):
    """`writer_options` make a new file store its values the way the input does."""

    writer_options: dict[str, Any]


@dataclass(frozen=True)
class ParquetPiece:
    file: InputFile
    row_groups: list[int]
    schema: pa.Schema
    int96_unit: str

    def read(self) -> Rows:
        with failing_as(f"read {self.file.name}"), _open(self.file, self.int96_unit) as reader:
            cells = as_batch(reader.read_row_groups(self.row_groups))
            for column in cells.columns:
                column.validate(full=is_text(column.type))  # damaged text would fail much later
        folders = [
            pa.repeat(pa.scalar(value, pa.string()).cast(self.schema.field(key).type), len(cells))
            for key, value in self.file.partition
            if key not in cells.schema.names
        ]
        return Rows(pa.RecordBatch.from_arrays(cells.columns + folders, schema=self.schema))


@dataclass(frozen=True)
class _Footer:
    """`group_bytes` estimates each row group's size in memory."""

    schemas: dict[str, pa.Schema]
    group_bytes: list[int]
    fits_nanoseconds: bool
    writer_options: dict[str, Any]


def _open(file: InputFile, int96_unit: str) -> Any:
    return pq.ParquetFile(
        file.location.open_input(),
        coerce_int96_timestamp_unit=int96_unit,
        pre_buffer=file.location.uri is not None,
        page_checksum_verification=True,
    )


def _read_footer(file: InputFile) -> _Footer:
    with failing_as(f"read {file.name} as Parquet (is it whole?)"), _open(file, "ms") as reader:
        metadata = reader.metadata
        if len(reader.schema_arrow) > MAX_COLUMNS:
            n_columns = len(reader.schema_arrow)
            raise DataError(f"{file.name} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")
        leaves = list(reader.schema)
        int96 = [leaf.path for leaf in leaves if leaf.physical_type == "INT96"]
        farthest = max(
            map(_farthest_ms, reader.iter_batches(columns=int96) if int96 else []), default=0
        )
        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        codecs = Counter(g.column(at).compression for g in groups[:1] for at in range(len(leaves)))
        codec = max(codecs, key=codecs.__getitem__, default="SNAPPY")
        return _Footer(
            schemas={unit: _open(file, unit).schema_arrow for unit in ("ns", "us")},
            group_bytes=[max(g.total_byte_size, 8 * g.num_rows * len(leaves)) for g in groups],
            fits_nanoseconds=farthest < _NANOSECOND_RANGE_MS,
            writer_options={
                "compression": {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}.get(codec, codec).lower(),
                "use_deprecated_int96_timestamps": bool(int96)
                and farthest < 1000 * _NANOSECOND_RANGE_MS
                and not any(leaf.logical_type.type == "TIMESTAMP" for leaf in leaves),
                "store_decimal_as_integer": any(
                    leaf.logical_type.type == "DECIMAL" and leaf.physical_type.startswith("INT")
                    for leaf in leaves
                ),
            },
        )


def _farthest_ms(cells: Any) -> int:
    """How far from 1970 the timestamps in a batch or array reach."""
    if isinstance(cells, pa.RecordBatch):
        return max(map(_farthest_ms, cells.columns), default=0)
    if pa.types.is_struct(cells.type):
        return max(map(_farthest_ms, cells.flatten()), default=0)
    if pa.types.is_nested(cells.type):
        return _farthest_ms(cells.values)
    if not pa.types.is_timestamp(cells.type):
        return 0
    milliseconds = cells.cast(pa.timestamp("ms", cells.type.tz), safe=False).cast(pa.int64())
    return int(pc.max(pc.abs(milliseconds)).as_py() or 0)


def open_parquet(name: str, files: list[InputFile], mapper: Mapper) -> ParquetTable:
    footers: list[_Footer] = list(mapper(_read_footer, files))
    unit = "ns" if all(footer.fits_nanoseconds for footer in footers) else "us"
    stored = footers[0].schemas[unit]
    for file, footer in zip(files, footers, strict=True):
        _check_alike(stored, footer.schemas[unit], file)
    fields = list(stored) + _partition_fields(files, stored)
    given_names = [field.name for field in fields]
    renamed = zip(fields, unique_names(given_names), strict=True)
    schema = pa.schema([field.with_name(name) for field, name in renamed], stored.metadata)
    try:
        index_names = (stored.pandas_metadata or {}).get("index_columns", [])
    except ValueError:
        raise DataError(f"Cannot read {files[0].name}: its pandas metadata is damaged.") from None
    options, working_schema = footers[0].writer_options, workable(schema)
    return ParquetTable(
        name=name,
        schema=schema,
        pieces=[
            ParquetPiece(file, groups, working_schema, unit)
            for file, footer in zip(files, footers, strict=True)
            for groups in _runs(footer.group_bytes, piece_bytes(len(schema)))
        ],
        given_names=given_names,
        index_columns=frozenset(at for at, name in enumerate(given_names) if name in index_names),
        partition_columns=frozenset(range(len(stored), len(fields))),
        description={"format": "Parquet", "codec": options["compression"]},
        largest_piece=max((size for footer in footers for size in footer.group_bytes), default=0),
        writer_options=options,
    )


def _check_alike(first: pa.Schema, other: pa.Schema, file: InputFile) -> None:
    if first.equals(other):
        return
    unlike = [field for field in other if field not in list(first)]
    absent = [field for field in first if field.name not in other.names]
    difference = "its columns are in another order"
    if absent:
        difference = f"it has no column {quoted(absent[0].name)}"
    elif unlike:
        nullable = "" if unlike[0].nullable else " not null"
        difference = f"it has {quoted(unlike[0].name)} as {unlike[0].type}{nullable}"
    raise DataError(f"{file.name} has another schema than the first part: {difference}.")


def _partition_fields(files: list[InputFile], stored: pa.Schema) -> list[pa.Field]:
    """A key whose values are all plain integers is an integer column; any other is text."""
    fields = []
    for at, (key, _) in enumerate(files[0].partition):
        values = {file.partition[at][1] for file in files}
        whole = all(v is None or re.fullmatch(r"0|-?[1-9]\d{0,17}", v) for v in values)
        if key not in stored.names:
            fields.append(pa.field(key, pa.int64() if whole else pa.string()))
    return fields


def _runs(sizes: list[int], enough: int) -> list[list[int]]:
    """Join consecutive small row groups."""
    runs: list[list[int]] = []
    filled = enough
    for index, size in enumerate(sizes):
        if filled >= enough:
            runs.append([])
            filled = 0
        runs[-1].append(index)
        filled += size
    return runs
