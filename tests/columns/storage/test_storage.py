"""CSV to Parquet keeps every value, and keeps different labels and codes different."""

import datetime
import math
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.columns.numbers.doubles import float_keeps, kept_by_floats
from tests.samples import floats, save

N = 120
TENTHS = [f"{n * 37 % 1000 / 10}" for n in range(N)]


def stored(cksmote, cells, *flags, name="v", **dialect):
    """The column in a Parquet output, after repeating `cells` to fill N rows."""
    table = floats((90, 30), 1).round(2).assign(**{name: (cells * N)[:N]})
    cksmote.ok("ck-smote", save(table, **dialect), "-o", "out.parquet", *flags)
    return pq.read_table("out.parquet")[name]


@pytest.mark.parametrize(
    "labels", [["1.1", "1.10", "2"], ["1000", "1e3", "2"], ["0.5", ".5", "2"], ["1", "01", "2"]]
)
def test_labels_that_are_one_number_stay_different(cksmote, labels):
    out = stored(cksmote, [*labels, labels[2]], name="label")
    assert sorted(out.to_pylist()) == sorted(labels * 60)


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (["0", "0", "1", "1.0"], pa.float64()),
        (["-1", "-1", "+1"], pa.int64()),
        (["0", "0", "1", "NA"], pa.int64()),
        (["0", "0", "1", "None"], pa.string()),
        (["False", "false", "True"], pa.bool_()),
    ],
)
def test_a_label_is_typed_when_its_classes_survive(cksmote, labels, kind):
    assert stored(cksmote, labels, name="label").type == kind


@pytest.mark.parametrize("flags", [[], ["--categorical", "v"], ["--carry", "v"]])
@pytest.mark.parametrize(
    "codes", [["250.1", "250.10"], ["250.1", "250.10", "401.9"], ["True", "TRUE", "false"]]
)
def test_codes_that_are_one_value_stay_different(cksmote, codes, flags):
    out = stored(cksmote, codes, *flags).to_pylist()
    assert out[:N] == (codes * N)[:N]
    assert set(out) == set(codes)


@pytest.mark.parametrize(("early", "late"), [("250.1", "250.10"), ("250", "250.0"), ("0", "-0")])
def test_codes_in_different_chunks_stay_different(cksmote, tiny_chunks, early, late):
    tiny_chunks(200)
    cells = [early] * 30 + [None] * 60 + [late] * 30
    assert stored(cksmote, cells, "--categorical", "v").to_pylist()[:N] == cells


def test_many_codes_are_known_by_their_name(cksmote):
    cells = [*TENTHS[:-1], TENTHS[1] + "0"]
    assert stored(cksmote, cells, name="icd9").to_pylist()[:N] == cells
    assert stored(cksmote, cells, name="weight").type == pa.float64()


@pytest.mark.parametrize(
    ("odd", "kind"),
    [
        ("1234567890.12345678", pa.decimal128(18, 8)),
        ("9007199254740993", pa.decimal128(17, 1)),
        ("1.23456789012345678e-3", pa.decimal128(22, 20)),
        ("0.10000000000000001", pa.float64()),
        ("1.000000000000000056e-01", pa.float64()),
        ("-0", pa.float64()),
        ("66e357", pa.string()),
        ("1e-400", pa.string()),
        ("0." + "3" * 50, pa.string()),
        ("1,2", pa.string()),
    ],
)
def test_one_odd_number_keeps_its_value(cksmote, tiny_chunks, odd, kind):
    tiny_chunks()
    out = stored(cksmote, [*TENTHS[:-1], odd])
    read = {pa.string(): str, pa.float64(): float}.get(kind, Decimal)
    assert out.type == kind
    assert out.to_pylist()[:N] == [read(cell) for cell in [*TENTHS[:-1], odd]]
    assert out.null_count == 0


def test_negative_zero_keeps_its_sign(cksmote):
    assert math.copysign(1, stored(cksmote, ["-0", "3", "5", "8"])[0].as_py()) == -1


def test_the_decimal_option_applies_to_every_column(cksmote):
    def values(cells, *flags, name="v"):
        flags = ["--decimal", ",", *flags]
        return stored(cksmote, cells, *flags, name=name, sep=";", decimal=",").to_pylist()[:3]

    assert values(["1,500", "1,500", "2,250"], name="label") == [1.5, 1.5, 2.25]
    assert values(["1,500", "2,250", "3,125"], "--categorical", "v") == [1.5, 2.25, 3.125]
    assert values(["1.5", "2.5", "3.5"]) == ["1.5", "2.5", "3.5"]


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    "choices", [["1", "2", "3", "1,2", "2,3"], ["1,2", "1,3", "2,4"], ["1,2", "0,1,2", "2"]]
)
def test_a_list_of_choices_is_no_decimal(cksmote, choices, separator):
    assert set(stored(cksmote, choices, sep=separator).to_pylist()) == set(choices)


