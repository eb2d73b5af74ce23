"""Generate churn.csv and blobs.csv beside this script, or in the folder given."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs


def churn(n_rows: int = 1200) -> pd.DataFrame:
    """Made-up subscribers. Those who leave are mostly new and unhappy, or old and overcharged."""
    rng = np.random.default_rng(0)
    plan = rng.choice(["basic", "plus", "pro"], n_rows, p=[0.5, 0.3, 0.2])
    months = rng.integers(1, 73, n_rows)
    fee = pd.Series(plan).map({"basic": 20, "plus": 45, "pro": 80}) + rng.normal(0, 6, n_rows)
    calls = rng.poisson(1.2, n_rows)
    at_risk = ((months < 15) & (calls > 1)) | ((months > 50) & (fee > 78))
    leaves = rng.random(n_rows) < np.where(at_risk, 0.7, 0.025)
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in rng.permutation(99_999)[:n_rows]],
            "joined": pd.Timestamp("2026-01-01") - pd.to_timedelta(months * 30, "D"),
            "plan": plan,
            "autopay": rng.choice(["yes", "no"], n_rows),
            "months": months,
            "monthly_fee": fee.where(rng.random(n_rows) > 0.02),
            "support_calls": calls,
            "churn": np.where(leaves, "left", "stayed"),
        }
    )


def three_blobs(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The published three-blob table: the class is two small blobs beside a large one."""
    points, blob = make_blobs(
        [2970, 15, 15],
        centers=[(0, 0), (3, 3), (-3, 3)],
        cluster_std=[1.2, 0.4, 0.4],
        random_state=seed,
    )
    return points, (blob > 0).astype(int)


def blobs() -> pd.DataFrame:
    points, label = three_blobs(42)
    return pd.DataFrame({"x1": points[:, 0], "x2": points[:, 1], "label": label})


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    churn().to_csv(folder / "churn.csv", index=False, float_format="%.2f", lineterminator="\n")
    blobs().to_csv(folder / "blobs.csv", index=False, float_format="%.4f", lineterminator="\n")
