"""Number columns in distances, and the centres of clusters."""

import numpy as np
import pytest

from cksmote_cli.columns.new_cells.centres import Centres
from cksmote_cli.columns.scaling import MISSING_DISTANCE, Scaling
from cksmote_cli.core.safeguards import DEFAULT


def scaled(*columns):
    numbers = np.array(columns, float)
    scaling = Scaling.fit(numbers, DEFAULT.scaling)
    points = np.empty((scaling.n_dimensions, numbers.shape[1]), "f4")
    scaling.transform(None, numbers, points)
    return scaling, points


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_column_without_a_long_tail_is_only_standardised(rng):
    columns = [rng.normal(size=2000), rng.random(2000), rng.exponential(size=2000)]
    columns.append(rng.random(2000) < 0.02)
    expected = [(column - column.mean()) / column.std() for column in columns]
    np.testing.assert_allclose(scaled(*columns)[1], expected, atol=1e-5)


@pytest.mark.parametrize("huge", [1e4, 1e12, -1e300])
def test_one_huge_value_does_not_flatten_its_column(rng, huge):
    _, (points,) = scaled(np.append(rng.normal(size=2000), huge))
    assert points[:-1].std() > 0.6
    assert abs(points[-1]) > 10


def test_a_far_off_group_stays_far_off(rng):
    _, (points,) = scaled(np.append(rng.normal(size=2000), rng.normal(30, 1, 20)))
    assert points[2000:].min() - points[:2000].max() > 3 * points[:2000].std()


def test_a_change_of_unit_moves_no_point_of_a_long_tail(rng):
    column = rng.lognormal(0, 2, 500).round(1)
    scaling, (before, after) = scaled(column, column * 365.25 + 7)
    assert list(scaling.long_tails) == [0, 1]
    assert (before == after).all()


def test_points_can_be_turned_back_into_values(rng):
    columns = np.array([rng.standard_cauchy(500), rng.normal(50, 3, 500)])
    scaling, points = scaled(*columns)
    np.testing.assert_allclose(scaling.restore(points.T), columns.T, rtol=1e-4, atol=1e-5)


def test_a_missing_cell_differs_from_the_mean_and_equals_another_missing_cell():
    _, points = scaled([1, 2, 3, np.nan, np.nan], [5] * 5)
    assert len(points) == 3
    assert np.linalg.norm(points[:, 3] - points[:, 1]) == pytest.approx(MISSING_DISTANCE)
    assert (points[:, 3] == points[:, 4]).all()


@pytest.mark.parametrize(("use_medians", "expected"), [(True, [3, 7]), (False, [252, 7])])
def test_centres_skip_missing_cells(use_medians, expected):
    centres = Centres.plan(np.array([0, 3, 0, 0, 2, 0, 0]), use_medians=use_medians)
    values = np.array([1001, 7, np.nan, 2, np.nan, 4, 1])
    np.testing.assert_equal(
        centres.of_floats(values[None])[0], [expected[0], np.nan, np.nan, expected[1]]
    )

    integers = np.array([10**30 + int(value) for value in np.nan_to_num(values)], object)
    found, has_centre = centres.of_integers(integers, ~np.isnan(values))
    assert has_centre.tolist() == [True, False, False, True]
    assert (found[has_centre] - 10**30).tolist() == expected


def test_a_rough_median_passes_over_no_long_tail(rng, monkeypatch):
    numbers = rng.lognormal(0, np.linspace(0.05, 1.2, 40)[:, None], (40, 3000))
    long_tails = Scaling.fit(numbers, DEFAULT.scaling).long_tails
    monkeypatch.setattr("cksmote_cli.columns.scaling._SHORT_TAIL_HALF_WIDTHS", 0)
    assert long_tails == Scaling.fit(numbers, DEFAULT.scaling).long_tails
    assert 10 < len(long_tails) < 30
