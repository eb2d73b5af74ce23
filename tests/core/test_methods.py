"""What the two methods promise, seen through the command line."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

from benchmarks.geometry import LAYOUTS, NoisyLayout, blob_samplers, blobs_f1, share_astray
from cksmote_cli import CKSMOTE, KMeansSMOTE
from tests.samples import floats, load, save


def two_groups():
    """Class rows and others: 4 and 1 at u = 0; 2 and 0 at u = 100; 2 and 37 at u = 200."""
    rows = [(0, y, "a") for y in range(4)] + [(0, 1.5, "b"), (100, 0, "a"), (100, 2, "a")]
    rows += [(200, 0, "a"), (200, 1, "a")] + [(200, y / 40, "b") for y in range(37)]
    return save(pd.DataFrame(rows, columns=["u", "v", "label"]))


def test_the_paper_preset_gives_the_published_quotas(cksmote):
    report = cksmote.report("kmeans-smote", two_groups(), "--preset", "paper", "--clusters", 3)
    grown = report["classes"][1]
    by_size = sorted(grown["clusters"], key=lambda c: c["ratio"])
    assert [(c["class_rows"], c["other_rows"], c["kept"]) for c in by_size] == [
        (2, 37, False),
        (4, 1, True),
        (2, 0, True),
    ]
    assert [c["spread"] for c in by_size] == pytest.approx([1, 10 / 6, 2])
    # Sparsities (10/6)^2 / 4 = 25/36 and 2^2 / 2 = 72/36 share 30 rows as 7.7 and 22.3.
    assert [c["new_rows"] for c in by_size] == [0, 8, 22]
    assert (grown["settings"]["threshold"], grown["settings"]["density_exponent"]) == (1, 2)
    assert not report["scaled"]


def test_a_given_threshold_is_obeyed_and_its_failure_names_the_best_odds(cksmote):
    message = cksmote.fails(
        "kmeans-smote", two_groups(), "--no-scale", "--clusters", 3, "--threshold", 5
    )
    assert "the best odds are 3." in message


def test_the_paper_preset_can_fail_where_auto_does_not(cksmote):
    table = floats((500, 5)).assign(label=["a"] * 500 + ["b"] * 5)
    paper = ["kmeans-smote", save(table), "--preset", "paper", "--clusters", 3]
    assert "threshold 1;" in cksmote.fails(*paper)
    cksmote.ok(*paper, "--threshold", 0)
    cksmote.ok("kmeans-smote", "in.csv")


def test_one_cluster_is_smote(cksmote):
    table = floats((3000, 30))
    cksmote.ok(
        "kmeans-smote",
        save(table),
        "--clusters",
        1,
        "--neighbors",
        5,
        "--no-scale",
        "--provenance",
        "p.csv",
    )
    own = table[table.label == "c1"]
    nearest = NearestNeighbors(n_neighbors=5).fit(own.iloc[:, :-1].to_numpy()).kneighbors()[1]
    rows, trace = own.index.to_numpy() + 1, load("p.csv")
    expected = {(rows[seed], rows[partner]) for seed in range(30) for partner in nearest[seed]}
    assert set(zip(trace.seed_row, trace.partner_row, strict=True)) == expected
    assert set(trace.seed_row.value_counts()) == {99}
    assert np.histogram(trace.gap, 4, (0, 1))[0] == pytest.approx([2970 / 4] * 4, rel=0.12)


def test_partners_come_from_the_seeds_own_cluster(cksmote):
    cksmote.ok(
        "kmeans-smote",
        save(floats((900, 40))),
        "--neighbors",
        30,
        "--clusters",
        40,
        "--provenance",
        "p.csv",
    )
    trace = load("p.csv")
    cluster_of = dict(zip(trace.seed_row, trace.cluster, strict=True))
    assert trace.cluster.nunique() > 1
    assert (trace.partner_row.map(cluster_of) == trace.cluster).all()


@pytest.mark.parametrize("exponent", [0, 0.5, 8])
def test_density_acts_on_every_kept_cluster(cksmote, exponent):
    flags = ["--density-exponent", exponent] if exponent != 0.5 else []
    report = cksmote.report("kmeans-smote", save(floats((900, 90))), *flags)
    kept = pd.DataFrame(report["classes"][1]["clusters"]).query("kept")
    purity = kept.ratio / (1 + kept.ratio)
    by_row = purity.repeat(kept.class_rows)
    purity = purity.clip(upper=by_row.quantile(0.8, interpolation="higher"))
    weights = kept.class_rows * purity**2 * kept.spread**exponent
    assert len(kept) > 3
    assert kept.share.tolist() == pytest.approx((weights / weights.sum()).tolist())


def test_the_paper_preset_merges_no_clusters(cksmote):
    table = floats((940,)).assign(label=["a"] * 900 + ["b"] * 40)
    flags = [save(table), "--clusters", 60, "--threshold", 0]
    paper = cksmote.report("kmeans-smote", *flags, "--preset", "paper")["classes"][1]["clusters"]
    assert len(paper) == 60
    assert any(cluster["verdict"] == "one class row" for cluster in paper)


def test_the_paper_preset_moves_toward_means_by_gaps_up_to_1(cksmote):
    table = floats((2200, 200))
    flags = ["--preset", "paper", "--t2", 100, "--provenance", "p.csv", "-o", "out.csv"]
    cksmote.ok("ck-smote", save(table), *flags)
    trace, values = load("p.csv"), load("out.csv").iloc[:, :3].to_numpy()
    start, mean = values[trace.seed_row - 1], values[:2400][table.label == "c1"].mean(axis=0)
    expected = start + trace.gap.to_numpy()[:, None] * (mean - start)
    np.testing.assert_allclose(values[2400:], expected, atol=1e-12)
    assert np.histogram(trace.gap, 4, (0, 1))[0] == pytest.approx([500] * 4, rel=0.15)


@pytest.mark.parametrize("sampler", [KMeansSMOTE, CKSMOTE])
def test_new_rows_keep_the_spread_of_a_class_with_many_columns(sampler):
    table = floats((1500, 300), 25)
    X, _ = sampler().fit_resample(table.iloc[:, :-1], table.label)
    kept_variance = X[1800:].var() / X[:1800][table.label == "c1"].var()
    assert kept_variance.mean() > 0.78


@pytest.mark.parametrize("sampler", [KMeansSMOTE, CKSMOTE])
def test_a_long_tail_beside_missing_cells_does_not_leak_into_other_rows(sampler):
    rng = np.random.default_rng(0)
    table = floats((1500, 300))
    is_known = rng.random(1800) < 0.8
    table["income"] = np.where(is_known, rng.normal(5000, 900, 1800), np.nan)
    table["debt"] = np.where(is_known, rng.random(1800), rng.lognormal(7, 1.5, 1800))
    new = sampler().fit_resample(table.drop(columns="label"), table.label)[0][1800:]
    assert new.dropna().debt.max() <= 1
    assert new.debt.median() < 0.8


@pytest.mark.parametrize("sampler", [KMeansSMOTE, CKSMOTE])
def test_rows_with_a_missing_cell_are_not_taken_for_average_rows(sampler):
    # Half of the class lies far out in the first column, and the other half lacks that cell.
    X = np.random.default_rng(0).normal(size=(2080, 3))
    X[2000:2040, 0] += 8
    X[2040:, 0] = np.nan
    new = sampler().fit_resample(X, np.arange(2080) >= 2000)[0][2080:]
    assert 0.3 < np.isnan(new[:, 0]).mean() < 0.7


def test_ck_smote_shares_by_size_and_takes_t1_from_t2(cksmote):
    grown = cksmote.report("ck-smote", two_groups(), "--preset", "paper", "--t2", 10)["classes"][1]
    assert sorted((c["class_rows"], c["new_rows"]) for c in grown["clusters"]) == [
        (2, 7),
        (2, 8),
        (4, 15),
    ]
    assert grown["settings"]["t1"] == 15


def test_ck_smote_drops_a_cluster_that_lies_among_the_others(cksmote):
    grown = cksmote.report("ck-smote", two_groups(), "--no-scale", "--t2", 10)["classes"][1]
    # The others weigh 2 * (3/4)^2 and 4 * (5/7)^2, and so share 30 rows as 10.66 and 19.34.
    assert sorted((c["other_rows"], c["new_rows"], c["kept"]) for c in grown["clusters"]) == [
        (0, 11, True),
        (1, 19, True),
        (37, 0, False),
    ]


def test_a_t2_that_parts_every_row_fails_only_as_published(cksmote):
    command = ["ck-smote", save(floats()), "--t2", 1e-6]
    assert "Raise --t2" in cksmote.fails(*command, "--preset", "paper")
    cksmote.ok(*command)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
@pytest.mark.parametrize("seed", range(3))
def test_auto_grows_a_tiny_scattered_class(cksmote, method, size, seed):
    table = floats((200,), 6, seed).assign(label=["a"] * (200 - size) + ["b"] * size)
    cksmote.ok(method, save(table), "-o", "out.csv")
    assert set(load("out.csv").label.value_counts()) == {200 - size}


@pytest.mark.parametrize("sizes", [(2, 2), (3, 2), (3, 3), (30, 2)])
def test_tiny_groups_on_two_sides_of_the_others_are_not_bridged(cksmote, method, sizes):
    rng = np.random.default_rng(0)
    groups = np.repeat([[-6, 0], [6, 0]], sizes, axis=0) + rng.normal(0, 0.1, (sum(sizes), 2))
    table = pd.DataFrame(np.vstack([rng.normal(size=(300, 2)), groups]), columns=["u", "v"])
    cksmote.ok(method, save(table.assign(label=table.index >= 300)), "-o", "out.csv")
    assert load("out.csv").u[300:].abs().min() > 5


def test_a_small_class_beside_large_ones_is_not_written_by_two_rows(cksmote, method):
    table = floats((4000,), 8).assign(label=["a"] * 2500 + ["b"] * 1480 + ["c"] * 20)
    cksmote.ok(method, save(table), "--provenance", "p.csv", "--plot", "p.png")
    assert load("p.csv").query("`class` == 'c'").seed_row.nunique() >= 12


def test_identical_rows_are_repeated_and_reported(cksmote, method):
    table = floats()
    table.loc[table.label == "c1", ["f0", "f1", "f2"]] = [0.1, 1 / 3, 7.0]
    assert cksmote.report(method, save(table), "-o", "out.csv")["classes"][1]["repeats"] == 160
    assert len(load("out.csv")[240:].drop_duplicates()) == 1


@pytest.mark.parametrize("sampler", [KMeansSMOTE, CKSMOTE])
@pytest.mark.parametrize("layout", [LAYOUTS[1], LAYOUTS[-1]], ids=["small class", "large class"])
def test_mislabelled_rows_seed_next_to_nothing(sampler, layout):
    assert np.mean([share_astray(sampler(random_state=s), s, layout) for s in range(4)]) < 0.01


@pytest.mark.parametrize("sampler", [KMeansSMOTE, CKSMOTE])
def test_a_single_stray_joins_no_group(sampler):
    layout = NoisyLayout(1000, 2, 6, n_noise=1)
    assert max(share_astray(sampler(random_state=s), s, layout) for s in range(8)) < 0.002


def test_kmeans_smote_does_not_bridge_the_three_blobs():
    def mean_f1(name):
        return np.mean([blobs_f1(blob_samplers(seed)[name], seed) for seed in range(8)])

    assert mean_f1("kmeans-smote") > mean_f1("SMOTE, 20 neighbours") + 0.2


def test_two_rows_that_lie_apart_do_not_make_most_of_the_new_rows(cksmote, method):
    # The class is mixed in with the other, but for two rows that are far from everything.
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(3060, 12))).add_prefix("f")
    table.iloc[-2:] += 6
    table["label"] = ["common"] * 3000 + ["rare"] * 60
    cksmote.ok(method, save(table), "-o", "out.csv")
    assert (load("out.csv")[3060:].mean(axis=1, numeric_only=True) > 3).mean() < 0.2
