"""Switch off each safeguard in turn, to see whether it earns its place.

    python -m benchmarks.ablation KEEL_FOLDER WILD_FOLDER [--only SAFEGUARD] [--repeats 1]

Each variant runs the quality benchmark, the model benchmark and the planted-noise layouts. A
method's first line has its scores, and the others have what changes without a safeguard. With one
repeat, a change of under 0.004 in F1 or average precision, or 0.01 in "told apart", is noise.
"""

import argparse
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import geometry, models, quality
from cksmote_cli import CKSMOTE, KMeansSMOTE
from cksmote_cli.core import safeguards
from cksmote_cli.errors import DataError

SAFEGUARDS = [safeguard.name for safeguard in fields(safeguards.Safeguards)]
CK_SMOTE_ONLY = ["thin_small_canopies", "median_centres"]
NOISE_SEEDS_PER_REPEAT = 20


@dataclass(frozen=True)
class Ablated:
    """A sampler without one safeguard. Where that makes it fail, it adds no rows."""

    method: Any
    without: str | None
    random_state: int
    n_jobs: int = 1

    def fit_resample(self, X: Any, y: Any) -> Any:
        switched_off = {self.without: False} if self.without else {}
        sampler = self.method(random_state=self.random_state, n_jobs=self.n_jobs)
        with patch.object(safeguards, "DEFAULT", replace(safeguards.DEFAULT, **switched_off)):
            try:
                return sampler.fit_resample(X, y)
            except DataError:
                return X, y


def worst_share_astray(variant: Any, seeds: range) -> float:
    """Return the mean share of new rows astray, in the layout where that is highest."""
    found = [
        [geometry.share_astray(variant(random_state=seed), seed, layout) for seed in seeds]
        for layout in geometry.LAYOUTS
    ]
    return float(np.nanmean(found, axis=1).max())


def score_variant(variant: Any, keel: Path, wild: Path, seeds: range) -> pd.Series:
    on_keel = quality.benchmark(sorted(keel.glob("*.csv")), {"": quality.ours(variant)}, seeds)
    on_wild = models.benchmark(wild, {"": models.ours(variant)}, seeds)
    noise_seeds = range(seeds.start, seeds.start + NOISE_SEEDS_PER_REPEAT * len(seeds))
    return pd.concat(
        [
            on_keel[["F1", "G-mean", "FP rate"]].mean().add_prefix("KEEL "),
            on_wild[["avg precision", "F1", "told apart"]].mean(),
            pd.Series({"astray": worst_share_astray(variant, noise_seeds)}),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("keel", type=Path)
    parser.add_argument("wild", type=Path)
    parser.add_argument("--only", action="append", choices=SAFEGUARDS, help="repeatable")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=200)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.repeats)
    score = partial(score_variant, keel=given.keel, wild=given.wild, seeds=seeds)

    # To save time, a safeguard that both methods have is tried on kmeans-smote.
    names = given.only or SAFEGUARDS
    for method, tried in (
        (KMeansSMOTE, [name for name in names if name not in CK_SMOTE_ONLY]),
        (CKSMOTE, [name for name in names if name in CK_SMOTE_ONLY]),
    ):
        if not tried:
            continue
        baseline = score(partial(Ablated, method, None))
        print(f"{method.__name__:36}" + "".join(f"{name:>14}" for name in baseline.index))
        print(f"{'  all safeguards':36}" + "".join(f"{value:14.3f}" for value in baseline))
        for name in tried:
            change = score(partial(Ablated, method, name)) - baseline
            print(f"  without {name:26}" + "".join(f"{value:+14.3f}" for value in change))


if __name__ == "__main__":
    main()
