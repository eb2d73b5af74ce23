"""New values stay within their class's range, at a precision that suits the class."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples import load, save

RNG = np.random.default_rng(0)
CENTS = [f"{value:.2f}" for value in RNG.uniform(0, 90, 400)]
TINY = list(map(repr, RNG.uniform(1e-5, 1e-3, 20).tolist()))
LONG = [f"1234567890.1234567{n:02}" for n in RNG.integers(1, 99, 20)]
OUTPUTS = ["out.csv", "out.parquet"]


def grown(cksmote, method, classes, output="out.csv"):
    """The text of the new cells of each class, given the text of its real ones."""
    rows = [(cell, label) for label, cells in classes.items() for cell in cells]
    table = pd.DataFrame(rows, columns=["v", "label"])
    table.insert(1, "x", np.random.default_rng(0).integers(0, 999, len(table)))
    cksmote.ok(method, save(table), "--numeric", "v", "-o", output)
    new = load(output, dtype=str)[len(table) :]
    return {label: list(map(str, cells)) for label, cells in new.groupby("label").v}


def assert_within_range(new, real):
    values = list(map(Decimal, real))
    assert [cell for cell in new if not min(values) <= Decimal(cell) <= max(values)] == []


def decimals(cell):
    return -Decimal(cell).as_tuple().exponent


@pytest.mark.parametrize("output", OUTPUTS)
def test_each_class_grows_at_its_own_precision(cksmote, method, output):
    classes = {"common": CENTS, "cents": CENTS[:300], "tiny": TINY}
    new = grown(cksmote, method, classes, output)
    for label, cells in new.items():
        assert_within_range(cells, classes[label])
    assert len(set(new["tiny"])) > 10 * len(TINY)
    assert max(map(decimals, new["cents"])) == 2


@pytest.mark.parametrize("output", OUTPUTS)
def test_digits_beyond_a_float_are_interpolated(cksmote, method, output):
    new = grown(cksmote, method, {"common": CENTS, "long": LONG}, output)["long"]
    assert_within_range(new, LONG)
    assert set(map(Decimal, new)) - set(map(Decimal, LONG))


@pytest.mark.parametrize("label", ["common", "rare"])
@pytest.mark.parametrize(
    "wild", ["95.4666666666667", "3.14159265", "1e-20", "9.99e37", "9" * 17, "0." + "3" * 30]
)
def test_one_wild_cell_does_not_set_the_precision(cksmote, method, label, wild):
    classes = {"common": CENTS, "rare": CENTS[:8]}
    classes[label] = [wild, *classes[label]]
    new = grown(cksmote, method, classes)["rare"]
    assert_within_range(new, classes["rare"])
    assert {decimals(cell) for cell in new if cell != wild} == {2}


@settings(max_examples=40)
@given(
    values=st.lists(
        st.floats(allow_nan=False, allow_infinity=False)
        | st.integers(-999, 999).map(lambda n: n * 0.1),
        min_size=2,
        max_size=12,
    ),
    method=st.sampled_from(["kmeans-smote", "ck-smote"]),
    output=st.sampled_from(OUTPUTS),
)
def test_new_values_never_leave_their_range(cksmote, values, method, output):
    new = grown(cksmote, method, {"common": CENTS[:60], "rare": list(map(repr, values))}, output)
    assert all(min(values) <= float(cell) <= max(values) for cell in new["rare"])
