import math
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.columns.numbers.grammar import NUMBER, is_missing, is_number, parse_number
from cksmote_cli.columns.numbers.notation import Notation


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("1,234", ".", "1234"),
        ("1,234", ",", "1.234"),
        (" -$1,234.50 ", ".", "-1234.5"),
        ("$-5", ".", "-5"),
        ("1.234,5 €", ",", "1234.5"),
        ("1\u202f234,5", ",", "1234.5"),
        ("12,34,567", ".", "1234567"),
        ("1'234.5", ".", "1234.5"),
        ("\u22125%", ".", "-5"),
        ("\uff11\uff12", ".", "12"),
        ("66e357", ".", "66e357"),
        ("1234567890.12345678", ".", "1234567890.12345678"),
    ],
)
def test_a_number_is_read_exactly(text, mark, value):
    assert is_number(text)
    assert parse_number(text, mark) == Decimal(value)


@pytest.mark.parametrize("text", ["", ".", "1,2,3", "10²", "1_000", "5$5", "--5", "nan", "1e99999"])
def test_other_text_is_no_number(text):
    assert not is_number(text)
    assert parse_number(text, ".") is None


def test_a_number_with_the_other_mark_has_no_value():
    assert parse_number("1,2", ".") is None
    assert parse_number("1.2", ",") is None


def test_markers_are_missing_whatever_their_case_and_spaces():
    assert all(map(is_missing, ["", " ", " N/A", "#NAME?", "#SPILL!", "\\N", "-Inf", "None"]))
    assert not any(map(is_missing, ["0", "no", "#1", "nano"]))


def test_a_very_long_cell_is_read():
    digits = "7" * 2_000_000  # a quadratic pattern would never finish
    assert is_number(digits)
    assert not is_number(digits + "x")
    assert not is_number("1" + ",777" * 500_000 + "x")


@pytest.mark.parametrize("other", ["1", "$1"])
def test_a_number_too_small_for_a_float_is_a_stray(other):
    read = Notation().read(pa.array([other, "1e-400", "0e-400", "0.00E+00", "-0.5E-999", None]))
    assert read.strays.tolist() == [1, 4]


PIECES = [
    *"0159.,-+eE '$€%\t\u00a0\u2212\uff15²",
    "000",
    "12",
    "e999",
    "e-999",
    "inf",
    "nan",
    "NA",
    "#N/A",
]
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.from_regex(
    NUMBER, fullmatch=True
)


@settings(max_examples=400)
@given(st.lists(CELLS, min_size=1, max_size=4), st.sampled_from(".,"), st.booleans())
def test_a_column_reads_as_its_cells_do(cells, mark, is_plain):
    read = Notation(mark, is_plain=is_plain).read(pa.array(cells))
    for at, cell in enumerate(cells):
        number = parse_number(cell, mark)
        if number is not None and math.isfinite(float(number)) and (float(number) or not number):
            assert (read.values[at], at in read.strays) == (float(number), False)
        else:
            assert math.isnan(read.values[at])
            assert (at in read.strays) != is_missing(cell)