@pytest.mark.parametrize("flags", [["--numeric", "v"], ["--decimal", ","]])
def test_a_flag_makes_decimals_of_what_looks_like_choices(cksmote, flags):
    out = stored(cksmote, ["1,2", "2,3", "1", "2", "3"], *flags, sep=";", decimal=",")
    assert out.to_pylist()[:2] == [1.2, 2.3]


def test_halves_with_a_decimal_comma_are_numbers(cksmote):
    out = stored(cksmote, ["1", "1,5", "2", "2,5", "5"], sep=";", decimal=",")
    assert out.to_pylist()[:2] == [1, 1.5]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["2024-01-31 10:00:00.123456789"], pa.timestamp("ns")),
        (["9999-01-31 10:00:00.123456789"], pa.string()),
        (["2024-01-31T10:00:00Z", "2024-01-31T11:00:00+00:00"], pa.timestamp("us", "UTC")),
        (["2024-01-31T10:00:00+05:30"], pa.timestamp("us", "+05:30")),
        (["2024-01-31T10:00:00+01:00", "2024-07-31T10:00:00+02:00"], pa.string()),
    ],
)
def test_a_time_keeps_its_digits_and_its_offset(cksmote, cells, kind):
    out = stored(cksmote, cells)
    assert out.type == kind
    assert out[: len(cells)].equals(pa.chunked_array([cells]).cast(kind))
    if getattr(kind, "tz", None):
        assert out[0].as_py().utcoffset() == datetime.datetime.fromisoformat(cells[0]).utcoffset()


DOUBLES = st.floats(allow_nan=False, allow_infinity=False) | st.floats(-1e3, 1e3)
PRINTS = st.builds(format, DOUBLES, st.sampled_from(["", ".17g", ".18e", ".16E", ".15g"]))
LONG = st.from_regex(r"-?[1-9][0-9]{0,9}\.[0-9]{7,19}(e[-+][0-2][0-9])?", fullmatch=True)
ANY_NUMBER = st.from_regex(
    r"[-+]?([0-9]{1,22}(\.[0-9]{0,22})?|\.[0-9]{1,3})([eE][-+]?[0-9]{1,3})?", fullmatch=True
)


@given(st.lists(PRINTS | LONG | ANY_NUMBER, min_size=1, max_size=30))
def test_the_quick_test_of_floats_agrees_with_its_definition(cells):
    cells = [cell for cell in cells if math.isfinite(float(cell))]
    kept = kept_by_floats(pa.array(cells, pa.string()), np.array(list(map(float, cells))))
    assert kept.tolist() == list(map(float_keeps, cells))


def test_a_float_keeps_its_own_prints_and_not_their_neighbours():
    values = np.random.default_rng(0).uniform(1, 9, 20_000)
    prints = [f"{value:.17f}" for value in values]
    neighbours = [cell[:-1] + ("2" if cell[-1] == "1" else "1") for cell in prints]
    for cells, least, most in ((prints, 1, 1), (neighbours, 0, 0.01)):
        text = pa.array(cells)
        assert least <= kept_by_floats(text, text.cast(pa.float64()).to_numpy()).mean() <= most


@settings(max_examples=60)
@given(
    cells=st.lists(PRINTS | LONG | ANY_NUMBER | st.integers().map(str), min_size=3, max_size=8),
    role=st.sampled_from([[], ["--categorical", "v"], ["--carry", "v"]]),
)
def test_any_numbers_come_back_from_parquet(cksmote, tiny_chunks, cells, role):
    tiny_chunks(1500)
    out = stored(cksmote, cells, *role).to_pylist()
    for cell, value in zip(cells, out, strict=False):
        if isinstance(value, float):
            n_digits = len(Decimal(cell).as_tuple().digits)
            prints = [f"{value:.{n}e}" for n in range(n_digits)]
            assert value == float(cell)
            assert Decimal(cell) in map(Decimal, [repr(value), *prints])
        else:
            assert value == (cell if isinstance(value, str) else Decimal(cell))
    assert None not in out
    if role:
        assert len(set(out)) == len(set(cells))
