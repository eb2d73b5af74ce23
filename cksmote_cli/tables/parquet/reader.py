"""Open Parquet files as one table, and cut it into pieces that fit in memory."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from cksmote_cli.arrays import workable
from cksmote_cli.arrow_types import Field
from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.parquet.footer import read_footer
from cksmote_cli.tables.parquet.piece import Batch, ParquetPiece
from cksmote_cli.tables.parquet.repeated_text import with_shared_dictionaries
from cksmote_cli.tables.parquet.row_groups import GroupSize
from cksmote_cli.tables.parquet.schemas import column_order, common_fields, with_room_for_categories
from cksmote_cli.tables.table import Table, piece_bytes, unique_names

# A `key=value` folder's value that int64 holds, and that is spelled as an integer would be.
_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")


@dataclass(frozen=True, kw_only=True)
class ParquetTable(Table):
    """A table, and what a Parquet output takes over from it.

    Attributes:
        described: The first file's own schema, which the metadata of other writers describes.
        writer_options: With these, a new file stores its values the way the input does.
    """

    described: pa.Schema
    writer_options: dict[str, Any]


def open_parquet(name: str, files: list[InputFile], mapper: Mapper) -> ParquetTable:
    """Return the table that the files hold together."""
    footers = list(mapper(read_footer, files))
    int96_unit = "ns" if all(footer.fits_nanoseconds for footer in footers) else "us"
    schemas = [footer.schemas[int96_unit] for footer in footers]
    stored = schemas[0]
    index_names = _pandas_index_names(stored, files[0])
    orders = list(map(partial(column_order, stored), schemas, files))
    parts = [list(map(own.field, order)) for own, order in zip(schemas, orders, strict=True)]
    fields = common_fields(files, parts, mapper)
    if sum(len(footer.groups) for footer in footers) > 1:
        fields = with_room_for_categories(fields, files, mapper)
    fields += _partition_fields(files, stored)
    given_names = [field.name for field in fields]
    renamed = [
        field.with_name(unique)
        for field, unique in zip(fields, unique_names(given_names), strict=True)
    ]
    schema = pa.schema(renamed, stored.metadata)
    working_schema = workable(schema)
    pieces = [
        piece
        for file, footer, order in zip(files, footers, orders, strict=True)
        for piece in _pieces(file, footer.groups, order, working_schema, int96_unit)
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
        described=stored,
        writer_options=writer_options,
    )


def _pandas_index_names(schema: pa.Schema, file: InputFile) -> list[object]:
    """Return the entries of a pandas index: a column's name, or the description of a range."""
    try:
        pandas = schema.pandas_metadata or {}
        if all({"name", "pandas_type"} <= entry.keys() for entry in pandas.get("columns", [])):
            return list(pandas.get("index_columns", []))
    except (ValueError, TypeError, AttributeError):
        pass
    raise DataError(f"Cannot read {file.name}: its pandas metadata is damaged.")


def _partition_fields(files: list[InputFile], stored: pa.Schema) -> list[Field]:
    """Return a field for each folder key that the files lack.

    It is an integer if all its values are, and a boolean if pandas wrote it from one.
    """
    pandas_columns = (stored.pandas_metadata or {}).get("columns", [])
    booleans = [entry["name"] for entry in pandas_columns if entry["pandas_type"] == "bool"]
    fields = []
    for depth, key in enumerate(files[0].partition_keys):
        if key in stored.names:
            continue
        values = {file.partition_values[depth] for file in files}
        filled = [value for value in values if value is not None]
        data_type: pa.DataType = pa.string()
        if key in booleans and all(value.lower() in ("true", "false") for value in filled):
            data_type = pa.bool_()
        elif all(map(_PLAIN_INTEGER.fullmatch, filled)):
            data_type = pa.int64()
        fields.append(pa.field(key, data_type))
    return fields


def _pieces(
    file: InputFile, groups: list[GroupSize], order: list[int], schema: pa.Schema, int96_unit: str
) -> Iterator[ParquetPiece]:
    """Yield a file's pieces: several small row groups in one, and a large one in several."""
    for row_groups in _join_small_groups(groups, piece_bytes(len(schema))):
        whole = ParquetPiece(
            file,
            row_groups=row_groups,
            n_rows=sum(groups[index].n_rows for index in row_groups),
            n_bytes=sum(groups[index].n_bytes for index in row_groups),
            column_order=order,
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
