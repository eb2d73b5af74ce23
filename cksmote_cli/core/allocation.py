"""Step 3: how the kept clusters share the new rows."""

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.core.method import ClusterStats

# A class row counts by its cluster's purity to this power. With a lower power a model gives more
# false positives, and with a higher one it misses more of the class.
PURITY_POWER = 2
# Above this many rows, a class's overlap with the others is its real shape and not chance, so the
# purity power falls in proportion to the rows.
FULL_PURITY_ROWS = 100
# The purest fifth of a class's rows count alike. Otherwise two rows that happen to lie apart from
# the other classes could make nearly all the new rows.
TOP_PURITY_QUANTILE = 0.8
# Remainders are compared at this many decimals, so that floating-point error breaks no tie.
_REMAINDER_DECIMALS = 9


def shares(
    clusters: ClusterStats, *, rows_power: float, purity_power: float, spread_power: float
) -> FloatArray:
    """Return shares that add up to 1, in proportion to rows^a x purity^p x spread^m.

    The K-means SMOTE paper has a = -1 and p = 0. The C-K-SMOTE paper has a = 1 and p = m = 0.
    A cluster of identical rows has no spread, and is given the smallest spread of the others.
    """
    positive_spreads = clusters.spread[clusters.spread > 0]
    spread = np.maximum(clusters.spread, positive_spreads.min() if len(positive_spreads) else 1)
    top_purity = np.quantile(
        clusters.purity, TOP_PURITY_QUANTILE, weights=clusters.n_class_rows, method="inverted_cdf"
    )
    # In logarithms, because a spread to the power of 600 features overflows.
    log_weights = (
        rows_power * np.log(clusters.n_class_rows)
        + purity_power * np.log(np.minimum(clusters.purity, top_purity))
        + spread_power * np.log(spread / spread.max())
    )
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def purity_power(kept: ClusterStats) -> float:
    """Return how strongly purity weighs on the shares of a class with these kept clusters."""
    return PURITY_POWER * min(1, FULL_PURITY_ROWS / int(kept.n_class_rows.sum()))


def largest_remainder_quotas(shares: FloatArray, total: int) -> IntArray:
    """Round shares of `total` to whole numbers that add up to exactly `total`."""
    exact = shares * total
    quotas: IntArray = np.floor(exact).astype(np.int64)
    by_remainder = np.argsort(np.round(quotas - exact, _REMAINDER_DECIMALS), kind="stable")
    quotas[by_remainder[: total - quotas.sum()]] += 1
    return quotas
