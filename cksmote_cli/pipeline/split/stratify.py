"""Deal rows, or whole groups of rows, into a test set or into folds that keep the class shares.

Classes are numbered from the largest, and a negative class is an unlabelled row.
"""

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer]
Mask = NDArray[np.bool_]

# A group with over this share of the rows wanted from a class is held out only if the smaller
# groups are too few: a test set should not be one subject.
_LARGE_GROUP_SHARE = 0.5
# The search for better class shares looks at this many groups on each side, for so many steps.
_SEARCH_GROUPS = 300
_SEARCH_STEPS = 100


def choose_test_rows(
    classes: Integers,
    groups: Integers | None,
    share: float,
    rng: np.random.Generator,
    preferred: Mask | None = None,
) -> Mask:
    """Mark `share` of each class, as nearly as whole groups allow.

    The rarest class chooses first, among the groups that hold any of its rows, and never gives up
    all of them. `preferred` marks the groups to take before any other.
    """
    by_row = groups is None
    if groups is None:
        groups = np.arange(len(classes), dtype=np.min_scalar_type(len(classes)))
    held, decided, is_large = np.zeros((3, int(groups.max()) + 1), bool)
    totals = np.bincount(classes[classes >= 0])
    targets = np.maximum(np.rint(share * totals), totals > 2)
    if not by_row:
        is_large = np.bincount(groups) > max(_LARGE_GROUP_SHARE * targets.sum(), 1)
    for which in reversed(range(len(totals))):
        own, sizes = np.unique(groups[classes == which], return_counts=True)
        already = int(sizes[held[own]].sum())
        wanted = targets[which] - already
        order = rng.permutation(np.flatnonzero(~decided[own]))
        if preferred is not None:
            order = order[np.argsort(~preferred[own[order]], kind="stable")]
        order = order[np.argsort(is_large[own[order]], kind="stable")]
        taken = np.cumsum(sizes[order])
        chosen = (taken - sizes[order] / 2 < wanted) & (already + taken < totals[which])
        if not already and wanted > 0 and len(order) > 1:
            chosen[0] = True
        held[own[order[chosen]]] = True
        decided[own] = True
    if not by_row:
        held = _improve_shares(classes, groups, held, targets, rng)
    return np.asarray(held[groups])


def _class_sizes(classes: Integers, groups: Integers, wanted: Integers) -> NDArray[np.float64]:
    """Return the (wanted groups, classes) numbers of rows."""
    n_classes = int(classes.max()) + 1
    place = np.full(int(groups.max()) + 1, -1)
    place[wanted] = np.arange(len(wanted))
    rows = (place[groups] >= 0) & (classes >= 0)
    counts = np.bincount(
        place[groups[rows]] * n_classes + classes[rows], minlength=len(wanted) * n_classes
    )
    return counts.reshape(len(wanted), n_classes).astype(float)


def _improve_shares(
    classes: Integers,
    groups: Integers,
    held: Mask,
    targets: NDArray[np.float64],
    rng: np.random.Generator,
) -> Mask:
    """Move one or two groups at a time to the other side, while that brings `targets` nearer."""
    totals = np.bincount(classes[classes >= 0])
    counts = np.bincount(classes[held[groups] & (classes >= 0)], minlength=len(totals))
    if (counts == targets).all():
        return held
    movable = np.concatenate(
        [rng.permutation(np.flatnonzero(side))[:_SEARCH_GROUPS] for side in (held, ~held)]
    )
    sizes = _class_sizes(classes, groups, movable)
    # The last row of `moves` moves nothing, so that a pair of moves may be a single one.
    moves = np.vstack([np.where(held[movable, None], -sizes, sizes), np.zeros(len(totals))])
    # The error is a chi-square: the squared gap of each class, over its target. These weights
    # are whole numbers, which keeps the sums exact whatever order a matrix product adds them in.
    weights = np.rint(targets.max() / targets.clip(min=1))
    is_moved = np.zeros(len(moves), bool)
    for _ in range(_SEARCH_STEPS):
        weighted = moves * weights
        single = (weighted * (2 * (counts - targets) + moves)).sum(axis=1)
        change = single[:, None] + single + 2 * weighted @ moves.T
        np.fill_diagonal(change, 0)
        pair = _best_pair(change, moves, counts, totals)
        if pair is None:
            break
        counts = counts + moves[pair].sum(axis=0)
        moves[pair] *= -1
        is_moved[pair] ^= True
    improved = held.copy()
    improved[movable[is_moved[:-1]]] ^= True
    return improved


def _best_pair(
    change: NDArray[np.float64], moves: NDArray[np.float64], counts: Integers, totals: Integers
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
    classes: Integers, groups: Integers, n_folds: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Return a fold for each row, so that groups stay whole and each class is spread evenly.

    The groups that weigh most in their classes go first, each to the fold that has least of them.
    """
    present, groups = np.unique(groups, return_inverse=True)
    shares = _class_sizes(classes, groups, np.arange(len(present)))
    shares /= shares.sum(axis=0).clip(min=1)
    # Sizes within a factor of two count as equal, so that each repeat deals the groups anew.
    order = rng.permutation(len(present))
    order = order[np.argsort(-np.floor(np.log2(shares[order].max(axis=1))), kind="stable")]
    loads = np.zeros((n_folds, shares.shape[1]))
    folds = np.zeros(len(present), np.intp)
    for group in order:
        folds[group] = np.lexsort((loads.sum(axis=1), (loads * shares[group]).sum(axis=1)))[0]
        loads[folds[group]] += shares[group]
    return folds[groups]
