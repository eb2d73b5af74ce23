"""Step 3: how the kept clusters share the new rows."""

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core.method import ClusterStats

# A class row counts by its cluster's purity to this power. This scores better than any threshold
# does: 1 gives more false positives, and 2 misses more of the class.
PURITY_POWER = 1.5
# Above this many rows, a class's overlap with the others is its real shape and not chance, so the
# purity power falls in proportion to the rows.
SMALL_CLASS_ROWS = 500
# No cluster gets more than this multiple of its share of the kept class rows. Without a cap, a
# few scattered rows form the sparsest cluster and make most of the new rows.
SHARE_CAP = 3.0
# Remainders are compared at this many decimals, so that floating-point error breaks no tie.
_REMAINDER_DECIMALS = 9


def log_sparsity(clusters: ClusterStats, exponent: float) -> FloatArray:
    """Return log(1 / density) of each cluster, where density is rows / spread^exponent.

    A cluster of identical rows has no spread, and is given the smallest spread of the others. If
    no cluster has any spread, the result is log(rows).
    """
    log_rows = np.log(clusters.n_class_rows)
    positive_spreads = clusters.spread[clusters.spread > 0]
    if not len(positive_spreads):
        return log_rows
    spread = np.maximum(clusters.spread, positive_spreads.min())
    return np.asarray(exponent * np.log(spread) - log_rows)


def softmax(log_weights: FloatArray) -> FloatArray:
    """Return the weights as fractions of their sum, computed so that none overflows."""
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def size_caps(clusters: ClusterStats) -> FloatArray:
    """Return the largest share that each cluster's size allows."""
    return np.asarray(SHARE_CAP * clusters.n_class_rows / clusters.n_class_rows.sum())


def purity_weighted_shares(clusters: ClusterStats) -> FloatArray:
    """Share by cluster size, where rows that lie among other classes count for less."""
    purity = clusters.ratio / (1 + clusters.ratio)
    power = PURITY_POWER * min(1, SMALL_CLASS_ROWS / int(clusters.n_class_rows.sum()))
    log_weights = np.log(clusters.n_class_rows) + power * np.log(purity)
    return capped_shares(log_weights, size_caps(clusters))


def capped_shares(log_weights: FloatArray, caps: FloatArray) -> FloatArray:
    """Share by weight, giving what a cluster has above its cap to the others.

    The caps must add up to more than 1.
    """
    shares = softmax(log_weights)
    is_capped = np.zeros(len(shares), bool)
    while (shares > caps).any():
        is_capped |= shares > caps
        shares[is_capped] = caps[is_capped]
        shares[~is_capped] = (1 - caps[is_capped].sum()) * softmax(log_weights[~is_capped])
    return shares


def largest_remainder_quotas(shares: FloatArray, total: int) -> IntArray:
    """Round shares of `total` to whole numbers that add up to exactly `total`."""
    exact = shares * total
    quotas: IntArray = np.floor(exact).astype(np.int64)
    by_remainder = np.argsort(np.round(quotas - exact, _REMAINDER_DECIMALS), kind="stable")
    quotas[by_remainder[: total - quotas.sum()]] += 1
    return quotas
