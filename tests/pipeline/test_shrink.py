from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli import api
from cksmote_cli.execution.executor import Executor
from cksmote_cli.options.methods import KMeansOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.shrink import stratum_quotas
from cksmote_cli.tables.memory import table_in_memory
from tests.samples import floats, load, mixed, read, save, write

SPLIT = ["--test-size", 0.2, "--test-output", "test.csv"]


def class_sizes(name):
    return load(name).label.value_counts().sort_index().tolist()


def is_subsequence(part, whole):
    remaining = iter(whole)
    return all(line in remaining for line in part)


@pytest.mark.parametrize(
    ("flags", "sizes"),
    [
        (["--ratio", 0], [400, 150, 30]),
        (["--shrink", 100, "--ratio", 0], [100, 100, 30]),
        (["--shrink", 0.5, "--ratio", 0], [200, 150, 30]),
        (["--shrink", 20, "--ratio", 0, "--weight-column", "w"], [20, 20, 20]),
        (["--shrink", 1000, "--ratio", 0], [400, 150, 30]),
        (["--shrink", 100], [100, 100, 100]),
        (["--shrink", 200, "--ratio", 0.25], [200, 150, 50]),
        (["--shrink", 100, "--ratio", 2, "--weight-column", "w"], [200, 200, 200]),
        (["--shrink", 100, "--count", "c2=70"], [100, 100, 70]),
    ],
)
def test_classes_shrink_and_then_grow_to_exact_sizes(cksmote, flags, sizes):
    cksmote.ok("kmeans-smote", save(floats((400, 150, 30))), *flags, "-o", "out.csv")
    assert class_sizes("out.csv") == sizes


def test_kept_rows_keep_their_bytes_and_order_and_no_test_row_is_removed(cksmote, method):
    lines = read(save(mixed(), lineterminator="\r\n", float_format="%.4f")).splitlines(True)
    cksmote.ok(method, "in.csv", "-l", "churn", "-o", "all.csv", *SPLIT)
    test_rows = read("test.csv")
    cksmote.ok(method, "in.csv", "-l", "churn", "-o", "out.csv", *SPLIT, "--shrink", 100)
    assert read("test.csv") == test_rows
    kept = read("out.csv").splitlines(True)[: 1 + 100 + 48]
    assert is_subsequence(kept, lines)
    assert set(kept[1:]).isdisjoint(test_rows.splitlines(True))


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("flags", [[], ["--shrink", 0.2], ["--shrink", 50, "--ratio", 1.5]])
def test_each_class_weighs_what_it_did_in_the_input(cksmote, output, flags):
    table = floats((600, 100, 30))
    table.loc[:4, "label"] = None
    cksmote.ok("ck-smote", save(table), *flags, "--weight-column", "w", "-o", output)
    out = load(output)
    expected = table.label.value_counts().to_dict()
    assert out.groupby("label").w.sum().to_dict() == pytest.approx(expected, rel=1e-8)
    assert out.w[out.label.isna()].tolist() == [1] * 5


def test_test_rows_weigh_one_and_training_rows_what_they_did_after_the_split(cksmote):
    flags = ["--shrink", 80, "--weight-column", "w", "--synthetic-column", "new", *SPLIT]
    cksmote.ok("kmeans-smote", save(floats()), "-o", "out.csv", *flags)
    out, test = load("out.csv"), load("test.csv")
    assert list(out) == list(test) == ["f0", "f1", "f2", "label", "w", "new"]
    assert out.groupby("label").w.sum().tolist() == pytest.approx([160, 32])
    assert set(out.w[out.label == "c1"]) == {0.4}
    assert test.w.tolist() == [1] * 48


def test_weights_keep_more_rows_where_the_classes_meet_and_undo_that(cksmote):
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(0, 10, 4000), rng.uniform(9, 10, 200))
    save(pd.DataFrame({"x": x, "label": ["large"] * 4000 + ["small"] * 200}))
    flags = ["kmeans-smote", "in.csv", "--shrink", 0.1, "--ratio", 0, "-o"]
    cksmote.ok(*flags, "even.csv")
    cksmote.ok(*flags, "weighted.csv", "--weight-column", "w")
    even, weighted = (load(name).query("label == 'large'") for name in ("even.csv", "weighted.csv"))
    assert (even.x > 9).mean() == pytest.approx(0.1, abs=0.04)
    assert (weighted.x > 9).mean() > 0.25
    assert np.average(weighted.x > 9, weights=weighted.w) == pytest.approx(0.1, abs=0.015)
    assert np.average(weighted.x, weights=weighted.w) == pytest.approx(x[:4000].mean(), abs=0.05)


@given(st.lists(st.tuples(st.integers(0, 50), st.floats(0.001, 1)), min_size=1), st.data())
def test_quotas_are_exact_and_leave_out_no_stratum(strata, data):
    sizes, preference = map(np.array, zip(*strata, strict=True))
    total = data.draw(st.integers(np.count_nonzero(sizes), sizes.sum()))
    quotas = stratum_quotas(sizes, preference, total)
    assert quotas.sum() == total
    assert ((np.minimum(sizes, 1) <= quotas) & (quotas <= sizes)).all()


