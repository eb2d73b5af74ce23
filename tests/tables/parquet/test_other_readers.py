"""Other programs see every column of an output, with its values."""

import json
import os

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cksmote_cli.tables.parquet.metadata import output_metadata
from tests.samples import floats, load, mixed, save

SPARK = b"org.apache.spark.sql.parquet.row.metadata"
SPARK_FIELDS = [
    {"name": f"f{n}", "type": "double", "nullable": True, "metadata": {"comment": "kept"}}
    for n in range(3)
]
KEPT = {b"owner": b"team", b"org.apache.spark.version": b"4.0.0"}
STALE = {b"parquet.avro.schema": b"{}", b"iceberg.schema": b"{}", b"r": b"A", b"huggingface": b"{}"}


def save_like_spark(table, path, fields):
    metadata = KEPT | STALE | {SPARK: json.dumps({"type": "struct", "fields": fields})}
    pq.write_table(pa.Table.from_pandas(table).replace_schema_metadata(metadata), path)


def test_sparks_schema_gains_the_label_and_the_added_column_and_other_schemas_go(cksmote):
    for label, rows in floats().groupby("label"):
        os.makedirs(f"in/label={label}")
        features = rows.drop(columns="label").reset_index(drop=True)
        save_like_spark(features, f"in/label={label}/0.parquet", SPARK_FIELDS)
    cksmote.ok("ck-smote", "in", "--synthetic-column", "new", "-o", "out.parquet")
    metadata = pq.read_schema("out.parquet").metadata
    fields = json.loads(metadata.pop(SPARK))["fields"]
    assert fields[:3] == SPARK_FIELDS
    added = [(field["name"], field["type"]) for field in fields[3:]]
    assert (added, metadata) == ([("label", "string"), ("new", "byte")], KEPT)


def test_schemas_are_kept_while_the_columns_are(cksmote):
    save_like_spark(floats(), "in.parquet", [*SPARK_FIELDS, {"name": "label", "type": "string"}])
    cksmote.ok("ck-smote", "in.parquet", "-o", "out.parquet")
    assert pq.read_schema("out.parquet").metadata == pq.read_schema("in.parquet").metadata


def test_a_spark_schema_that_was_already_stale_goes(cksmote):
    save_like_spark(floats(), "in.parquet", SPARK_FIELDS)
    cksmote.ok("ck-smote", "in.parquet", "--synthetic-column", "new", "-o", "out.parquet")
    assert pq.read_schema("out.parquet").metadata == KEPT


def test_a_column_that_is_left_out_leaves_every_description():
    table = pa.Table.from_pandas(floats().set_index("f0"))
    geo = {"primary_column": "f0", "columns": {"f0": {}, "f1": {}}}
    described = table.schema.with_metadata(table.schema.metadata | {b"geo": json.dumps(geo)})
    table = table.drop_columns("f0")
    metadata = output_metadata(table.schema, described, len(table))
    assert json.loads(metadata[b"geo"]) == {"primary_column": "f1", "columns": {"f1": {}}}
    frame = table.replace_schema_metadata(metadata).to_pandas()
    pd.testing.assert_frame_equal(frame, floats().drop(columns="f0"))


@pytest.mark.parametrize("dtype", ["bool", "boolean", "Int8", "float64", "category", "string"])
def test_pandas_reads_a_column_that_it_partitioned_by(cksmote, dtype):
    is_rare = floats().label == "c1"
    labels = is_rare if dtype.startswith("bool") else is_rare.astype(int)
    floats().assign(label=labels.astype(dtype)).to_parquet("in", partition_cols=["label"])
    cksmote.ok("ck-smote", "in", "-o", "out.parquet")
    out = load("out.parquet").label
    assert out.value_counts().to_dict() == {0: 200, 1: 200}
    assert out.dtype == (dtype if dtype.startswith("bool") else "int64")


READERS = {
    "pandas": (pd.read_csv, pd.read_parquet),
    "polars": (pl.read_csv, pl.read_parquet),
    "DuckDB": (duckdb.read_csv, duckdb.read_parquet),
}


@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
@pytest.mark.parametrize("output", ["out.csv", "out.csv.gz", "out.parquet", "out.parquet/"])
def test_duckdb_polars_and_pandas_read_the_outputs(cksmote, source, output):
    table = mixed().assign(plan=lambda rows: rows.plan.replace("pro", 'pro, "é"\nmax'))
    save(table.astype({"plan": "category"}), source)
    cksmote.ok("kmeans-smote", source, "-l", "churn", "--synthetic-column", "new", "-o", output)
    for name, (read_csv, read_parquet) in READERS.items():
        path = f"{output}*.parquet" if output.endswith("/") and name != "pandas" else output
        out = pa.table((read_parquet if "parquet" in output else read_csv)(path))
        assert out.column_names == [*table.columns, "new"], name
        assert out["new"].to_pylist() == [0] * 300 + [1] * 180, name
        assert out["churn"][300:].to_pylist() in (["yes"] * 180, [True] * 180), name
        for column in ("customer_id", "income", "plan"):
            assert out[column][:300].to_pylist() == table[column].tolist(), name
