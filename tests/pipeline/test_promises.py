"""Seeded property tests of what every run promises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.pipeline.sample import SampleSize
from tests.samples import floats, load, mixed, read, save

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture
def sampled(monkeypatch):
    monkeypatch.setattr(SampleSize, "for_width", lambda _: SampleSize(60, 20))


@settings(max_examples=12)
@given(
    sizes=st.lists(st.integers(2, 150), min_size=2, max_size=5),
    n_features=st.integers(1, 5),
    ratio=st.sampled_from([0.3, 0.77, 1, 1.5]),
    seed=SEEDS,
)
def test_counts_are_exact_and_originals_come_first(cksmote, method, sizes, n_features, ratio, seed):
    table = floats(sizes, n_features, seed)
    cksmote.ok(method, save(table), "-l", "label", "--ratio", ratio, "-o", "out.csv")
    wanted = int(ratio * max(sizes) + 0.5)
    assert load("out.csv").label.value_counts().to_dict() == {
        f"c{c}": max(n, wanted) for c, n in enumerate(sizes)
    }
    assert read("out.csv").startswith(read("in.csv"))


@settings(max_examples=5)
@given(seed=SEEDS)
def test_every_new_row_lies_on_its_segment(cksmote, method, seed):
    table = floats((400, 50, 30), 4, seed)
    cksmote.ok(method, save(table), "--seed", seed, "-o", "out.csv", "--provenance", "p.csv")
    out, trace = load("out.csv"), load("p.csv")
    values = out.iloc[:, :-1].to_numpy()
    start = values[trace.seed_row - 1]
    if method == "kmeans-smote":
        end = values[trace.partner_row - 1]
        assert (trace.partner_row != trace.seed_row).all()
    else:  # the farthest-moved row of each cluster gives its centre, which all others must share
        implied = pd.DataFrame(start + (values[trace.row - 1] - start) / trace[["gap"]].to_numpy())
        farthest = trace.groupby(["class", "cluster"]).gap.transform("idxmax")
        end = implied.loc[farthest].to_numpy()
        for name, rows in trace.groupby("class"):
            own = table[table.label == name].iloc[:, :-1]
            assert ((own.min().to_numpy() <= end) & (end <= own.max().to_numpy()))[rows.index].all()
    np.testing.assert_allclose(
        values[trace.row - 1], start + trace.gap.to_numpy()[:, None] * (end - start), atol=1e-12
    )
    assert trace.row.tolist() == list(range(481, 1201))
    assert (
        out.label[trace.row - 1].tolist()
        == out.label[trace.seed_row - 1].tolist()
        == trace["class"].tolist()
    )


@settings(max_examples=4)
@given(seed=SEEDS)
def test_a_columns_unit_changes_no_choice(cksmote, method, seed):
    table = mixed(seed=seed)
    cksmote.ok(method, save(table), "-l", "churn", "--provenance", "before.csv")
    rescaled = table.assign(age=table.age * 365.25 + 7, income=table.income * 1e-9)
    cksmote.ok(method, save(rescaled), "-l", "churn", "--provenance", "after.csv")
    assert read("before.csv") == read("after.csv")


@pytest.mark.parametrize(
    "flags", [[], ["--test-size", 0.3, "--test-output", "t.csv", "--synthetic-column", "s"]]
)
@settings(max_examples=3)
@given(seed=SEEDS)
def test_chunk_size_and_jobs_change_no_byte(cksmote, method, tiny_chunks, sampled, seed, flags):
    command = [method, save(mixed(500, seed)), "-l", "churn", *flags]
    tiny_chunks(piece_bytes=10**6)  # one chunk, whatever the last example has left
    expected = cksmote.ok(*command, "-j", 1)
    assert "from a sample" in expected.err
    for jobs, piece_bytes in [(1, 300), (4, 1500)]:
        tiny_chunks(piece_bytes)
        assert cksmote.ok(*command, "-j", jobs) == expected


def test_the_cache_and_the_size_of_a_block_change_no_byte(cksmote, method, tiny_chunks):
    command = [method, save(mixed(500)), "-l", "churn"]
    expected = cksmote.ok(*command)
    tiny_chunks(piece_bytes=5000)
    assert cksmote.ok(*command) == expected


def test_the_seed_decides_the_rows(cksmote, method):
    outputs = [cksmote.ok(method, save(floats()), "--seed", seed).out for seed in (0, 0, 1)]
    assert outputs[0] == outputs[1] != outputs[2]


def test_all_four_format_pairs_give_the_same_rows(cksmote, method):
    table = mixed().drop(columns="joined")
    results = []
    for source in ("in.csv", "in.parquet"):
        for target in ("out.csv", "out.parquet"):
            cksmote.ok(method, save(table, source), "-l", "churn", "-o", target)
            results.append(load(target))
    for result in results:
        pd.testing.assert_frame_equal(result, results[0], check_exact=True)
    pd.testing.assert_frame_equal(results[0][:300], table)


def test_a_sample_still_finds_a_very_rare_class(cksmote, method):
    table = floats((60_000, 6), 2)
    table.loc[table.label == "c1", "f0"] += 30
    report = cksmote.report(method, save(table, "in.parquet"), "--ratio", 0.01, "-o", "out.parquet")
    kept = [c for c in report["classes"][1]["clusters"] if c["kept"]]
    assert sum(c["other_rows"] for c in kept) == 0
    assert load("out.parquet").f0[60_006:].min() > 20


def test_kmeans_smote_counts_every_row_although_it_fits_a_sample(cksmote, sampled):
    clusters = pd.DataFrame(
        cksmote.report("kmeans-smote", save(floats((900, 100))))["classes"][1]["clusters"]
    )
    assert clusters[["class_rows", "other_rows", "new_rows"]].sum().tolist() == [100, 900, 800]


def test_a_synthetic_column_marks_the_new_rows(cksmote, method):
    for target in ("out.csv", "out.parquet"):
        cksmote.ok(method, save(floats()), "--synthetic-column", "is, new", "-o", target)
        assert load(target)["is, new"].tolist() == [0] * 240 + [1] * 160
    for before, after in zip(
        read("in.csv").splitlines()[1:], read("out.csv").splitlines()[1:], strict=False
    ):
        assert after == before + b",0"


def test_repeats_are_counted_exactly(cksmote, method):
    table = mixed(200).assign(age=lambda t: t.age // 10).drop(columns=["income", "joined"])
    report = cksmote.report(method, save(table), "-l", "churn", "-o", "out.csv")
    rows = [tuple(row) for row in load("out.csv").drop(columns="customer_id").to_numpy()]
    assert 0 < report["classes"][1]["repeats"] == sum(row in rows[:200] for row in rows[200:])


def test_short_steps_among_small_whole_numbers_do_not_round_back_to_copies(cksmote, method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 12, (1500, 8))).add_prefix("n")
    table["label"] = ["rare"] * 300 + ["common"] * 1200
    rare = cksmote.report(method, save(table), "-o", "out.csv")["classes"][1]
    # Rounding to nearest would repeat over 60% of the rows.
    assert rare["repeats"] < 0.35 * 900
