"""Where new rows land, on generated tables whose true shape is known.

python -m benchmarks.geometry
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from imblearn import over_sampling
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from cksmote_cli import CKSMOTE, KMeansSMOTE
from examples.make_tables import three_blobs

SEEDS = range(40)
GROUP_SD = 0.3


@dataclass(frozen=True)
class NoisyLayout:
    """Three tight groups of the class, `away` from a cloud of other rows, and some noise.

    The noise is rows of the class. With a `noise_sd` of 1 they hide in the cloud, as mislabelled
    rows do, and with more they are outliers. With `has_typo`, one cell of the cloud is a million.
    """

    n_others: int
    n_features: int
    away: float
    group_rows: int = 40
    n_noise: int = 18
    noise_sd: float = 1
    has_typo: bool = False

    def __str__(self) -> str:
        typo = ", with a typo" if self.has_typo else ""
        return (
            f"3 groups of {self.group_rows} rows, {self.away} away from {self.n_others:,} others, "
            f"{self.n_noise} rows of noise with deviation {self.noise_sd}, "
            f"in {self.n_features} features{typo}"
        )


LAYOUTS = (
    NoisyLayout(1000, 2, 5),
    NoisyLayout(2000, 2, 6),
    NoisyLayout(5000, 2, 8),
    NoisyLayout(2000, 5, 6),
    NoisyLayout(1000, 2, 6, group_rows=20, n_noise=3, noise_sd=10),
    NoisyLayout(2000, 2, 6, has_typo=True),
    NoisyLayout(10_000, 5, 6, group_rows=300, n_noise=135),
)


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


def share_astray(sampler: Any, seed: int, layout: NoisyLayout) -> float:
    """Return the share of the sampler's new rows that lie in none of the layout's groups."""
    rng, n_features = np.random.default_rng(seed), layout.n_features
    angles = rng.uniform(0, 2 * np.pi) + np.arange(3) * 2 * np.pi / 3
    centres = np.zeros((3, n_features))
    centres[:, 0], centres[:, 1] = layout.away * np.cos(angles), layout.away * np.sin(angles)
    groups = rng.normal(centres.repeat(layout.group_rows, axis=0), GROUP_SD)
    cloud = rng.normal(size=(layout.n_others, n_features))
    if layout.has_typo:
        cloud[0, 0] = 1e6
    noise = rng.normal(0, layout.noise_sd, (layout.n_noise, n_features))
    X = np.vstack([cloud, noise, groups])
    y = (np.arange(len(X)) >= layout.n_others).astype(int)
    new = sampler.fit_resample(X, y)[0][len(X) :]
    nearest = np.linalg.norm(new[:, None] - centres, axis=2).min(axis=1)
    return float((nearest > GROUP_SD * (3 + n_features**0.5)).mean())


def main() -> None:
    warnings.simplefilter("ignore")
    print("Three blobs, F1: mean of seeds 0-39, and seed 42")
    for name in blob_samplers(0):
        found = [blobs_f1(blob_samplers(seed)[name], seed) for seed in (*SEEDS, 42)]
        print(f"  {name:22} {np.mean(found[:-1]):.3f}  {found[-1]:.3f}")
    print("Planted noise, share of new rows astray: mean (worst) of 40 seeds")
    for layout in LAYOUTS:
        print(f"  {layout}")
        for method in (over_sampling.SMOTE, KMeansSMOTE, CKSMOTE):
            found = [share_astray(method(random_state=seed), seed, layout) for seed in SEEDS]
            print(f"    {method.__name__:12} {np.mean(found):.1%} ({max(found):.1%})")


if __name__ == "__main__":
    main()