def test_weights_are_spelled_with_the_tables_decimal_mark(cksmote):
    save(floats(), sep=";", decimal=",", encoding="utf-16")
    cksmote.ok("ck-smote", "in.csv", "--shrink", 80, "--weight-column", "w", "-o", "out.csv")
    out = load("out.csv", sep=";", decimal=",", encoding="utf-16")
    assert out.groupby("label").w.sum().tolist() == pytest.approx([200, 40])


def test_provenance_counts_rows_of_the_input_and_of_the_output(cksmote):
    table = floats()
    flags = ["--shrink", 30, "--ratio", 2, "--provenance", "from.csv", *SPLIT]
    cksmote.ok("kmeans-smote", save(table), "--no-rules", "-o", "out.csv", *flags)
    out, origins = load("out.csv"), load("from.csv")
    assert origins.row.tolist() == list(range(61, 121))
    seeds, partners = (table.f0[origins[key] - 1].values for key in ("seed_row", "partner_row"))
    assert out.f0[60:].values == pytest.approx(seeds + origins.gap.values * (partners - seeds))
    assert set(seeds.round(9)) <= set(out.f0[:60].round(9))


def test_the_bytes_depend_on_neither_jobs_nor_chunks_nor_parts(cksmote, method, tiny_chunks):
    table = mixed(600)
    flags = ["-l", "churn", "--shrink", 0.4, "--weight-column", "w", "--drop", "plan"]
    flags += ["--time", "joined", *SPLIT]
    expected = cksmote.ok(method, save(table), *flags, "-j", 1).out, read("test.csv")
    tiny_chunks(4000)
    Path("parts").mkdir()
    save(table[:250], "parts/0.csv"), save(table[250:], "parts/1.csv")
    assert (cksmote.ok(method, "parts", *flags, "-j", 3).out, read("test.csv")) == expected
    cksmote.ok(method, "parts", *flags, "-o", "out/")
    parts = [read(part).partition(b"\n")[2] for part in sorted(Path("out").glob("*.csv"))]
    assert b"".join(parts) == expected[0].partition(b"\n")[2]


def test_a_table_in_memory_gives_the_rows_and_weights_of_the_command(cksmote):
    table = floats()
    flags = ["--shrink", 70, "--weight-column", "w"]
    cksmote.ok("kmeans-smote", save(table, "in.parquet"), *flags, "-o", "out.parquet")
    dataset = Dataset.open(table_in_memory(pa.record_batch(table)), Executor(1))
    plan = api.plan_new_rows(
        api.prepare(dataset, Settings(shrink=70, weight_column="w")), KMeansOptions()
    )
    rows = pd.concat([table.iloc[api.kept_rows(plan)], api.make_new_rows(plan)[0].to_pandas()])
    assert (
        rows.assign(w=api.row_weights(plan)).values.tolist() == load("out.parquet").values.tolist()
    )


def test_only_a_shrunk_table_with_new_rows_is_refused_a_split(cksmote):
    flags = ["ck-smote", save(floats()), "--shrink", 90, "--weight-column", "w"]
    cksmote.ok(*flags, "--synthetic-column", "mark", "-o", "grown.csv")
    cksmote.ok(*flags, "--synthetic-column", "mark", "-o", "thinned.csv", "--ratio", 0)
    assert "balanced already" in cksmote.fails("ck-smote", "grown.csv", *SPLIT)
    assert "balanced already" in cksmote.fails("ck-smote", "grown.csv", *SPLIT, "--drop", "mark")
    cksmote.ok("ck-smote", "thinned.csv", *SPLIT)


def test_missing_cells_are_counted_in_removed_rows_too(cksmote):
    table = floats()
    table.loc[table.label == "c0", "f1"] = [np.nan] * 100 + list(range(100))
    report = cksmote.report("ck-smote", save(table), "--shrink", 50)
    assert report["table"]["columns"][1]["missing"] == 100


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--shrink", 0], "above 0"),
        (["--shrink", 2.5], "a whole number of rows, or a share below 1"),
        (["--weight-column", "x"], "--weight-column needs a new name"),
        (["--weight-column", "w", "--synthetic-column", "w"], "needs a new name"),
    ],
)
def test_senseless_options_are_refused(cksmote, flags, message):
    assert message in cksmote.fails("ck-smote", write("x,label\n1,a\n2,b\n"), *flags, code=2)


def test_a_shrink_of_one_is_one_row_and_says_so(cksmote):
    result = cksmote.ok("ck-smote", save(floats()), "--shrink", 1, "-o", "out.csv", "-q")
    assert (class_sizes("out.csv"), "keeps one row" in result.err) == ([1, 1], True)
