"""How the kept clusters share the new rows."""

import numpy as np

# No cluster makes more than this multiple of its share of the kept class rows. Without a cap,
# a few scattered rows are the sparsest cluster and write most of the table.
SHARE_CAP = 3.0


def log_sparsity(class_rows: np.ndarray, spread: np.ndarray, exponent: float) -> np.ndarray:
    """log(1 / density), where density is rows / spread^exponent.

    Identical rows count as the tightest cluster that has a spread. If none has, size decides.
    """
    positive = spread[spread > 0]
    if not len(positive):
        return np.asarray(np.log(class_rows))
    return np.asarray(exponent * np.log(np.maximum(spread, positive.min())) - np.log(class_rows))


def shares(log_weight: np.ndarray) -> np.ndarray:
    """Weights as fractions of their sum, computed so that none overflows."""
    weight = np.exp(log_weight - log_weight.max())
    return np.asarray(weight / weight.sum())


def capped_shares(log_weight: np.ndarray, class_rows: np.ndarray) -> np.ndarray:
    """`shares` under the cap. What a capped cluster gives up goes to the others, by weight."""
    cap = SHARE_CAP * class_rows / class_rows.sum()
    share = shares(log_weight)
    capped = np.zeros(len(share), bool)
    while (over := share > cap).any():
        capped |= over
        share[capped] = cap[capped]
        share[~capped] = (1 - cap[capped].sum()) * shares(log_weight[~capped])
    return share


def quotas(share: np.ndarray, total: int) -> np.ndarray:
    """Whole numbers that add up to exactly `total`, by largest remainder."""
    exact = share * total
    quota: np.ndarray = np.floor(exact).astype(np.int64)
    # Rounded, so that remainders that are equal but for float error tie, and go by index.
    order = np.argsort(np.round(quota - exact, 9), kind="stable")
    quota[order[: total - quota.sum()]] += 1
    return quota
