"""Keep the schemas that other writers leave in a file's metadata true of the output.

Spark and pandas trust their own copy over the file's, and would hide or misread a changed column.
"""

import json
import re
from typing import Any

import pyarrow as pa

from cksmote_cli.arrow_types import Field

_PANDAS = b"pandas"
_SPARK = b"org.apache.spark.sql.parquet.row.metadata"
_GEO = b"geo"
# The keys of Avro, Iceberg, Pig, Protocol Buffers, Thrift, R and Hugging Face, among others.
_OTHER_SCHEMA = re.compile(
    rb".*[.:]schema|(parquet\.proto|thrift)\..*|writer\.model\.name|r|huggingface"
)
# Spark's names for the types that an added column can have.
_SPARK_TYPES: dict[pa.DataType, str] = {
    pa.bool_(): "boolean",
    pa.int8(): "byte",
    pa.int64(): "long",
    pa.float64(): "double",
    pa.string(): "string",
}


def output_metadata(schema: pa.Schema, described: pa.Schema, n_rows: int) -> dict[bytes, bytes]:
    """Return the metadata of `described`, an input file's schema, for an output with `schema`."""
    metadata = dict(described.metadata or {})
    described_types = dict(zip(described.names, described.types, strict=True))
    unchanged = {field.name for field in schema if described_types.get(field.name) == field.type}
    if pandas := described.pandas_metadata:  # a fresh copy
        _update_pandas(pandas, schema, unchanged, n_rows)
        if pandas != described.pandas_metadata:
            metadata[_PANDAS] = json.dumps(pandas).encode()
    if (schema.names, schema.types) == (described.names, described.types):
        return metadata
    for key, update in ((_SPARK, _update_spark), (_GEO, _update_geo)):
        if key in metadata:
            try:
                metadata[key] = json.dumps(update(metadata[key], schema, unchanged)).encode()
            except (ValueError, LookupError, TypeError, AttributeError):
                del metadata[key]  # readers then go by the file's own schema
    return {key: value for key, value in metadata.items() if not _OTHER_SCHEMA.fullmatch(key)}


def _update_pandas(
    pandas: dict[str, Any], schema: pa.Schema, unchanged: set[str], n_rows: int
) -> None:
    fields = {field.name: field for field in schema}
    if "index_columns" in pandas:
        pandas["index_columns"] = [
            # A RangeIndex lives only in the metadata, where its end must follow the row count.
            index | {"stop": index["start"] + index["step"] * n_rows}
            if isinstance(index, dict)
            else index
            for index in pandas["index_columns"]
            if isinstance(index, dict) or index in fields
        ]
    entries = {entry.get("field_name", entry["name"]): entry for entry in pandas.get("columns", [])}
    # An added name would not parse as the numbers or tuples that the others stand for.
    name_types = [level["pandas_type"] for level in pandas.get("column_indexes", [])]
    if fields.keys() - entries.keys() and name_types != ["unicode"]:
        pandas.pop("column_indexes", None)
    pandas["columns"] = [
        entry if name in unchanged or _fits(entry, fields[name]) else _untyped(entry)
        for name, entry in entries.items()
        if name in fields
    ]


def _fits(entry: dict[str, Any], field: Field) -> bool:
    """Return whether pandas' type, which may allow missing values, suits a changed column."""
    return (entry["pandas_type"], field.type) in (("bool", pa.bool_()), ("int64", pa.int64()))


def _untyped(entry: dict[str, Any]) -> dict[str, Any]:
    """Return an entry that names its column, and leaves the type to Arrow."""
    return entry | {"pandas_type": "object", "numpy_type": "object", "metadata": None}


def _update_spark(text: bytes, schema: pa.Schema, unchanged: set[str]) -> object:
    """Return Spark's schema for the new columns. It is all that marks a vector column as one."""
    spark = json.loads(text)
    known = {entry["name"]: entry for entry in spark["fields"]}
    spark["fields"] = [
        known[field.name]
        if field.name in unchanged
        else {
            "name": field.name,
            "type": _SPARK_TYPES[field.type],
            "nullable": True,
            "metadata": {},
        }
        for field in schema
    ]
    return spark


def _update_geo(text: bytes, schema: pa.Schema, unchanged: set[str]) -> object:
    """Return GeoParquet's description of the geometry columns that are left."""
    geo = json.loads(text)
    geo["columns"] = {name: entry for name, entry in geo["columns"].items() if name in unchanged}
    if geo["primary_column"] not in unchanged:
        geo["primary_column"] = min(geo["columns"])  # a ValueError if none is left
    return geo
