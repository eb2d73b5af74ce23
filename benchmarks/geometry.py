"""Where new rows land, on generated tables whose true shape is known.

python -m benchmarks.geometry
"""

import warnings
from typing import Any

import numpy as np
from imblearn import over_sampling
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from cksmote_cli import CKSMOTE, KMeansSMOTE
from examples.make_tables import three_blobs

SEEDS = range(40)
GROUP_ROWS, GROUP_SD = 40, 0.3


def blob_split(seed: int) -> list[np.ndarray]:
    X, y = three_blobs(seed)
    return train_test_split(X, y, test_size=0.2, random_state=seed)


def blobs_f1(sampler: Any, seed: int) -> float:
    """The three-blob experiment: a tree's F1 on a held-out fifth."""
    X, unseen, y, truth = blob_split(seed)
    if sampler is not None:
        X, y = sampler.fit_resample(X, y)
    predicted = DecisionTreeClassifier(random_state=seed).fit(X, y).predict(unseen)
    return float(f1_score(truth, predicted, zero_division=0))


def blob_samplers(seed: int) -> dict[str, Any]:
    n_class_rows = int(blob_split(seed)[2].sum())
    return {
        "none": None,
        "SMOTE, 20 neighbours": over_sampling.SMOTE(
            k_neighbors=min(20, n_class_rows - 1), random_state=seed
        ),
        "KMeansSMOTE, tuned": over_sampling.KMeansSMOTE(
            k_neighbors=2, cluster_balance_threshold=0.01, random_state=seed
        ),
        "kmeans-smote": KMeansSMOTE(random_state=seed),
        "ck-smote": CKSMOTE(random_state=seed),
    }


def share_astray(
    sampler: Any, seed: int, n_others: int, n_features: int, away: float, n_strays: int = 18
) -> float:
    """Three tight groups around a cloud that hides mislabelled rows: new rows in no group."""
    rng = np.random.default_rng(seed)
    angles = rng.uniform(0, 2 * np.pi) + np.arange(3) * 2 * np.pi / 3
    centres = np.zeros((3, n_features))
    centres[:, 0], centres[:, 1] = away * np.cos(angles), away * np.sin(angles)
    groups = centres.repeat(GROUP_ROWS, axis=0) + rng.normal(
        0, GROUP_SD, (3 * GROUP_ROWS, n_features)
    )
    X = np.vstack([rng.normal(size=(n_others + n_strays, n_features)), groups])
    y = (np.arange(len(X)) >= n_others).astype(int)
    new = sampler.fit_resample(X, y)[0][len(X) :]
    nearest = np.linalg.norm(new[:, None] - centres, axis=2).min(axis=1)
    return float((nearest > GROUP_SD * (3 + n_features**0.5)).mean())


def main() -> None:
    warnings.simplefilter("ignore")
    print("Three blobs, F1: mean of seeds 0-39, and seed 42")
    for name in blob_samplers(0):
        found = [blobs_f1(blob_samplers(seed)[name], seed) for seed in (*SEEDS, 42)]
        print(f"  {name:22} {np.mean(found[:-1]):.3f}  {found[-1]:.3f}")
    print("Groups and mislabelled rows, share of new rows astray: mean (worst) of 40 seeds")
    for shape in ((1000, 2, 5), (2000, 2, 6), (5000, 2, 8), (2000, 5, 6)):
        print("  {} other rows, {} features, groups {} away".format(*shape))
        for method in (over_sampling.SMOTE, KMeansSMOTE, CKSMOTE):
            found = [share_astray(method(random_state=seed), seed, *shape) for seed in SEEDS]
            print(f"    {method.__name__:12} {np.mean(found):.1%} ({max(found):.1%})")


if __name__ == "__main__":
    main()
