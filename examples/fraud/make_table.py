"""Generate a year of made-up card payments, in order of time: make_table.py FILE [ROWS]"""

import sys

import numpy as np
import pandas as pd

ROWS_PER_CUSTOMER = 20
SECONDS_PER_YEAR = 365 * 24 * 3600
# Each kind of merchant with its share of the payments, and what it adds to the log-odds of fraud.
MERCHANTS = {
    "groceries": (0.35, -1.0),
    "fuel": (0.15, 0.0),
    "restaurants": (0.2, -0.5),
    "clothing": (0.12, 0.0),
    "travel": (0.08, 0.8),
    "electronics": (0.1, 1.5),
}


def payments(n_rows: int) -> pd.DataFrame:
    """About 0.6% are fraud: large online payments at night, and bursts far from home."""
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.integers(SECONDS_PER_YEAR, size=n_rows))
    hour = seconds // 3600 % 24
    customer = rng.integers(n_rows // ROWS_PER_CUSTOMER, size=n_rows)
    shares, merchant_risk = np.array(list(MERCHANTS.values())).T
    merchant = rng.choice(len(MERCHANTS), n_rows, p=shares)
    channel = rng.choice(["shop", "online", "phone"], n_rows, p=[0.65, 0.3, 0.05])
    cents = np.rint(rng.lognormal(8, 1.1, n_rows)) + 50
    cents_before = np.rint(rng.lognormal(12, 0.9, n_rows))
    distance = rng.lognormal(2, 1.3, n_rows).round(1)
    n_recent = rng.poisson(1.5, n_rows)
    log_odds = (
        merchant_risk[merchant]
        + 4.5 * ((channel == "online") & (hour < 6) & (cents > 6000))
        + 5 * ((distance > 50) & (n_recent > 2))
        + 0.4 * np.log(cents / 3000)
        - 6.8
    )
    return pd.DataFrame(
        {
            "payment_id": np.arange(n_rows) + 10_000_000,
            "timestamp": np.datetime64("2025-01-01T00:00:00") + seconds,
            "customer_id": "C" + pd.Series(customer + 100_000).astype(str),
            "merchant": np.array(list(MERCHANTS))[merchant],
            "channel": channel,
            "hour": hour,
            "amount": cents / 100,
            "balance_before": cents_before / 100,
            "balance_after": (cents_before - cents) / 100,
            "km_from_home": distance,
            "payments_last_day": n_recent,
            "is_fraud": (rng.random(n_rows) < 1 / (1 + np.exp(-log_odds))).astype(int),
        }
    )


if __name__ == "__main__":
    size = int(sys.argv[2]) if sys.argv[2:] else 2_000_000
    payments(size).to_csv(sys.argv[1], index=False, lineterminator="\n")
