"""The encoder turns rows into points."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.spatial.distance import pdist

from cksmote_cli.columns.cell_counts import read_cells
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.columns.roles.registry import ROLE_MODULES
from cksmote_cli.columns.scaling import ScalingOptions
from cksmote_cli.options.roles import Role


def points_of(roles, sample, rows=None, *, standardize=True):
    """Fit on the columns in `sample`, and return the points of `rows` or of the sample."""
    names = [f"c{index}" for index in range(len(roles))]
    columns = [
        Column(index, names[index], role, "", Notation() if role is Role.NUMBER else None)
        for index, role in enumerate(roles)
    ]
    cells = pa.record_batch(sample, names=names)
    encoder = Encoder.fit(
        columns, cells, read_cells(columns, cells)[1], ScalingOptions(standardize)
    )
    cells = pa.record_batch(rows or sample, names=names)
    return encoder.transform(cells, read_cells(columns, cells)[1])


def test_every_role_has_a_module():
    assert set(ROLE_MODULES) == set(Role)


def test_numbers_are_standardised_and_a_missing_cell_lies_at_the_mean():
    # The mean is 5 and the standard deviation 2.
    sample = ["2", "4", "4", "4", "5", "5", "7", "9", ""]
    points = points_of([Role.NUMBER], [sample], [["2", "9", "NA", "oops"]])
    assert points.ravel().tolist() == [-1.5, 2, 0, 0]


def test_without_standardising_numbers_are_only_centred():
    assert points_of([Role.NUMBER], [[10, 30]], standardize=False).ravel().tolist() == [-10, 10]


def test_huge_and_constant_columns_give_finite_points():
    points = points_of([Role.NUMBER] * 2, [[1e300, 3e300], [7, 7]])
    assert points.tolist() == [[-1, 0], [1, 0]]


def test_a_wild_value_outside_the_sample_is_clipped():
    assert points_of([Role.NUMBER], [[0.0, 2.0]], [[1e200]]).item() == 1e9


@pytest.mark.parametrize("n_levels", [2, 3, 16])
def test_any_two_levels_are_two_apart(n_levels):
    points = points_of([Role.CATEGORY], [[f"level {n}" for n in range(n_levels)]])
    assert pdist(points) == pytest.approx(2)


def test_many_levels_share_sixteen_dimensions_and_are_about_two_apart():
    points = points_of([Role.CATEGORY], [[f"level {n}" for n in range(100)]])
    assert points.shape == (100, 16)
    assert np.mean(pdist(points) ** 2) == pytest.approx(4, rel=0.02)


def test_missing_and_unseen_levels_lie_at_the_mean():
    # a is at 0 and b at 2, so the mean is 0.5.
    points = points_of([Role.CATEGORY], [["a", "a", "a", "b"]], [["a", " b ", "", "c"]])
    assert points.ravel().tolist() == [-0.5, 1.5, 0, 0]


def test_numbers_come_before_categories_and_other_roles_add_nothing():
    roles = [Role.CATEGORY, Role.ID, Role.NUMBER, Role.CARRY, Role.LABEL]
    points = points_of(roles, [["a", "b"], [1, 2], [30, 10], ["x", "y"], ["no", "yes"]])
    assert points.tolist() == [[1, -1], [-1, 1]]
