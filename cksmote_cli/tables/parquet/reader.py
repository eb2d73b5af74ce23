"""Open Parquet files as one table, and cut it into pieces that fit in memory."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from cksmote_cli.arrays import workable
from cksmote_cli.arrow_types import Field
from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.messages import quoted
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.parquet.footer import read_footer
from cksmote_cli.tables.parquet.piece import Batch, ParquetPiece
from cksmote_cli.tables.parquet.repeated_text import with_shared_dictionaries
from cksmote_cli.tables.parquet.row_groups import GroupSize
from cksmote_cli.tables.table import Table, piece_bytes, unique_names

# A `key=value` folder's value that int64 holds, and that is spelled as an integer would be.
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")


@dataclass(frozen=True, kw_only=True)
class ParquetTable(Table):
    """`writer_options` make a new file store its values the way the input does."""

    writer_options: dict[str, Any]


def open_parquet(name: str, files: list[InputFile], mapper: Mapper) -> ParquetTable:
    """Return the table that the files hold together."""
    footers = list(mapper(read_footer, files))
    int96_unit = "ns" if all(footer.fits_nanoseconds for footer in footers) else "us"
    stored = footers[0].schemas[int96_unit]
    for file, footer in zip(files, footers, strict=True):
        _check_alike(stored, footer.schemas[int96_unit], file)
    fields = [*stored, *_partition_fields(files, stored)]
    given_names = [field.name for field in fields]
    renamed = [
        field.with_name(unique)
        for field, unique in zip(fields, unique_names(given_names), strict=True)
    ]
    schema = pa.schema(renamed, stored.metadata)
    index_names = _pandas_index_names(stored, files[0])
    working_schema = workable(schema)
    pieces = [
        piece
        for file, footer in zip(files, footers, strict=True)
        for piece in _pieces(file, footer.groups, working_schema, int96_unit)
    ]
    writer_options = footers[0].writer_options
    return ParquetTable(
        name=name,
        schema=schema,
        pieces=with_shared_dictionaries(pieces, mapper),
        given_names=given_names,
        index_columns=frozenset(
            index for index, given in enumerate(given_names) if given in index_names
        ),
        partition_columns=frozenset(range(len(stored), len(fields))),
        description={"format": "Parquet", "codec": writer_options["compression"]},
        largest_piece=max((piece.n_bytes for piece in pieces), default=0),
        writer_options=writer_options,
    )


def _pandas_index_names(schema: pa.Schema, file: InputFile) -> list[object]:
    """Return the entries of a pandas index: a column's name, or the description of a range."""
    try:
        return list((schema.pandas_metadata or {}).get("index_columns", []))
    except ValueError:
        raise DataError(f"Cannot read {file.name}: its pandas metadata is damaged.") from None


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


def _partition_fields(files: list[InputFile], stored: pa.Schema) -> list[Field]:
    """Return a field for each folder key that the files lack: an integer if all its values are."""
    fields = []
    for depth, key in enumerate(files[0].partition_keys):
        if key in stored.names:
            continue
        values = {file.partition_values[depth] for file in files}
        is_integer = all(value is None or _PLAIN_INTEGER.fullmatch(value) for value in values)
        fields.append(pa.field(key, pa.int64() if is_integer else pa.string()))
    return fields


def _pieces(
    file: InputFile, groups: list[GroupSize], schema: pa.Schema, int96_unit: str
) -> Iterator[ParquetPiece]:
    """Yield a file's pieces: several small row groups in one, and a large one in several."""
    for row_groups in _join_small_groups(groups, piece_bytes(len(schema))):
        whole = ParquetPiece(
            file,
            row_groups=row_groups,
            n_rows=sum(groups[index].n_rows for index in row_groups),
            n_bytes=sum(groups[index].n_bytes for index in row_groups),
            schema=schema,
            int96_unit=int96_unit,
        )
        size = groups[row_groups[0]].batch_rows
        if size is None:
            yield whole
            continue
        group_key = secrets.token_hex()
        for position, start in enumerate(range(0, whole.n_rows, size)):
            n_rows = min(size, whole.n_rows - start)
            batch = Batch(group_key, position, size, is_last=start + n_rows == whole.n_rows)
            n_bytes = whole.n_bytes * n_rows // whole.n_rows
            yield replace(whole, n_rows=n_rows, n_bytes=n_bytes, batch=batch)


def _join_small_groups(groups: list[GroupSize], enough_bytes: int) -> list[list[int]]:
    """Return the row groups of each piece. One that is read in batches stays alone."""
    joined: list[list[int]] = []
    n_bytes_so_far = enough_bytes
    for index, group in enumerate(groups):
        if n_bytes_so_far >= enough_bytes or group.batch_rows:
            joined.append([])
            n_bytes_so_far = 0
        joined[-1].append(index)
        n_bytes_so_far += enough_bytes if group.batch_rows else group.n_bytes
    return joined
