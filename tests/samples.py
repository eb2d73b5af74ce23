"""Generated tables that many tests share."""

from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent


def mixed(n_rows=300, seed=0):
    """One column of each role; a fifth of the rows, scattered, have the class `yes`."""
    rng = np.random.default_rng(seed)
    rare = rng.permutation(n_rows) < n_rows // 5
    return pd.DataFrame(
        {
            "customer_id": np.arange(n_rows) * 3 + 100,
            "age": rng.integers(18, 70, n_rows) + 10 * rare,
            "income": (rng.normal(3000, 700, n_rows) + 900 * rare).round(2),
            "plan": rng.choice(["basic", "plus", "pro"], n_rows),
            "joined": [f"2024-{1 + day % 12:02}-{1 + day % 28:02}" for day in range(n_rows)],
            "churn": np.where(rare, "yes", "no"),
        }
    )


def floats(sizes=(200, 40), n_features=3, seed=0):
    """Classes `c0`, `c1`, ... around their own centres, in shuffled order."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = (
        rng.normal(size=(len(classes), n_features))
        + rng.normal(0, 2, (len(sizes), n_features))[classes]
    )
    frame = pd.DataFrame(values, columns=[f"f{at}" for at in range(n_features)])
    return frame.assign(label=[f"c{which}" for which in classes])


def save(frame, name="in.csv", **options):
    if name.endswith(".parquet"):
        frame.to_parquet(name, **{"index": False} | options)
    else:
        frame.to_csv(name, **{"index": False, "lineterminator": "\n"} | options)
    return name


def load(name, **options):
    if name.endswith(".parquet"):
        return pd.read_parquet(name)
    return pd.read_csv(name, **options)


def write(content, name="in.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def read(name):
    return Path(name).read_bytes()


def bookings(n_rows=600, seed=0):
    """Hotel stays that obey a rule of each kind. A fifth have the class `yes`."""
    rng = np.random.default_rng(seed)
    rare = rng.permutation(n_rows) < n_rows // 5
    arrive = pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 900, n_rows), "D")
    nights = rng.integers(1, 30, n_rows)
    room, extras = rng.uniform(50, 900, (2, n_rows)).round(2)
    age = rng.integers(20, 80, n_rows)
    return pd.DataFrame(
        {
            "arrive": arrive.strftime("%Y-%m-%d"),
            "leave": (arrive + pd.to_timedelta(nights, "D")).strftime("%Y-%m-%d"),
            "nights": nights,
            "month": arrive.month,
            "room": room,
            "extras": extras,
            "total": (room + extras).round(2),
            "deposit": rng.integers(1, 4000, n_rows) * 25,
            "agent": rng.choice([3, 9, 14, 240, 241, 250, 315, 436], n_rows),
            "age": age,
            "band": [f"{years // 10}0s" for years in age],
            "score": (rng.normal(size=n_rows) + rare).round(3),
            "cancelled": np.where(rare, "yes", "no"),
        }
    )
