"""Formulas are found exactly, in spite of rounding, dirty rows, gaps and other columns."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rule_tables import found, new_rows

N = 1500


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def money(rng, scale=100, n_rows=N):
    return (scale * rng.lognormal(0, 0.8, n_rows)).round(2)


def noise(rng, n_columns, n_rows=N):
    return {f"x{n}": rng.normal(50, 10, n_rows).round(2) for n in range(n_columns)}


def test_a_sum_is_found_among_other_columns(rng):
    a, b, c = money(rng), money(rng), money(rng, 10)
    columns = noise(rng, 20) | {"total": (a + b + c).round(2), "a": a, "b": b, "c": c}
    assert found("formula", **columns) == ["total = a + b + c"]


def test_a_sum_of_twenty_items_is_found(rng):
    items = {f"q{n:02}": rng.integers(1, 6, N) for n in range(20)}
    assert found("formula", **items, score=sum(items.values())) == [f"score = {' + '.join(items)}"]


def test_a_sum_is_found_in_a_wide_table(rng):
    columns = noise(rng, 400)
    columns["x7"] = (columns["x100"] + columns["x399"]).round(2)
    assert found("formula", **columns) == ["x7 = x100 + x399"]


@pytest.mark.parametrize("share", [0.003, 0.02])
def test_a_term_that_is_nearly_always_0_is_not_missed(rng, share):
    a, b, fee = money(rng), money(rng), money(rng, 3) * (rng.random(N) < share)
    assert found("formula", a=a, b=b, fee=fee, paid=(a + b + fee).round(2)) == [
        "paid = a + b + fee"
    ]


@pytest.mark.parametrize("wild", [0, 1e3, 1e9])
def test_a_few_dirty_rows_hide_no_formula_and_many_make_it_none(rng, wild):
    a, b = money(rng), money(rng)
    total = (a + b).round(2)
    total[:10] = wild + money(rng)[:10].round()
    assert found("formula", a=a, b=b, total=total) == ["total = a + b"]
    total[:75] = money(rng)[:75]
    assert found("formula", a=a, b=b, total=total) == []


def test_a_formula_is_found_among_columns_that_are_mostly_missing(rng):
    a, b = money(rng), money(rng)
    columns = noise(rng, 6) | {"a": a, "b": b, "total": (a + b).round(2)}
    columns["b"][300:] = columns["total"][300:] = np.nan
    for name in ("x0", "x1", "x2"):
        columns[name][rng.random(N) < 0.6] = np.nan
    assert found("formula", **columns) == ["total = a + b"]


@pytest.mark.parametrize(
    ("compute", "formula"),
    [
        (lambda a, b: (0.17 * a).round(2), "y = 0.17 * a"),
        (lambda a, b: (1.8 * a + 32).round(1), "y = 1.8 * a + 32"),
        (lambda a, b: (a / 60).round(2), "y = a / 60"),
        (lambda a, b: ((a + b) / 2).round(1), "y = a / 2 + b / 2"),
        (lambda a, b: (a * b).round(2), "y = a * b"),
        (lambda a, b: (100 * a / b).round(1), "y = 100 * a / b"),
        (lambda a, b: a / b, "y = a / b"),
        (lambda a, b: (a / (b / 100) ** 2).round(1), "y = 10000 * a / b ** 2"),
        (lambda a, b: np.sqrt(a).round(2), "y = a ** 0.5"),
    ],
)
def test_a_formula_is_solved_for_the_column_that_was_rounded(rng, compute, formula):
    a, b = rng.uniform(40, 400, N).round(1), rng.uniform(140, 200, N).round(2)
    assert found("formula", a=a, y=compute(a, b), b=b) == [formula]


def test_a_product_is_found_with_zeros_and_negative_values(rng):
    price, units = money(rng), rng.integers(-3, 20, N)
    columns = {"price": price, "units": units, "amount": (price * units).round(2)}
    assert found("formula", **columns) == ["amount = price * units"]
    new, _ = new_rows(**columns)
    assert new["amount"] == pytest.approx(new["price"] * new["units"], abs=0.006)


def test_shares_that_were_rounded_one_by_one_still_add_up(rng):
    a, b, c = (100 * rng.dirichlet([5, 3, 2], N)).round(1).T
    new, _ = new_rows(a=a, b=b, c=c)
    assert np.abs(new["a"] + new["b"] + new["c"] - 100).max() <= 0.11
    assert len(found("formula", a=a, b=b, c=c)) == 1


def test_formulas_that_build_on_each_other_all_hold_without_copying(rng):
    price, units, postage = money(rng), rng.integers(1, 30, N), money(rng, 5)
    net = (price * units).round(2)
    tax = (0.19 * net).round(2)
    total = (net + tax + postage).round(2)
    new, parents = new_rows(
        total=total, tax=tax, net=net, price=price, units=units, postage=postage
    )
    assert new["net"] == pytest.approx(new["price"] * new["units"], abs=0.006)
    assert new["tax"] == pytest.approx(0.19 * new["net"], abs=0.006)
    assert new["total"] == pytest.approx(new["net"] + new["tax"] + new["postage"], abs=0.006)
    assert (new["total"] == parents["total"]).mean() < 0.1


def test_a_parent_that_breaks_a_formula_passes_on_its_own_cells(rng):
    a, b = money(rng), money(rng)
    total = (a + b + 500 * (np.arange(N) < 12)).round(2)
    new, parents = new_rows(20_000, a=a, b=b, total=total)
    gap, parent_gap = (rows["total"] - rows["a"] - rows["b"] for rows in (new, parents))
    assert parent_gap.max() > 499
    assert gap == pytest.approx(parent_gap, abs=0.006)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([30, 100, 1000]), st.sampled_from([0, 0.9, 0.99]))
def test_columns_that_are_merely_correlated_have_no_formula(seed, n_rows, correlation):
    rng = np.random.default_rng(seed)
    shared = np.sqrt(correlation) * rng.normal(size=n_rows)
    own = np.sqrt(1 - correlation) * rng.normal(size=(8, n_rows))
    columns = {f"x{n}": (50 + 10 * (shared + each)).round(1) for n, each in enumerate(own)}
    assert found("formula", **columns) == []


@pytest.mark.parametrize(
    ("start", "rise", "unit"),
    [
        ((1_700_000_000, 1_720_000_000), (60, 3600), 1),
        ((1_700_000_000_000, 1_700_000_900_000), (1, 12), 1),
        ((10**8, 9 * 10**8), (100, 1500), 0.01),
        ((200_000, 900_000), (1, 5), 1000),
        ((0, 400), (0, 2), 1),
        ((0, 400), (1, 3), 1),
    ],
)
def test_a_small_real_difference_is_not_taken_for_rounding(rng, start, rise, unit):
    before = rng.integers(*start, N)
    after = before + rng.integers(*rise, N)
    columns = {"before": (before * unit).round(2), "after": (after * unit).round(2)}
    assert found("formula", **columns) == []
    assert found("order", **columns) == ["before <= after"]


def test_two_readings_that_often_differ_in_their_last_decimal_are_not_called_equal(rng):
    first = rng.integers(1000, 7000, N)
    second = first + rng.choice([-1, 0, 1], N, p=[0.1, 0.8, 0.1])
    assert found("formula", first=first / 10_000, second=second / 10_000) == []


@pytest.mark.parametrize(
    "shorten",
    [
        lambda values: values.astype("f4"),
        lambda values: values.astype("f4").astype(str).astype(float),
        lambda values: np.array([float(f"{value:.6g}") for value in values]),
    ],
    ids=["single", "single as text", "six digits"],
)
def test_a_result_that_keeps_only_its_first_digits_is_still_the_result(rng, shorten):
    a, b = money(rng), money(rng)
    assert found("formula", a=a, b=b, y=shorten(a * b / 7)) == ["y = a * b / 7"]


def test_a_sum_in_single_precision_is_solved_for_the_sum(rng):
    a, b = money(rng), money(rng)
    assert found("formula", a=a, b=b, t=a.astype("f4") + b.astype("f4")) == ["t = a + b"]


@pytest.mark.parametrize("rate", [0.19, 0.075])
@pytest.mark.parametrize("seed", [0, 1])
def test_multiples_of_a_product_do_not_hide_it(seed, rate):
    rng = np.random.default_rng(seed)
    price, units = rng.uniform(1, 100, N).round(2), rng.integers(1, 20, N)
    net = (price * units).round(2)
    tax = (rate * net).round(2)
    formulas = found(
        "formula", units=units, price=price, net=net, tax=tax, gross=(net + tax).round(2)
    )
    assert formulas == ["gross = net + tax", f"tax = {rate} * net", "net = units * price"]


def test_no_line_is_fitted_through_a_few_values_but_a_small_sum_is_found(rng):
    day = rng.integers(3 * 365, size=N)
    assert found("formula", day=day, year=2015 + day // 365) == []
    a, b = rng.integers(3, size=(2, N))
    assert found("formula", a=a, b=b, total=a + b) == ["total = a + b"]
