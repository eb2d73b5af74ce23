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


def rows_and_warnings(cksmote, *inputs):
    inspected = cksmote.inspect(*inputs)
    return inspected["table"]["rows"], " ".join(inspected["warnings"])


@pytest.mark.parametrize(
    ("link", "target", "name"),
    [
        (os.symlink, "part-3.csv", "latest.csv"),
        (os.link, "in/part-3.csv", "zz.csv"),
        (os.symlink, ".", "again"),
        (os.symlink, "..", "up"),
    ],
)
def test_a_link_to_data_already_read_is_skipped_with_a_warning(cksmote, link, target, name):
    parts(floats(), "csv")
    expected = cksmote.ok("ck-smote", "in").out
    save(floats(), "neighbour.csv")
    link(target, f"in/{name}")
    result = cksmote.ok("ck-smote", "in", "-q")
    assert result.out == expected
    assert name in result.err


def test_a_linked_partition_keeps_its_real_value(cksmote):
    os.makedirs("in/day=monday")
    save(floats(), "in/day=monday/0.csv")
    os.symlink("day=monday", "in/day=latest")
    cksmote.ok("ck-smote", "in", "-o", "out.csv")
    assert load("out.csv").day.value_counts().to_dict() == {"monday": 400}


def test_one_file_in_two_partitions_is_refused(cksmote):
    os.makedirs("in/day=1")
    os.makedirs("in/day=2")
    os.link(save(floats(), "in/day=1/0.csv"), "in/day=2/0.csv")
    assert "links to one file" in cksmote.fails("inspect", "in")


def test_links_to_data_elsewhere_are_read_once(cksmote):
    parts(floats(), "csv")
    os.mkdir("links")
    os.symlink("../in", "links/all")
    assert rows_and_warnings(cksmote, "links") == (240, "")
    os.symlink("../in", "links/twice")
    assert rows_and_warnings(cksmote, "links")[0] == 240
    assert "given twice" in cksmote.fails("inspect", "in", "links", code=2)


@pytest.mark.parametrize(
    "name", ["part-12.csv._COPYING_", "_late.csv", ".old/a.csv", ".k=v/a.csv", "_temporary/part-0"]
)
def test_a_skipped_data_file_is_a_warning(cksmote, name):
    parts(floats(), "csv")
    Path("in", name).parent.mkdir(exist_ok=True)
    save(floats(), f"in/{name}")
    n_rows, warned = rows_and_warnings(cksmote, "in")
    assert (n_rows, name in warned) == (240, True)
    assert name in cksmote.fails("ck-smote", "in", "--strict", "-o", "out.csv")


def test_markers_and_checksums_are_skipped_in_silence(cksmote):
    parts(floats(), "csv")
    for name in ("_SUCCESS", "._SUCCESS.crc", ".part-0.csv.crc", "_metadata", "._part-0.csv"):
        write("x", f"in/{name}")
    assert rows_and_warnings(cksmote, "in") == (240, "")


def test_a_named_file_that_is_being_copied_is_refused(cksmote):
    assert "still being copied" in cksmote.fails("inspect", save(floats(), "a.csv._COPYING_"))


@pytest.mark.parametrize("given", ["all/run", "all"])
def test_our_folder_is_read_only_with_its_success_file(cksmote, given):
    os.mkdir("all")
    cksmote.ok("ck-smote", save(floats()), "-o", "all/run/")
    assert rows_and_warnings(cksmote, given)[0] == 400
    os.rename("all/run/_SUCCESS", "all/_SUCCESS")
    assert "all/run holds parts that cksmote wrote but no" in cksmote.fails("inspect", given)
    cksmote.ok("ck-smote", "in.csv", "-o", "all/run/")


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("Delta", "_delta_log/00000000000000000000.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
        ("Iceberg", "metadata/00001-5f2a.metadata.json"),
    ],
)
@pytest.mark.parametrize(
    "inputs",
    ["lake/t", "lake", "lake/t/data", "link", "lake/t/data/0.parquet lake/t/data/1.parquet"],
)
def test_a_lake_table_is_refused_by_name(cksmote, name, log, inputs):
    os.makedirs("lake/t/data")
    Path("lake/t", log).parent.mkdir()
    write("{}", f"lake/t/{log}")
    os.symlink("lake/t/data", "link")
    for version in range(2):
        save(floats(), f"lake/t/data/{version}.parquet")
    told = cksmote.fails("ck-smote", *inputs.split(), "-o", "out.parquet")
    assert f"{name} table" in told
    assert "Export" in told


def test_a_folder_named_metadata_is_no_lake(cksmote):
    parts(floats(), "csv")
    os.mkdir("metadata")
    write("{}", "metadata/survey.metadata.json")
    assert rows_and_warnings(cksmote, "in") == (240, "")


@pytest.mark.parametrize(
    "name",
    [
        "part-00000-cksmote.xlsx",
        "part-00000-cksmote.csv.bak",
        "part-00000-cksmote.csv.gz",
        "part-00001-cksmote.parquet",
        "part-00077-cksmote.csv",
        "part-1-cksmote.csv",
        "part-00002-cksmote.csv/mine.txt",
        "_SUCCESS",
    ],
)
def test_a_file_that_only_looks_like_ours_is_never_deleted(cksmote, name):
    cksmote.ok("ck-smote", save(floats()), "-o", "out/")
    Path("out", name).parent.mkdir(exist_ok=True)
    write("mine", f"out/{name}")
    assert "did not write" in cksmote.fails("ck-smote", "in.csv", "-o", "out/")


def test_a_link_named_like_a_part_is_never_deleted(cksmote):
    cksmote.ok("ck-smote", save(floats()), "-o", "out/")
    os.symlink("part-00000-cksmote.csv", "out/part-00002-cksmote.csv")
    assert "did not write" in cksmote.fails("ck-smote", "in.csv", "-o", "out/")


def test_a_folder_is_replaced_by_one_in_another_format(cksmote):
    cksmote.ok("ck-smote", save(floats()), "-o", "out/")
    cksmote.ok("ck-smote", "in.csv", "-o", "out/", "--output-format", "parquet")
    names = ["_SUCCESS", "part-00000-cksmote.parquet", "part-00001-cksmote.parquet"]
    assert (sorted(os.listdir()), sorted(os.listdir("out"))) == (["in.csv", "out"], names)


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_key_that_is_also_a_stored_column_is_one_column(cksmote, extension):
    table = floats().sort_values("label", kind="stable")
    for label, rows in table.groupby("label"):
        os.makedirs(f"in/label={label}")
        save(rows, f"in/label={label}/0.{extension}")
    expected = cksmote.ok("ck-smote", save(table)).out
    assert cksmote.ok("ck-smote", "in", "--output-format", "csv").out == expected
