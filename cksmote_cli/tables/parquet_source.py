"""Open Parquet files as one table, and cut it into pieces that fit in memory."""

import re
import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import workable
from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.messages import quoted
from cksmote_cli.tables.dialect import MAX_COLUMNS
from cksmote_cli.tables.inputs import InputFile
from cksmote_cli.tables.location import failing_as
from cksmote_cli.tables.parquet_piece import Batch, ParquetPiece, open_by_page, open_whole
from cksmote_cli.tables.repeated_text import with_shared_dictionaries
from cksmote_cli.tables.row_groups import GroupSize, measure_groups
from cksmote_cli.tables.table import Table, piece_bytes, unique_names

# INT96 holds any year to the nanosecond. Arrow holds one or the other and wraps round in silence,
# so the values decide the unit. Those too wild even for microseconds do not go back into INT96.
_NANOSECOND_RANGE_MS = (2**63 - 1) // 10**6
_MICROSECOND_RANGE_MS = 1000 * _NANOSECOND_RANGE_MS


@dataclass(frozen=True, kw_only=True)
class ParquetTable(Table):
    """`writer_options` make a new file store its values the way the input does."""

    writer_options: dict[str, Any]


@dataclass(frozen=True)
class _Footer:
    """What one file says of itself. `schemas` has its schema for each unit of INT96."""

    schemas: dict[str, pa.Schema]
    groups: list[GroupSize]
    fits_nanoseconds: bool
    writer_options: dict[str, Any]


def _read_footer(file: InputFile) -> _Footer:
    action = f"read {file.name} as Parquet (is it whole?)"
    with failing_as(action), open_whole(file, "ms") as reader:
        metadata = reader.metadata
        if len(reader.schema_arrow) > MAX_COLUMNS:
            n_columns = len(reader.schema_arrow)
            raise DataError(f"{file.name} has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")
        counts = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
        if sum(counts) != metadata.num_rows or min(counts, default=0) < 0:
            raise DataError(f"Cannot read {file.name}: it is damaged, and its row counts disagree.")
        int96 = [leaf.path for leaf in reader.schema if leaf.physical_type == "INT96"]
        farthest = max(
            map(_farthest_ms, reader.iter_batches(columns=int96) if int96 else []), default=0
        )

        def opener(dictionaries: list[str]) -> Any:
            return open_by_page(file, "ms", metadata=metadata, read_dictionary=dictionaries)

        return _Footer(
            schemas={unit: open_whole(file, unit).schema_arrow for unit in ("ns", "us")},
            groups=measure_groups(metadata, opener),
            fits_nanoseconds=farthest < _NANOSECOND_RANGE_MS,
            writer_options=_writer_options(
                metadata, bool(int96) and farthest < _MICROSECOND_RANGE_MS
            ),
        )


def _writer_options(metadata: Any, fits_int96: bool) -> dict[str, Any]:
    """Return the options with which pyarrow stores values the way this file does."""
    leaves = list(metadata.schema)
    codecs: Counter[str] = Counter()
    if metadata.num_row_groups:
        first_group = metadata.row_group(0)
        codecs.update(first_group.column(at).compression for at in range(len(leaves)))
    codec = max(codecs, key=codecs.__getitem__, default="SNAPPY")
    return {
        "compression": {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}.get(codec, codec).lower(),
        "use_deprecated_int96_timestamps": fits_int96
        and not any(leaf.logical_type.type == "TIMESTAMP" for leaf in leaves),
        "store_decimal_as_integer": any(
            leaf.logical_type.type == "DECIMAL" and leaf.physical_type.startswith("INT")
            for leaf in leaves
        ),
    }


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
    pieces = [
        piece
        for file, footer in zip(files, footers, strict=True)
        for piece in _pieces(file, footer.groups, working_schema, unit)
    ]
    return ParquetTable(
        name=name,
        schema=schema,
        pieces=with_shared_dictionaries(pieces, mapper),
        given_names=given_names,
        index_columns=frozenset(at for at, name in enumerate(given_names) if name in index_names),
        partition_columns=frozenset(range(len(stored), len(fields))),
        description={"format": "Parquet", "codec": options["compression"]},
        largest_piece=max((piece.n_bytes for piece in pieces), default=0),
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


def _pieces(
    file: InputFile, groups: list[GroupSize], schema: pa.Schema, int96_unit: str
) -> Iterator[ParquetPiece]:
    for run in _runs(groups, piece_bytes(len(schema))):
        whole = ParquetPiece(
            file,
            row_groups=run,
            n_rows=sum(groups[at].n_rows for at in run),
            n_bytes=sum(groups[at].n_bytes for at in run),
            schema=schema,
            int96_unit=int96_unit,
        )
        size = groups[run[0]].batch_rows
        if size is None:
            yield whole
            continue
        group_key = secrets.token_hex()
        for position, start in enumerate(range(0, whole.n_rows, size)):
            n_rows = min(size, whole.n_rows - start)
            batch = Batch(group_key, position, size, is_last=start + n_rows == whole.n_rows)
            n_bytes = whole.n_bytes * n_rows // whole.n_rows
            yield replace(whole, n_rows=n_rows, n_bytes=n_bytes, batch=batch)


def _runs(groups: list[GroupSize], enough_bytes: int) -> list[list[int]]:
    """Join consecutive small row groups. One that is read in batches stays alone."""
    runs: list[list[int]] = []
    filled = enough_bytes
    for index, group in enumerate(groups):
        if filled >= enough_bytes or group.batch_rows:
            runs.append([])
            filled = 0
        runs[-1].append(index)
        filled += enough_bytes if group.batch_rows else group.n_bytes
    return runs
