"""Units of a last decimal as text, against Python's own decimals."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.columns.numbers.decimal_text import decimal_text, short_float_text
from cksmote_cli.tables.csv.spelling import as_text

# Plain draws would seldom end in zeros.
UNITS = st.builds(
    lambda digits, n_zeros: digits * 10**n_zeros, st.integers(-(10**7), 10**7), st.integers(0, 9)
)


@given(st.lists(UNITS, max_size=20), st.integers(0, 18), st.integers(0, 18))
def test_text_has_the_digits_of_a_python_decimal(units, decimals, min_decimals):
    min_decimals = min(min_decimals, decimals)
    expected = []
    for each in units:
        whole, _, fraction = f"{Decimal(each).scaleb(-decimals):.{decimals}f}".partition(".")
        expected.append(f"{whole}.{fraction.rstrip('0'):0<{min_decimals}}".rstrip("."))
    assert decimal_text(np.array(units, np.int64), decimals, min_decimals).to_pylist() == expected


SHORT_FLOATS = st.builds(
    lambda units, decimals: units / 10**decimals,
    st.integers(1 - 10**9, 10**9 - 1),
    st.integers(0, 6),
)


@given(st.lists(st.none() | SHORT_FLOATS))
def test_short_floats_have_the_text_that_they_have_beside_a_long_one(values):
    beside_a_long_one = as_text(pa.array([*values, 1 / 3]), "x").to_pylist()[:-1]
    assert short_float_text(pa.array(values, pa.float64())).to_pylist() == beside_a_long_one


@pytest.mark.parametrize("value", [1e-7, 1e9, -0.0, 0.1 + 0.2, np.nan, np.inf])
def test_other_floats_are_left_to_arrow_wherever_they_stand(value):
    assert short_float_text(pa.array([0.5] * 30 + [value])) is None
