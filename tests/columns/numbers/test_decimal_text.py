"""Units of a last decimal as text, against Python's own decimals."""

from decimal import Decimal

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.columns.numbers.decimal_text import decimal_text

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
