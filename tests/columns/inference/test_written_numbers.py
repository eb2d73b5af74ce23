"""Numbers as people and spreadsheets write them give their value, or else are kept as text."""

import numpy as np
import pyarrow as pa
import pytest

from cksmote_cli.options.roles import Role
from tests.columns.inference.test_not_measurements import inferred
from tests.columns.storage.test_storage import N, stored
from tests.samples import floats, load, save

RNG = np.random.default_rng(0)
AMOUNTS = RNG.normal(-500, 2000, N).round(2).tolist()
FEES = [f"{abs(amount):.2f}" for amount in AMOUNTS]


def lists_of(ids, lengths, separator=","):
    picks = (RNG.choice(ids, RNG.choice(lengths), replace=False) for _ in range(N))
    return [separator.join(map(str, pick)) for pick in picks]


@pytest.mark.parametrize(
    ("cells", "dialect"),
    [
        (lists_of(range(101, 110), [2]), {}),
        (lists_of(range(101, 130), [1, 2, 3], " "), {}),
        (lists_of(range(100, 1000), [1, 3, 4]), {}),
        (lists_of(range(21, 30), [1, 2]), {}),
        (lists_of(range(1000, 9999), [2]), {}),
        (lists_of(range(101, 110), [1, 2]), {"sep": ";", "decimal": ","}),
    ],
)
def test_a_list_of_ids_is_no_number(cksmote, cells, dialect):
    out = stored(cksmote, cells, **dialect).to_pylist()
    assert out[:N] == cells
    assert set(out[N:]) <= set(cells)


@pytest.mark.parametrize(
    "numbers",
    [
        RNG.integers(100_000, 999_999, N),
        RNG.integers(100, 999, N) * 1000 + RNG.choice([500, 900, 950], N),
        RNG.integers(101_100, 101_900, 2 * N),
        [123_456, 789_321, 654_987, 222_333, 415_873],
    ],
)
def test_six_grouped_digits_are_a_number(numbers):
    assert inferred("v", [f"{number:,}" for number in numbers]).role is Role.NUMBER


@pytest.mark.parametrize(
    "numbers",
    [
        RNG.uniform(10, 99, N).round(2),
        RNG.uniform(1, 9, N).round(1),
        RNG.uniform(1.1, 1.9, N).round(4),
        RNG.integers(10, 99, N) + RNG.choice([0.49, 0.95, 0.99], N),
        np.resize([19.99, 29.49, 49.95, 99.95, 95.49], N),
    ],
)
def test_a_decimal_comma_makes_no_list(numbers):
    assert (
        inferred("v", [f"{number:g}".replace(".", ",") for number in numbers]).role is Role.NUMBER
    )


@pytest.mark.parametrize(
    ("negative", "flags"), [("({})", []), ("{}-", []), (" ({}) ", ["--numeric", "v"])]
)
def test_an_accountants_negative_is_read(cksmote, negative, flags):
    cells = [(negative if each < 0 else "{}").format(f"{abs(each):,.2f}") for each in AMOUNTS]
    assert stored(cksmote, cells, *flags).to_pylist()[:N] == AMOUNTS


@pytest.mark.parametrize("negative", ["({})", "{}-"])
def test_an_accountants_negative_may_have_more_digits_than_a_float(cksmote, negative):
    def amounts(negative):
        return [
            negative.format(f"{10**17 + 7**18 * n}.125") if n % 2 else FEES[n] for n in range(N)
        ]

    with_minus = stored(cksmote, amounts("-{}"))
    assert with_minus.type == pa.decimal128(21, 3)
    assert stored(cksmote, amounts(negative)) == with_minus


@pytest.mark.parametrize("negative", ["($1,234.50)", "$(1,234.50)", " $ (1,234.50)", "$1,234.50-"])
def test_an_accountants_negative_may_have_a_currency(negative):
    notation = inferred("v", [*FEES, negative]).notation
    assert notation.read(pa.array([negative])).values.tolist() == [-1234.5]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "1-", "2", "2-", "3", "3-"],
        [f"({fee})" for fee in FEES],
        ["-1.5", *FEES[:40], *(f"({fee})" for fee in FEES[40:80])],
    ],
)
def test_other_brackets_and_dashes_are_no_signs(cells):
    assert inferred("v", cells * 4).notation is None


@pytest.mark.parametrize("placeholder", ["unknown", "<15", "\u2013"])
def test_a_measurement_may_have_a_placeholder_in_many_rows(placeholder):
    assert inferred("v", FEES + [placeholder] * 30).role is Role.NUMBER


def test_whole_numbers_beside_a_common_word_may_be_codes():
    cells = [str(20 + n % 40) for n in range(N)] + ["other"] * 30
    assert inferred("route", cells).role is Role.CATEGORY


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["$5", "€7", "$9"], "numbers in different units"),
        (["35%", "0.4", "12%"], "numbers in different units"),
        (["35%", "40", "12%", "0"], "numbers"),
        (["$5", "7", "$9"], "numbers"),
        ([f"{fee} kg" for fee in FEES], "numbers mixed with text"),
        ([f"USD {fee}" for fee in FEES], "numbers mixed with text"),
    ],
)
def test_numbers_on_different_scales_are_not_interpolated(cells, reason):
    assert inferred("v", cells).reason == reason


def test_a_number_too_small_for_a_float_never_becomes_zero(cksmote):
    table = floats((90, 30), 1)
    table["p"] = np.where(table.label == table.label.mode()[0], FEES, ["1e-400", "2e-400"] * 60)
    cksmote.ok("ck-smote", save(table), "-o", "out.parquet")
    assert set(load("out.parquet").p[N:]) == {"1e-400", "2e-400"}


@pytest.mark.parametrize(("spelling", "slip"), [("${}.50", "€5"), ("{}.5%", "1")])
def test_one_cell_in_another_unit_leaves_a_number_column(spelling, slip):
    assert inferred("v", [*map(spelling.format, range(2, 200)), slip]).role is Role.NUMBER
