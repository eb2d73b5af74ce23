"""Each step of the methods, against values worked out by hand, a plain loop or scikit-learn."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from sklearn import cluster as sklearn_cluster
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestNeighbors

from cksmote_cli.core import allocation, distances, filtering, neighbors
from cksmote_cli.core.canopy import Canopies
from cksmote_cli.core.clustering import Clustering, kmeans, kmeans_plusplus
from cksmote_cli.core.distances import all_distances
from cksmote_cli.core.interpolation import Interpolation, shortened_gap_limit
from cksmote_cli.core.merging import merge_lone_rows
from cksmote_cli.core.method import ClassRows, ClusterStats

seeds = st.integers(0, 2**32 - 1)


def stats(class_rows, other_rows=None, spread=None):
    zeros = [0] * len(class_rows)
    return ClusterStats(
        np.array(class_rows),
        np.array(other_rows or zeros),
        np.array(spread or zeros, float),
    )


def inverse_density_shares(clusters, exponent):
    return allocation.shares(clusters, rows_power=-1, purity_power=0, spread_power=exponent)


def test_a_ratio_adds_one_to_both_counts():
    assert stats([9, 0, 3], [4, 9, 3]).ratio.tolist() == [2, 0.1, 1]


def test_a_cluster_is_kept_from_the_threshold_up_if_it_has_two_rows():
    verdicts = filtering.cluster_verdicts(stats([9, 3, 3, 1, 0], [4, 3, 4, 0, 0]), 1)
    assert verdicts == ["kept", "kept", "ratio too low", "one class row", "no class rows"]


def test_the_relative_threshold_follows_the_rarest_growing_class():
    # The ratio of the last class is 10 / 1000.
    assert filtering.relative_threshold(np.array([900, 99, 9]), [1, 2]) == 0.004
    assert filtering.relative_threshold(np.array([900, 9]), [0]) == 1


def test_clusters_share_by_inverse_density():
    # Densities 4 / 1^2 and 2 / 2^2 give sparsities 1/4 and 2.
    shares = inverse_density_shares(stats([4, 2], spread=[1, 2]), 2)
    assert shares == pytest.approx([1 / 9, 8 / 9])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_600_features_neither_overflow_nor_vanish(unit):
    clusters = stats([5, 5], spread=[unit, unit * 2 ** (1 / 600)])
    assert inverse_density_shares(clusters, 600) == pytest.approx([1 / 3, 2 / 3])


def test_identical_rows_get_the_smallest_spread_of_the_others():
    assert inverse_density_shares(stats([2, 6], spread=[0, 3]), 1) == pytest.approx([0.75, 0.25])
    assert inverse_density_shares(stats([2, 6], spread=[0, 0]), 1) == pytest.approx([0.75, 0.25])


def test_a_share_is_rows_times_purity_times_spread():
    # Purities 3/4 and 1/4 give weights of 2 * 9/16 * 4 and 4 * 1/16 * 2.
    clusters = stats([2, 4], [0, 14], spread=[16, 4])
    shares = allocation.shares(clusters, rows_power=1, purity_power=2, spread_power=0.5)
    assert shares == pytest.approx([0.9, 0.1])


def test_a_large_class_has_a_lower_purity_power_and_shorter_gaps():
    assert [allocation.purity_power(stats([n, n])) for n in (5, 50, 200)] == [2, 2, 0.5]
    sizes = (5, 30, 60, 150, 10**6)
    assert [shortened_gap_limit(n, toward_centres=False) for n in sizes] == [1, 1, 0.5, 0.2, 0.2]
    assert [shortened_gap_limit(n, toward_centres=True) for n in sizes] == [0.5] * 3 + [0.2] * 2


@pytest.mark.parametrize(
    ("except_outliers", "cluster", "n_other_rows"),
    [(True, [0, 0, 0, 0, 1], [3, 4]), (False, [0] * 5, [7])],
)
def test_a_lone_row_brings_its_cluster_to_its_neighbours(except_outliers, cluster, n_other_rows):
    points = np.array([[0.0], [1], [2], [4], [50]])
    rows = ClassRows(points, np.array([0, 0, 0, 1, 2]), np.array([1, 2, 4]))
    merged = merge_lone_rows(rows, except_outliers=except_outliers)
    assert (merged.cluster.tolist(), merged.n_other_rows.tolist()) == (cluster, n_other_rows)


def test_quotas_go_by_largest_remainder():
    quotas = allocation.largest_remainder_quotas
    assert quotas(np.array([0.46, 0.0, 0.33, 0.21]), 10).tolist() == [5, 0, 3, 2]
    assert quotas(np.full(3, 1 / 3), 4).tolist() == [2, 1, 1]


@given(st.lists(st.floats(1e-6, 1), min_size=1, max_size=30), st.integers(0, 10**9))
def test_quotas_add_up_and_each_is_within_a_row_of_its_share(weights, total):
    shares = np.array(weights) / sum(weights)
    quotas = allocation.largest_remainder_quotas(shares, total)
    assert quotas.sum() == total
    assert np.abs(quotas - shares * total).max() <= 1


@given(seeds, st.floats(0.3, 2))
def test_canopy_matches_a_plain_loop(seed, t2):
    points = np.random.default_rng(seed).normal(size=(60, 3))
    remaining, expected = points.tolist(), []
    while remaining:
        first = remaining[0]
        expected.append(np.mean([p for p in remaining if math.dist(p, first) <= 1.5 * t2], axis=0))
        remaining = [p for p in remaining if math.dist(p, first) > t2]
    np.testing.assert_allclose(Canopies(points).centres(1.5 * t2, t2), expected)


def test_kmeans_finds_the_means_and_drops_an_empty_cluster():
    points = np.array([[0.0], [2], [10], [14]])
    assert kmeans(points, np.array([[3.0], [99], [9]])).tolist() == [[1], [12]]


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_converges_to_scikit_learns_centres(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(1500, 4))
    start = kmeans_plusplus(points, 12, rng)
    theirs = sklearn_cluster.KMeans(12, init=start, n_init=1, tol=0).fit(points).cluster_centers_
    np.testing.assert_allclose(kmeans(points, start), theirs)
    assert not np.allclose(kmeans(points, start, quick=True), theirs)


def test_starting_rows_are_distinct_even_when_rows_repeat():
    points = np.repeat([[0.0], [1], [5]], 30, axis=0)
    assert sorted(kmeans_plusplus(points, 8, np.random.default_rng(0)).ravel()) == [0, 1, 5]


def test_starting_rows_are_drawn_as_often_as_scikit_learn_draws_them():
    points, n_draws = np.array([[0.0], [1], [3], [7]]), 2000
    rng, random_state = np.random.default_rng(0), np.random.RandomState(0)
    ours, theirs = Counter(), Counter()
    for _ in range(n_draws):
        ours[tuple(kmeans_plusplus(points, 3, rng).ravel())] += 1
        drawn, _ = sklearn_cluster.kmeans_plusplus(
            points, 3, random_state=random_state, n_local_trials=1
        )
        theirs[tuple(drawn.ravel())] += 1
    # Chance gives a total variation distance of about 0.04, and unsquared distances give 0.2.
    assert sum(abs(ours[key] - theirs[key]) for key in ours | theirs) / (2 * n_draws) < 0.08


@given(seeds, st.integers(2, 1200), st.integers(1, 8), st.integers(1, 7))
def test_neighbours_are_scikit_learns(seed, n_rows, n_features, n_neighbors):
    points = np.random.default_rng(seed).normal(100, 1, (n_rows, n_features))
    n_neighbors = min(n_neighbors, n_rows - 1)
    search = NearestNeighbors(n_neighbors=n_neighbors, algorithm="kd_tree").fit(points)
    expected = search.kneighbors(return_distance=False)
    assert (neighbors.nearest_neighbors(points, n_neighbors) == expected).all()
    assert (neighbors.nearest_other_row(points, np.arange(2)) == expected[:2, 0]).all()


def test_the_nearest_centre_is_scikit_learns():
    points, centres = np.split(np.random.default_rng(0).normal(size=(1300, 5)), [1270])
    expected = pairwise_distances_argmin(points, centres)
    assert (distances.nearest_target(points, centres) == expected).all()


def test_mean_distance_is_over_all_pairs():
    points = np.array([[0, 0], [3, 4], [6, 8.0]])
    assert distances.mean_pairwise_distance(points) == pytest.approx(20 / 3)


def test_sampled_mean_distance_is_within_a_percent_or_two():
    points = np.random.default_rng(0).exponential(size=(600, 4))
    exact = np.mean([math.dist(*pair) for pair in combinations(points.tolist(), 2)])
    assert distances.mean_pairwise_distance(points) == pytest.approx(exact, rel=0.02)


def test_a_row_is_never_its_own_neighbour_among_duplicates():
    found = neighbors.nearest_neighbors(np.zeros((6, 2)), 5)
    assert [sorted(row) for row in found.tolist()] == [
        [j for j in range(6) if j != i] for i in range(6)
    ]


def test_neighbours_sought_in_parts_are_nearly_as_near(monkeypatch):
    points = np.random.default_rng(0).normal(size=(2000, 4))

    def mean_length():
        found = points[neighbors.nearest_neighbors(points, 5)]
        return np.linalg.norm(points[:, None] - found, axis=2).mean()

    exact = mean_length()
    monkeypatch.setattr(neighbors, "EXACT_SEARCH_ROWS", 500)
    assert exact < mean_length() < 1.08 * exact


def test_seed_rows_take_turns_and_a_range_does_not_change_a_row():
    members = [np.array([0, 2, 4]), np.array([1]), np.array([3, 5])]
    plan = Interpolation.plan(members, np.array([7, 0, 4]), None, np.random.default_rng(0))
    whole, part = plan.recipe(0, 11), plan.recipe(5, 9)
    uses = np.bincount(whole.seed_row)
    assert (sorted(uses[[0, 2, 4]]), uses[1], *uses[[3, 5]]) == ([2, 2, 3], 0, 2, 2)
    assert (part.gap == whole.gap[5:9]).all()
    assert (part.seed_row == whole.seed_row[5:9]).all()


def test_all_distances_are_scipys_and_zero_between_equal_rows():
    points = np.random.default_rng(0).normal(1000, 1, (60, 30)).astype("f4")
    points[30:] = points[:30]
    np.testing.assert_allclose(all_distances(points), squareform(pdist(points)), rtol=1e-9)


@pytest.mark.parametrize("n_targets", [1, 7, 300])
def test_of_equally_near_targets_the_first_wins(n_targets):
    rng = np.random.default_rng(0)
    targets = rng.integers(0, 4, (n_targets, 3)).astype(np.float32)
    points = rng.integers(0, 4, (5000, 3)).astype(np.float32)
    expected = ((points[:, None] - targets) ** 2).sum(axis=2).argmin(axis=1)
    assert (distances.nearest_target(points, targets) == expected).all()


def test_a_small_radius_far_from_the_origin_counts_the_rows_within_it():
    rng = np.random.default_rng(0)
    centre = np.full((1, 4), 500, np.float32)
    points = centre + rng.normal(0, 0.01, (1000, 4)).astype(np.float32)
    expected = np.linalg.norm(points - centre, axis=1) <= 0.02
    assert 0.2 < expected.mean() < 0.8
    assert (Clustering(centre, {}, np.array([0.02])).assign(points)[1] == expected).all()
