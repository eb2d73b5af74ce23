import os
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.samples import floats, load, mixed, read, save, write


def parts(table, extension, n_parts=12):
    os.mkdir("in")
    size = len(table) // n_parts
    return [
        save(table[n * size : (n + 1) * size], f"in/part-{n}.{extension}") for n in range(n_parts)
    ]


@pytest.mark.parametrize("extension", ["csv", "csv.gz", "parquet"])
def test_parts_give_what_the_whole_file_gives(cksmote, method, extension):
    names = parts(mixed(), extension)
    for ignored in ("_SUCCESS", ".part-0.crc"):
        write("not data", f"in/{ignored}")
    expected = cksmote.ok(method, save(mixed()), "-l", "churn").out
    flags = ["-l", "churn", "--output-format", "csv"]
    assert (
        cksmote.ok(method, "in", *flags).out == cksmote.ok(method, *names, *flags).out == expected
    )


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_hive_folders_are_carried_and_may_be_the_label(cksmote, extension):
    table = mixed().assign(plan=lambda t: t.plan.replace("plus", "a/b, c"))
    for (plan, churn), rows in table.groupby(["plan", "churn"]):
        os.makedirs(folder := f"in/plan={plan.replace('/', '%2F')}/churn={churn}")
        save(rows.drop(columns=["plan", "churn"]), f"{folder}/0.{extension}")
    assert cksmote.roles("in", "-l", "churn")["plan"] == "carry"
    cksmote.ok("kmeans-smote", "in", "-l", "churn", "-o", f"out.{extension}")
    out = load(f"out.{extension}")
    assert set(out.churn.value_counts()) == {240}
    pd.testing.assert_frame_equal(
        out[:300].sort_values("customer_id", ignore_index=True)[table.columns], table
    )


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_part_with_another_schema_is_named(cksmote, extension):
    parts(floats(), extension)
    save(floats().rename(columns={"f1": "other"}), f"in/part-7.{extension}")
    assert f"in/part-7.{extension} has" in cksmote.fails("ck-smote", "in", "-o", "out/")


def test_a_folder_output_is_a_data_set_and_a_rerun_leaves_no_stale_part(cksmote, tiny_chunks):
    tiny_chunks()
    save(floats(), "in.parquet")
    cksmote.ok("ck-smote", "in.parquet", "--ratio", 20, "-o", "out/")
    n_parts = len(os.listdir("out"))
    cksmote.ok("ck-smote", "in.parquet", "-o", "out")
    cksmote.ok("ck-smote", "in.parquet", "-o", "one.parquet")
    assert len(os.listdir("out")) < n_parts
    assert sorted(os.listdir()) == ["in.parquet", "one.parquet", "out"]
    pd.testing.assert_frame_equal(pd.read_parquet("out"), load("one.parquet"))
    assert pq.read_table("out").num_rows == 400
    assert duckdb.sql("select count(*) from 'out/*.parquet' group by label").fetchall() == [
        (200,),
        (200,),
    ]


def test_each_csv_part_has_the_header(cksmote):
    cksmote.ok("ck-smote", save(floats()), "-o", "out/")
    first, second = sorted(Path("out").glob("*.csv"))
    assert (read(first), len(load(str(second)))) == (read("in.csv"), 160)


def test_a_folder_with_anything_else_is_never_replaced(cksmote):
    cksmote.ok("ck-smote", save(floats()), "-o", "out/")
    write("mine", "out/notes.txt")
    assert "'notes.txt'" in cksmote.fails("ck-smote", "in.csv", "-o", "out/")
    assert "holds the input" in cksmote.fails(
        "ck-smote", "out/part-00000-cksmote.csv", "-o", "out/", code=2
    )


def test_an_output_inside_the_input_folder_is_refused(cksmote):
    parts(floats(), "csv")
    assert "inside the input" in cksmote.fails("ck-smote", "in", "-o", "in/balanced.csv", code=2)
