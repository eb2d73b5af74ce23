"""How many decimals some values need, and how many a class gets."""

import numpy as np
import pytest

from cksmote_cli.columns.numbers.precision import Precision, class_decimals, precisions


def precision_of(values, float_type="f8"):
    return precisions(np.array([values], float), np.dtype(float_type))[0]


@pytest.mark.parametrize(
    ("values", "decimals"),
    [
        ([1, 20, 300], 0),
        ([1.5, 2.25, 3], 2),
        ([0.1 + 0.2, 0.7], 1),
        ([1 / 3, 2 / 3, 1 / 7], None),
        ([1.5] * 9 + [11.4333333333333], 1),
        ([1.5] * 8 + [11.4333333333333] * 2, 13),
        ([1.5] * 198 + [1.23456] * 2, 1),
        ([1.5] * 197 + [1.23456] * 3, 5),
        ([1.5] * 199 + [1.2345], 4),
    ],
)
def test_values_need_their_most_decimals_apart_from_a_few_wild_ones(values, decimals):
    assert precision_of(values).decimals == decimals


@pytest.mark.parametrize("decimals", range(19))
def test_every_number_of_decimals_is_found(decimals):
    assert (
        precision_of([float(f"{units}e-{decimals}") for units in (7, -1234)]).decimals == decimals
    )


def test_missing_cells_do_not_count_however_many_a_column_has():
    values = np.full((3, 5000), np.nan)
    values[0], values[1, [7, 4000]] = 0.5, [1.25, 3]
    found = precisions(values, np.dtype("f8"))
    assert [(each.decimals, each.n_values) for each in found] == [(1, 500), (2, 2), (0, 0)]


def test_single_floats_are_judged_in_single_precision():
    values = np.array([0.1, 2.7], "f4").astype("f8")
    assert precision_of(values, "f4").decimals == 1


def test_large_values_leave_room_for_fewer_decimals():
    # Thirteen whole digits, of the fifteen that a double keeps.
    assert precision_of([2e12, 3e12]).max_decimals == 2


@pytest.mark.parametrize(
    ("own", "n_values", "column", "expected"),
    [
        (0, 50, 2, 2),
        (3, 50, 1, 3),
        (0, 50, 4, 0),
        (0, 9, 4, 4),
        (1, 10, None, 1),
        (1, 9, None, None),
        (None, 50, 2, None),
    ],
)
def test_a_class_borrows_decimals_unless_its_own_values_clearly_differ(
    own, n_values, column, expected
):
    assert class_decimals(Precision(own, n_values, 12), Precision(column, 500, 12)) == expected
