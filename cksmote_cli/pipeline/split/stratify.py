"""Deal rows, or whole groups of rows, into a test set or into folds that keep the class shares.

Classes are numbered from the largest, and a negative class is an unlabelled row.
"""

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray

# A group with over this share of the rows wanted from a class is held out only if the smaller
# groups are too few: a test set should not be one subject.
_LARGE_GROUP_SHARE = 0.5
# A class of this many rows gives the test set at least one, and still has two to grow from.
_MIN_TESTED_CLASS_ROWS = 3
# The search for better class shares looks at this many groups on each side, for so many steps.
_SEARCH_GROUPS = 300
_SEARCH_STEPS = 100


def choose_test_rows(
    classes: IntArray,
    groups: IntArray | None,
    share: float,
    rng: np.random.Generator,
    preferred: BoolArray | None = None,
) -> BoolArray:
    """Mark `share` of each class, as nearly as whole groups allow.

    The rarest class chooses first, among the groups that hold any of its rows, and never gives up
    all of them. `preferred` marks the `groups` to take before others.
    """
    totals = np.bincount(classes[classes >= 0])
    targets = np.maximum(np.rint(share * totals), totals >= _MIN_TESTED_CLASS_ROWS)
    if groups is None:
        rows = np.arange(len(classes), dtype=np.min_scalar_type(len(classes)))
        ranks = np.zeros(len(rows), np.int8)
        return _draw_groups(classes, rows, targets, ranks, rng)
    is_large = np.bincount(groups) > max(_LARGE_GROUP_SHARE * targets.sum(), 1)
    # Small groups come before large ones, and among each the preferred ones come first.
    ranks = np.where(is_large, 2, 0).astype(np.int8)
    if preferred is not None:
        ranks[~preferred] += 1
    is_held = _draw_groups(classes, groups, targets, ranks, rng)
    return _improve_shares(classes, groups, is_held, targets, rng)[groups]


def _draw_groups(
    classes: IntArray,
    groups: IntArray,
    targets: FloatArray,
    ranks: IntArray,
    rng: np.random.Generator,
) -> BoolArray:
    """Mark random groups, lowest rank first, until each class has about its target of rows."""
    is_held = np.zeros(len(ranks), bool)
    is_decided = np.zeros(len(ranks), bool)
    for class_index in reversed(range(len(targets))):
        class_groups, sizes = np.unique(groups[classes == class_index], return_counts=True)
        n_held = int(sizes[is_held[class_groups]].sum())
        n_wanted = targets[class_index] - n_held
        order = rng.permutation(np.flatnonzero(~is_decided[class_groups]))
        order = order[np.argsort(ranks[class_groups[order]], kind="stable")]
        n_taken = np.cumsum(sizes[order])
        comes_nearer = n_taken - sizes[order] / 2 < n_wanted
        leaves_training_rows = n_held + n_taken < sizes.sum()
        is_chosen = comes_nearer & leaves_training_rows
        if not n_held and n_wanted > 0 and len(order) > 1:
            is_chosen[0] = True  # too many test rows are better than none
        is_held[class_groups[order[is_chosen]]] = True
        is_decided[class_groups] = True
    return is_held


def _class_counts(classes: IntArray, groups: IntArray, wanted: IntArray) -> FloatArray:
    """Return the rows of each class in each of the `wanted` groups, as (groups, classes)."""
    n_classes = int(classes.max()) + 1
    position = np.full(int(groups.max()) + 1, -1)
    position[wanted] = np.arange(len(wanted))
    rows = (position[groups] >= 0) & (classes >= 0)
    counts = np.bincount(
        position[groups[rows]] * n_classes + classes[rows], minlength=len(wanted) * n_classes
    )
    return counts.reshape(len(wanted), n_classes).astype(float)


def _improve_shares(
    classes: IntArray,
    groups: IntArray,
    is_held: BoolArray,
    targets: FloatArray,
    rng: np.random.Generator,
) -> BoolArray:
    """Move one or two groups at a time to the other side, while that brings `targets` nearer."""
    totals = np.bincount(classes[classes >= 0])
    counts = np.bincount(classes[is_held[groups] & (classes >= 0)], minlength=len(totals))
    if (counts == targets).all():
        return is_held
    movable = np.concatenate(
        [rng.permutation(np.flatnonzero(side))[:_SEARCH_GROUPS] for side in (is_held, ~is_held)]
    )
    sizes = _class_counts(classes, groups, movable)
    # The last row of `moves` moves nothing, so that a pair of moves may be a single one.
    moves = np.vstack([np.where(is_held[movable, None], -sizes, sizes), np.zeros(len(totals))])
    # The error is a chi-square: the squared gap of each class, over its target. These weights
    # are whole numbers, which keeps the sums exact whatever order a matrix product adds them in.
    weights = np.rint(targets.max() / targets.clip(min=1))
    is_moved = np.zeros(len(moves), bool)
    for _ in range(_SEARCH_STEPS):
        weighted = moves * weights
        # How the error changes with each move alone, and with each pair of moves.
        single = (weighted * (2 * (counts - targets) + moves)).sum(axis=1)
        change = single[:, None] + single + 2 * weighted @ moves.T
        np.fill_diagonal(change, 0)
        pair = _best_pair(change, moves, counts, totals)
        if pair is None:
            break
        counts = counts + moves[pair].sum(axis=0)
        moves[pair] *= -1
        is_moved[pair] ^= True
    improved = is_held.copy()
    improved[movable[is_moved[:-1]]] ^= True
    return improved


def _best_pair(
    change: FloatArray, moves: FloatArray, counts: IntArray, totals: IntArray
) -> list[int] | None:
    """Return the two moves that lower the error most and take no class wholly off a side."""
    untried = change.copy()
    for _ in range(_SEARCH_STEPS):
        first, second = divmod(int(untried.argmin()), len(moves))
        if untried[first, second] >= 0:
            break
        after = counts + moves[first] + moves[second]
        if not (((after == 0) | (after == totals)) & (after != counts)).any():
            return [first, second]
        untried[first, second] = untried[second, first] = 0
    return None


def assign_folds(
    classes: IntArray, groups: IntArray, n_folds: int, rng: np.random.Generator
) -> IntArray:
    """Return a fold for each row, so that groups stay whole and each class is spread evenly.

    The groups that weigh most in their classes go first, each to the fold that has least of them.
    """
    present, groups = np.unique(groups, return_inverse=True)
    shares = _class_counts(classes, groups, np.arange(len(present)))
    shares /= shares.sum(axis=0).clip(min=1)
    # Sizes within a factor of two count as equal, so that each repeat deals the groups anew.
    order = rng.permutation(len(present))
    magnitudes = np.floor(np.log2(shares.max(axis=1)))
    order = order[np.argsort(-magnitudes[order], kind="stable")]
    loads = np.zeros((n_folds, shares.shape[1]))
    folds = np.zeros(len(present), np.intp)
    for group in order:
        load_of_its_classes = (loads * shares[group]).sum(axis=1)
        folds[group] = np.lexsort((loads.sum(axis=1), load_of_its_classes))[0]  # last key first
        loads[folds[group]] += shares[group]
    return folds[groups]
