"""Each kind of rule is found where it holds, is kept in new rows, and is not found by chance."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rule_tables import found, new_rows, sample_of

N = 1200


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "special"),
    [
        ([*range(1, 96), *[40] * 4], ["40"]),
        ([*range(1, 98), *[40] * 4], []),
        ([*range(1, 50), *[20] * 10, *[30] * 20], ["20 or 30"]),
        ([1] * 50 + [2] * 30 + [3] * 20, ["1"]),
        ([1, 2, 3, 4, 5] * 20, []),
    ],
)
def test_a_dominant_value_is_common_and_far_ahead_of_the_next(values, special):
    expected = [f"x is {each} only where the parent's is" for each in special]
    assert found("special values", x=values) == expected


@pytest.mark.parametrize(
    ("special", "share"),
    [([0], 0.6), ([-1], 0.08), ([-999], 0.01), ([-9, -8, -7], 0.05), ([500], 0.03)],
)
def test_special_values_come_from_the_parent_alone(rng, special, share):
    x = np.where(rng.random(N) < share, rng.choice(special, N), rng.uniform(30, 99, N).round(2))
    assert found("special values", x=x) == [
        f"x is {' or '.join(map(str, special))} only where the parent's is"
    ]
    new, parents = new_rows(x=x)
    is_special = np.isin(parents["x"], special)
    assert (new["x"][is_special] == parents["x"][is_special]).all()
    assert ((new["x"][~is_special] >= 30) & (new["x"][~is_special] <= 99)).all()


@pytest.mark.parametrize("step", [25, 0.05, 1000])
def test_a_step_is_kept_although_a_few_values_miss_it(rng, step):
    x = (step * rng.integers(1, 50_000, N)).round(2).astype(float)
    x[:5] = (x[:5] + 0.01).round(2)
    assert found("step", x=x) == [f"x is a multiple of {step}"]
    new, parents = new_rows(x=x)
    steps = new["x"][new["x"] != parents["x"]] / step
    assert len(steps) > 1900
    assert steps == pytest.approx(np.rint(steps), abs=1e-6)


def test_a_tie_between_two_steps_or_known_values_favours_neither_direction(rng):
    columns = {"even": 2 * rng.integers(0, 5000, N), "odd": 2 * rng.integers(0, 20, N) + 1}
    new, parents = new_rows(40_000, **columns)
    assert new["odd"].mean() == pytest.approx(parents["odd"].mean(), abs=0.1)
    assert (new["even"] % 4 == 0).mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("values", "weights"),
    [
        ([500, 1000, 2000], None),
        ([100, 203, 500], [0.2, 0.6, 0.2]),
        ([4111, 5411, 5812, 5999, 7011, 7995], None),
        (np.sort(np.random.default_rng(1).permutation(5000)[:400]), 1 / np.arange(1, 401)),
    ],
)
def test_codes_and_tiers_take_known_values(rng, values, weights):
    weights = None if weights is None else rng.permutation(weights) / np.sum(weights)
    code = rng.choice(values, N, p=weights)
    new, _ = new_rows(code=code, x=rng.normal(size=N))
    assert np.isin(new["code"], code).all()


def test_ages_stay_whole_beside_infants_fractions(rng):
    age = np.where(rng.random(N) < 0.04, rng.choice([0.08, 0.48, 1.32], N), rng.integers(2, 80, N))
    new, _ = new_rows(age=age, x=rng.normal(size=N))
    assert (new["age"][new["age"] >= 2] % 1 == 0).all()


def test_a_number_that_a_key_fixes_is_copied(rng):
    patient = rng.integers(0, 400, N)
    born = rng.integers(1940, 2000, 400)[patient]
    columns = {"patient": patient.astype(str), "born": born, "x": rng.normal(size=N)}
    assert found(**columns) == ["born is fixed by patient"]
    new, parents = new_rows(**columns)
    assert (new["born"] == parents["born"]).all()


def test_a_number_that_another_fixes_by_no_formula_stays_with_it(rng):
    shop = rng.integers(0, 40, N)
    rate = rng.uniform(1, 9, 40).round(2)
    new, _ = new_rows(shop=shop, rate=rate[shop], x=rng.normal(size=N))
    assert (new["rate"] == rate[new["shop"].astype(int)]).all()


def test_a_number_that_three_keys_fix_together_stays_with_them(rng):
    days = np.datetime64("2019-01-01") + rng.integers(0, 1095, 4000)
    dates = days.astype(object)
    new, _ = new_rows(
        year=[date.year for date in dates],
        month=[date.strftime("%m") for date in dates],
        day=[date.day for date in dates],
        week=[int(date.strftime("%U")) for date in dates],
        x=rng.normal(size=4000),
    )
    parts = zip(new["year"], new["month"], new["day"], strict=True)
    made = [np.datetime64(f"{y:.0f}-{m}-{d:02.0f}").astype(object) for y, m, d in parts]
    assert new["week"].tolist() == [int(date.strftime("%U")) for date in made]


def test_a_number_stays_in_the_range_of_its_key(rng):
    age = rng.uniform(20, 70, N).round(1)
    new, parents = new_rows(age=age, band=(age // 10).astype(int).astype(str))
    assert (new["age"] // 10 == new["band"].astype(int)).all()
    assert (new["age"] != parents["age"]).mean() > 0.3


def test_a_flag_that_follows_a_threshold_still_does(rng):
    rain = rng.exponential(0.4, N).round(2)
    new, _ = new_rows(rain=rain, wet=np.where(rain > 1, "yes", "no"))
    assert ((new["rain"] > 1) == (new["wet"] == "yes")).all()


def test_a_range_may_depend_on_whether_another_cell_is_missing(rng):
    income = np.where(rng.random(N) < 0.2, np.nan, rng.uniform(1000, 9000, N).round())
    ratio = np.where(np.isnan(income), rng.uniform(20, 9000, N), rng.uniform(0, 1, N)).round(3)
    new, _ = new_rows(income=income, ratio=ratio)
    assert ((new["ratio"] > 1) == np.isnan(new["income"])).all()


def test_an_order_survives_a_special_value_on_one_side(rng):
    loan = np.where(rng.random(N) < 0.3, 900, rng.uniform(100, 890, N).round(2))
    paid = (loan * rng.uniform(0.6, 1, N)).round(2)
    assert found("order", loan=loan, paid=paid) == ["paid <= loan"]
    new, _ = new_rows(loan=loan, paid=paid)
    assert (new["paid"] <= new["loan"]).all()


def test_an_order_that_follows_from_two_others_or_from_the_ranges_is_not_listed(rng):
    low, middle, high = np.sort(rng.uniform(0, 100, (3, N)), axis=0).round(2)
    orders = found("order", low=low, middle=middle, high=high, far=rng.uniform(200, 300, N))
    assert orders == ["low <= middle", "middle <= high"]


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([5, 12, 40, 300, 3000]))
def test_unrelated_columns_have_no_rule_between_them(seed, n_rows):
    rng = np.random.default_rng(seed)
    rules = found(
        a=rng.normal(size=n_rows),
        b=rng.lognormal(size=n_rows).round(2),
        c=rng.poisson(30, n_rows),
        d=rng.integers(0, 5, n_rows),
        e=np.where(rng.random(n_rows) < 0.3, np.nan, rng.random(n_rows).round(3)),
        few=rng.choice(list("xyz"), n_rows),
        many=rng.integers(0, max(n_rows // 3, 2), n_rows).astype(str),
    )
    between = [rule for rule in rules if any(word in rule for word in ("fixed", "range", "="))]
    assert between == []


def test_copies_of_rows_are_no_evidence(rng):
    columns = {"a": rng.normal(size=300).round(3), "b": rng.normal(size=300).round(3)}
    assert found(**{name: np.repeat(cells, 10) for name, cells in columns.items()}) == []


def test_a_continuous_column_is_not_counted_and_still_shows_its_step_and_its_codes(rng):
    x = rng.integers(10**6, 10**9, 4000) * 25
    x[:5], x[5:10] = -(10**12), 10**12
    columns = {"x": x, "tier": rng.integers(50, size=4000), "noise": rng.random(4000)}
    assert [variable.name for variable in sample_of(**columns).continuous] == ["x", "noise"]
    assert found(**columns) == [
        "x is -1e+12 or 1e+12 only where the parent's is",
        "x is a multiple of 25",
    ]


def test_a_step_may_have_an_offset(rng):
    price, odd = (
        (rng.integers(1, 5000, 1000) + 0.99).round(2),
        2 * rng.integers(9000, size=1000) + 1,
    )
    assert found("step", price=price, odd=odd) == [
        "price is 0.99 more than a multiple of 1",
        "odd is 1 more than a multiple of 2",
    ]
    new, _ = new_rows(price=price, odd=odd)
    assert (set((new["price"] % 1).round(2)), set(new["odd"] % 2)) == ({0.99}, {1})
