"""New numbers are written as their column writes its own."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.columns.numbers.grammar import parse_number
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.columns.numbers.spelling import Spelling


@pytest.mark.parametrize(
    ("cells", "mark", "units", "decimals", "expected"),
    [
        (["1.50", "2.25"], ".", [300, -5], 2, ["3.00", "-0.05"]),
        (["1.5", "2.25", "3"], ".", [1000, 150], 2, ["10", "1.5"]),
        (["1.5", "2.25", "3.0"], ".", [1000, 150], 2, ["10.0", "1.5"]),
        (["1.00", "2.00"], ".", [7], 0, ["7.00"]),
        (["1.500", "2.100"], ".", [17], 1, ["1.700"]),
        (["1,5", "1.234,5"], ",", [12345678], 1, ["1.234.567,8"]),
        (["$5.00", "-$1,200.50"], ".", [-123456], 2, ["-$1,234.56"]),
        (["$5", "$-12"], ".", [-7], 0, ["$-7"]),
        (["$5.00", "($1,200.50)"], ".", [-123456, 7], 2, ["($1,234.56)", "$0.07"]),
        (["5,00", "16,05-"], ",", [-310, 310], 2, ["3,10-", "3,10"]),
        (["5 %", "12 %"], ".", [7], 0, ["7 %"]),
        (["0.00000012", "0.50000000"], ".", [3, -3], 8, ["0.00000003", "-0.00000003"]),
    ],
)
def test_new_numbers_follow_the_columns_style(cells, mark, units, decimals, expected):
    text = pa.array(cells)
    values = Notation(mark, has_accounting_signs=True).read(text).values
    spelling = Spelling.learn(text, values, mark)
    assert spelling.spell_units(np.array(units), decimals).to_pylist() == expected


@given(st.integers(-(10**15), 10**15), st.integers(0, 18), st.booleans())
def test_a_spelled_number_reads_back_exactly(units, decimals, always_point):
    spelling = Spelling(",", always_point=always_point, grouping=".", suffix=" €")
    [cell] = spelling.spell_units(np.array([units]), decimals).to_pylist()
    assert parse_number(cell, ",") == Decimal(units).scaleb(-decimals)
