import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.samples import bookings, floats, load, mixed, read, save, write

SPLIT = ["--test-size", 0.25, "--test-output", "test.csv"]


@pytest.mark.parametrize(
    "style",
    [{}, {"quoting": csv.QUOTE_NONNUMERIC, "encoding": "utf-8-sig", "lineterminator": "\r\n"}],
)
def test_the_result_is_that_of_a_table_without_the_columns(cksmote, method, style):
    table, dropped = bookings(300), ["arrive", "extras", "band"]
    flags = ["-l", "cancelled", "--synthetic-column", "new", *SPLIT]
    save(table.drop(columns=dropped), "narrow.csv", **style)
    expected = cksmote.ok(method, "narrow.csv", *flags).out, read("test.csv")
    flags += [f"--drop={name}" for name in dropped]
    assert (cksmote.ok(method, save(table, **style), *flags).out, read("test.csv")) == expected


@pytest.mark.parametrize(
    ("source", "output"),
    [("in.csv", "out.parquet"), ("in.parquet", "out.parquet"), ("in.parquet", "out.csv")],
)
def test_a_column_of_any_type_is_dropped_between_formats(cksmote, source, output):
    table = mixed().assign(tags=[[1, 2]] * 300, plan=lambda t: t.plan.astype("category"))
    flags = ["--drop", "tags", "--drop", "plan", "--drop", "customer_id"]
    cksmote.ok("kmeans-smote", save(table, source), "-l", "churn", *flags, "-o", output)
    out = load(output)
    assert (list(out), len(out)) == (["age", "income", "joined", "churn"], 480)
    assert out.income[:300].tolist() == table.income.tolist()


def test_a_dropped_pandas_index_leaves_a_readable_file(cksmote):
    save(mixed().set_index("customer_id"), "in.parquet", index=True)
    cksmote.ok("ck-smote", "in.parquet", "-l", "churn", "--drop", "customer_id", "-o", "o.parquet")
    assert load("o.parquet").index.tolist() == list(range(480))


def test_columns_without_a_header_keep_their_numbers(cksmote):
    save(floats(), header=False)
    out = cksmote.ok("ck-smote", "in.csv", "-l", "column4", "--drop", "column1", "--ratio", 0).out
    lines = read("in.csv").splitlines(True)
    assert out == b"".join(line.partition(b",")[2] for line in lines)


def test_a_title_stays_and_a_folder_key_can_be_dropped(cksmote):
    Path("in/year=2024").mkdir(parents=True)
    write("Sales, all shops\nx,y,z,label\n1,2,3,a\n4,5,6,b\n7,8,9,a\n", "in/year=2024/0.csv")
    flags = ["--skip-lines", 1, "--drop", "x", "--drop", "year", "--ratio", 0]
    out = cksmote.ok("ck-smote", "in", *flags, "--weight-column", "x").out
    assert out == b"Sales, all shops\ny,z,label,x\n2,3,a,1.0\n5,6,b,1.0\n8,9,a,1.0\n"


def test_a_dropped_id_still_keeps_its_rows_on_one_side(cksmote):
    table = floats().assign(patient_id=np.arange(240) // 4, ward=np.arange(240) // 4 + 0.5)
    cksmote.ok("ck-smote", save(table), "--drop", "patient_id", "--ratio", 0, "-o", "o.csv", *SPLIT)
    assert "patient_id" not in load("test.csv")
    assert set(load("o.csv").ward).isdisjoint(load("test.csv").ward)


def test_rows_that_differ_only_in_a_dropped_column_are_copies(cksmote):
    table = pd.concat([floats()] * 2).assign(noise=np.random.default_rng(0).random(480))
    cksmote.ok("ck-smote", save(table), "--drop", "noise", "--ratio", 0, "-o", "o.csv", *SPLIT)
    assert set(load("o.csv").f0).isdisjoint(load("test.csv").f0)


def test_a_dropped_column_is_not_taken_for_the_label(cksmote):
    table = floats().rename(columns={"label": "kind"}).assign(label=["x", "y"] * 120)
    cksmote.ok("ck-smote", save(table), "--drop", "label", "-o", "out.csv")
    assert load("out.csv").kind.value_counts().tolist() == [200, 200]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--drop", "f9"], "there is no column 'f9'"),
        (["--drop", "label"], "--drop names the label"),
        (["--drop=f0", "--drop=f1", "--drop=f2"], "at least one column beside the label"),
        (["--drop", "f0", "--rule", "f0 < 99"], "which --drop leaves out"),
    ],
)
def test_a_drop_that_cannot_work_is_refused(cksmote, flags, message):
    assert message in cksmote.fails("ck-smote", save(floats()), "-l", "label", *flags, code=2)
