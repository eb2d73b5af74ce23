"""Each step of the methods, against values worked out by hand or a plain loop."""

import math
from itertools import combinations

import numpy as np
import pytest

from cksmote_cli.core import allocation, distances, filtering
from cksmote_cli.core.canopy import Canopies
from cksmote_cli.core.clustering import kmeans, spread_out_rows
from cksmote_cli.core.interpolation import interpolate


def test_a_ratio_adds_one_to_both_counts():
    assert filtering.ratios(np.array([9, 0, 3]), np.array([4, 9, 3])).tolist() == [2, 0.1, 1]


def test_a_cluster_is_kept_from_the_threshold_up_if_it_has_two_rows():
    verdicts = filtering.judge(np.array([9, 3, 3, 1, 0]), np.array([2, 1, 0.99, 2, 1]), 1)
    assert verdicts.tolist() == ["kept", "kept", "ratio too low", "one class row", "no class rows"]


def test_an_auto_threshold_lets_the_best_usable_cluster_pass():
    assert filtering.passable(np.array([1, 2, 5]), np.array([2, 0.01, 0.02]), 0.5) == 0.02


def test_clusters_share_by_inverse_density():
    # Densities 4 / 1^2 and 2 / 2^2 give sparsities 1/4 and 2.
    weight = allocation.log_sparsity(np.array([4, 2]), np.array([1.0, 2.0]), 2)
    assert allocation.shares(weight) == pytest.approx([1 / 9, 8 / 9])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_600_features_neither_overflow_nor_vanish(unit):
    weight = allocation.log_sparsity(np.array([5, 5]), unit * np.array([1, 2 ** (1 / 600)]), 600)
    assert allocation.shares(weight) == pytest.approx([1 / 3, 2 / 3])


def test_identical_rows_weigh_as_the_tightest_cluster_or_else_by_size():
    def shares(spread):
        return allocation.shares(allocation.log_sparsity(np.array([2, 6]), np.array(spread), 1))

    assert shares([0.0, 3.0]) == pytest.approx([0.75, 0.25])
    assert shares([0.0, 0.0]) == pytest.approx([0.25, 0.75])


def test_what_a_capped_cluster_gives_up_goes_to_the_others_by_weight():
    share = allocation.capped_shares(np.log([97, 1, 2]), np.array([0.06, 1, 1]))
    assert share == pytest.approx([0.06, 0.94 / 3, 0.94 * 2 / 3])


def test_a_fair_share_fades_with_purity_but_less_in_a_large_class():
    ratio = np.array([4 / 5, 1 / 8])  # purities 4/9 and 1/9, whose powers of 1.5 are 8/27 and 1/27
    assert allocation.fair_shares(np.array([10, 20]), ratio) == pytest.approx([0.8, 0.2])
    assert allocation.fair_shares(np.array([500, 1000]), ratio) == pytest.approx([0.5, 0.5])


def test_quotas_go_by_largest_remainder():
    assert allocation.quotas(np.array([0.46, 0.0, 0.33, 0.21]), 10).tolist() == [5, 0, 3, 2]
    assert allocation.quotas(np.full(3, 1 / 3), 4).tolist() == [2, 1, 1]


@pytest.mark.parametrize("seed", range(10))
def test_canopy_matches_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    points, t2 = rng.normal(size=(80, 3)), rng.uniform(0.3, 2)
    remaining, expected = points.tolist(), []
    while remaining:
        first = remaining[0]
        expected.append(np.mean([p for p in remaining if math.dist(p, first) <= 1.5 * t2], axis=0))
        remaining = [p for p in remaining if math.dist(p, first) > t2]
    np.testing.assert_allclose(Canopies.of(points).centres(1.5 * t2, t2), expected)


def test_kmeans_finds_the_means_and_drops_an_empty_cluster():
    points = np.array([[0.0], [2], [10], [14]])
    assert kmeans(points, np.array([[3.0], [99], [9]])).tolist() == [[1], [12]]


def test_starting_rows_are_distinct_even_when_rows_repeat():
    points = np.repeat([[0.0], [1], [5]], 30, axis=0)
    assert sorted(spread_out_rows(points, 8, np.random.default_rng(0)).ravel()) == [0, 1, 5]


def test_mean_distance_is_over_all_pairs():
    assert distances.mean_distance(np.array([[0, 0], [3, 4], [6, 8.0]])) == pytest.approx(20 / 3)


def test_sampled_mean_distance_is_within_a_percent_or_two():
    points = np.random.default_rng(0).exponential(size=(600, 4))
    exact = np.mean([math.dist(*pair) for pair in combinations(points.tolist(), 2)])
    assert distances.mean_distance(points) == pytest.approx(exact, rel=0.02)


def test_a_row_is_never_its_own_neighbour_among_duplicates():
    found = distances.neighbours(np.zeros((6, 2)), 5)
    assert [sorted(row) for row in found.tolist()] == [
        [j for j in range(6) if j != i] for i in range(6)
    ]


def test_neighbours_sought_in_parts_are_nearly_as_near(monkeypatch):
    points = np.random.default_rng(0).normal(size=(2000, 4))

    def mean_length():
        return np.linalg.norm(
            points[:, None] - points[distances.neighbours(points, 5)], axis=2
        ).mean()

    exact = mean_length()
    monkeypatch.setattr(distances, "EXACT_NEIGHBOUR_ROWS", 500)
    assert exact < mean_length() < 1.08 * exact


def test_seeds_take_turns_and_a_range_does_not_change_a_row():
    members = [np.array([0, 2, 4]), np.array([1]), np.array([3, 5])]
    plan = interpolate(members, np.array([7, 0, 4]), None, np.random.default_rng(0))
    whole, part = plan.recipe(0, 11, slice(None)), plan.recipe(5, 9, slice(None))
    uses = np.bincount(whole.seed)
    assert (sorted(uses[[0, 2, 4]]), uses[1], *uses[[3, 5]]) == ([2, 2, 3], 0, 2, 2)
    assert (part.gap == whole.gap[5:9]).all()
    assert (part.seed == whole.seed[5:9]).all()
