"""What the report says of rows is true of them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.neighbors import NearestNeighbors

from cksmote_cli.columns.column import Column
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.core.neighbors import nearest_row
from cksmote_cli.options.roles import Role
from cksmote_cli.report.analysis.bins import MISSING, N_BINS, N_VALUE_BINS, BinnedRows
from cksmote_cli.report.analysis.ranges import best_ranges
from cksmote_cli.report.analysis.traits import find_traits
from tests.report.customers import MISLABELLED_ROWS, customers
from tests.samples import floats, load, save


def binned(**cells):
    batch = pa.record_batch(cells)
    columns = [
        Column(index, field.name, Role.CATEGORY, "")
        if field.type == pa.string()
        else Column(index, field.name, Role.NUMBER, "", Notation())
        for index, field in enumerate(batch.schema)
    ]
    return BinnedRows.of(columns, [batch], np.arange(len(batch)))


def traits_of_first(n_rows, **cells):
    table = binned(**cells)
    rows, others = np.split(np.arange(table.codes.shape[1]), [n_rows])
    return [trait.text for trait in find_traits(table, rows, others, table.shares(others))]


def meets(values, words):
    """Read a condition on numbers as a person would. The end of a range may go either way."""
    readings = {
        "is not missing": lambda: ~np.isnan(values),
        "is missing": lambda: np.isnan(values),
        "= (.*)": lambda x: values == x,
        "under (.*)": lambda x: values < x,
        "from (.*) to (.*)": lambda low, high: (low <= values) & (values <= high),
        "over (.*) to (.*)": lambda low, high: (low < values) & (values <= high),
        "over (.*)": lambda x: values > x,
        "at least (.*)": lambda x: values >= x,
        "at most (.*)": lambda x: values <= x,
    }
    for pattern, reading in readings.items():
        if match := re.fullmatch(pattern, words):
            return reading(*map(float, match.groups()))
    raise AssertionError(words)


@settings(max_examples=150)
@given(
    units=st.lists(
        st.sampled_from([0, 0, 0, 7]) | st.integers(-5000, 5000), min_size=2, max_size=200
    ),
    per_unit=st.sampled_from([1, 100]),
    data=st.data(),
)
def test_the_words_for_some_bins_select_the_rows_in_them(units, per_unit, data):
    values = np.array(units) / per_unit
    table = binned(x=values)
    codes = table.codes[0].astype(int)
    first, last = sorted(data.draw(st.sampled_from(sorted(set(codes)))) for _ in range(2))
    words = table.describe(0, first, last).removeprefix("x ")
    differ = meets(values, words) != ((first <= codes) & (codes <= last))
    is_whole = (values == values.round()).all()
    upper_end = set() if is_whole or " to " not in words else {float(words.split()[-1])}
    assert set(values[differ]) <= upper_end


def test_the_best_range_is_that_of_a_search_of_all():
    gain = np.random.default_rng(0).normal(size=(50, N_BINS))
    ranges = best_ranges(gain, np.arange(50) < 40, two_sided_cost=0)
    runs = [(a, b) for b in range(N_VALUE_BINS) for a in range(b + 1)]
    for column, total in enumerate(ranges.total(gain)):
        allowed = [(a, b) for a, b in runs if column < 40 or a == b] + [(MISSING, MISSING)]
        assert total == pytest.approx(max(gain[column, a : b + 1].sum() for a, b in allowed))


@pytest.mark.parametrize(
    ("own", "others", "expected"),
    [
        ([1, 2, 3, 4, 5] * 20, [*range(6, 16)] * 20, "x under 6"),
        ([0.0] * 100, np.linspace(0.5, 99, 200), "x = 0"),
        ([None] * 100, range(200), "x is missing"),
        ([4, 5] * 50, [1, 2, 3, 6, 7, 8] * 30, "x from 4 to 5"),
        ([" a", "a"] * 50, ["b", "c"] * 100, "x = a"),
        (np.full(100, 0.1, "f4"), np.linspace(1, 9, 200, dtype="f4"), "x = 0.1"),
    ],
)
def test_a_trait_is_worded_as_a_person_would(own, others, expected):
    assert traits_of_first(100, x=[*own, *others]) == [expected]


def test_a_column_that_says_the_same_again_is_no_further_trait():
    rng = np.random.default_rng(0)
    kind = ["a"] * 100 + rng.choice(["a", "b"], 400).tolist()
    size = ["big"] * 100 + rng.choice(["big", "small"], 400).tolist()
    found = traits_of_first(100, kind=kind, again=kind, size=size, noise=rng.normal(size=500))
    assert sorted(found) == ["kind = a", "size = big"]


def test_a_name_that_looks_like_a_number_is_set_apart():
    assert traits_of_first(50, **{"130": [1] * 50 + [5, 6] * 50}) == ["`130` = 1"]


def test_the_nearest_row_is_the_one_that_scikit_learn_finds():
    points = np.random.default_rng(0).normal(size=(5000, 4))
    rows = np.arange(0, 5000, 97)
    expected = NearestNeighbors(n_neighbors=2).fit(points).kneighbors(points[rows])[1]
    assert nearest_row(points, points[rows]).tolist() == rows.tolist()
    assert nearest_row(points, points[rows], own_rows=rows).tolist() == expected[:, 1].tolist()


def test_clusters_are_described_and_mislabelled_rows_are_listed(cksmote, method):
    grown = cksmote.report(method, save(customers()), "-l", "churn", "-o", "out.csv")["classes"][1]
    forever = [
        cluster
        for cluster in grown["clusters"]
        if "plan = forever" in [trait["text"] for trait in cluster["traits"]]
    ]
    assert sorted(row for each in forever for row in each["passed_over_rows"]) == MISLABELLED_ROWS
    assert grown["traits"][0]["column"] in ("plan", "tenure")
    assert grown["traits"][0]["share_elsewhere"] == 0


def test_passed_over_rows_are_numbered_as_in_the_input_after_a_split(cksmote):
    split = ["--test-size", 0.1, "--test-output", "test.csv"]
    report = cksmote.report("kmeans-smote", save(customers()), "-l", "churn", "-o", "o.csv", *split)
    rows = [row for each in report["classes"][1]["clusters"] for row in each["passed_over_rows"]]
    assert len(rows) >= 2
    assert set(rows) <= set(MISLABELLED_ROWS)


def test_only_so_many_passed_over_rows_are_listed(cksmote, monkeypatch):
    monkeypatch.setattr("cksmote_cli.report.build_classes.MAX_PASSED_OVER_ROWS", 3)
    report = cksmote.report("kmeans-smote", save(customers()), "-l", "churn", "-o", "o.csv")
    assert sum(len(each["passed_over_rows"]) for each in report["classes"][1]["clusters"]) == 3


def test_the_comparison_agrees_with_the_rows_that_were_written(cksmote, method):
    table = floats((900, 200), 3)
    flags = ["-o", "out.csv", "--provenance", "p.csv", "--no-scale"]
    grown = cksmote.report(method, save(table), *flags)["classes"][1]
    real, new = table[table.label == "c1"], load("out.csv")[len(table) :]
    comparison = grown["comparison"]
    assert (comparison["real_rows"], comparison["new_rows"]) == (200, 700)
    shifts = [column["shift"] for column in comparison["columns"]]
    assert shifts == sorted(shifts, reverse=True)
    for column in comparison["columns"]:
        name, words = column["where"].split(" ", 1)
        assert column["real_share"] == pytest.approx(meets(real[name], words).mean(), abs=0.006)
        assert column["new_share"] == pytest.approx(meets(new[name], words).mean(), abs=0.002)
        assert sum(column["distribution"]["new"]) == pytest.approx(1, abs=0.001)

    search = NearestNeighbors(n_neighbors=1).fit(real.iloc[:, :3].to_numpy())
    from_new = np.median(search.kneighbors(new.iloc[:, :3].to_numpy())[0])
    assert comparison["new_to_real"] == pytest.approx(from_new, rel=0.3)
    assert comparison["real_to_real"] == pytest.approx(np.median(search.kneighbors()[0]), rel=0.2)
    assert grown["most_from_one_row"] == load("p.csv").seed_row.value_counts().max()


def test_a_column_that_moved_far_is_a_warning_and_fails_a_strict_run(cksmote):
    # The paper's shares give nearly every row to the few big spenders, who lie far apart.
    command = ["kmeans-smote", save(customers()), "-l", "churn", "--preset", "paper", "-o", "o.csv"]
    command += ["--clusters", 3]
    assert "moved far" in cksmote.fails(*command, "--strict")
    assert "Warning: In class 'yes', 3 columns moved far" in cksmote.ok(*command, "-q").err
    assert cksmote.report(*command[:4], "-o", "o.csv")["warnings"] == []


def test_a_shift_that_few_rows_could_give_by_chance_is_not_called_small(cksmote):
    result = cksmote.ok("ck-smote", save(floats((100, 3))), "-o", "out.csv")
    assert "too few to judge" in result.err
    assert "moved far" not in result.err


def test_dates_are_compared_in_their_own_words(cksmote):
    table = customers().assign(joined=pd.date_range("2020-01-01", periods=1400).astype(str))
    report = cksmote.report("kmeans-smote", save(table), "-l", "churn", "-o", "out.csv")
    columns = {each["name"]: each for each in report["classes"][1]["comparison"]["columns"]}
    first, *_, last = columns["joined"]["distribution"]["bins"]
    assert re.fullmatch(r"before 202\d-\d\d-\d\d", first)
    assert re.fullmatch(r"since 2023-\d\d-\d\d", last)


@pytest.mark.parametrize(
    ("name", "n_values", "identifies"),
    [
        ("Surname", 30, True),
        ("email", 900, True),
        ("patient_id", 400, True),
        ("cardholder_name", 30, True),
        ("has_phone", 2, False),
        ("city", 30, False),
    ],
)
def test_real_names_in_new_rows_are_pointed_out_and_not_printed(
    cksmote, name, n_values, identifies
):
    table = customers()
    table[name] = [f"secret{row % n_values}" for row in range(len(table))]
    result = cksmote.ok("ck-smote", save(table), "-l", "churn", "-o", "o.csv", "--report", "r.html")
    assert (f"not anonymous: they carry real {name}" in result.err) == identifies
    assert ("secret" in Path("r.html").read_text()) != identifies
    assert (b"secret" in cksmote.ok("inspect", "in.csv", "-l", "churn", "--json").out) != identifies


def test_extreme_numbers_and_empty_columns_are_reported(cksmote, method):
    table = floats().assign(huge=np.linspace(-1, 1, 240) * 1.7e308, tiny=np.arange(240) * 5e-324)
    table["only_common"] = np.where(table.label == "c0", np.arange(240), np.nan)
    report = cksmote.report(method, save(table), "-l", "label", "-o", "out.csv")
    columns = {each["name"]: each for each in report["classes"][1]["comparison"]["columns"]}
    assert {"huge", "tiny"} <= set(columns)
    assert (columns["only_common"]["shift"], columns["only_common"]["separation"]) == (0, 1)


def test_a_rare_class_beyond_the_others_is_seen_in_detail(cksmote):
    rng = np.random.default_rng(0)
    amount = np.concatenate(
        [rng.uniform(1, 100, 2000), rng.uniform(200, 300, 30), rng.uniform(5000, 6000, 10)]
    )
    table = pd.DataFrame({"amount": amount, "label": ["ok"] * 2000 + ["fraud"] * 40})
    fraud = cksmote.report("ck-smote", save(table), "-o", "out.csv")["classes"][1]
    assert np.count_nonzero(fraud["comparison"]["columns"][0]["distribution"]["real"]) >= 4
    assert all(cluster["traits"] for cluster in fraud["clusters"] if cluster["class_rows"] >= 8)
