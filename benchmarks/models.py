"""Whether new rows hurt LightGBM on real tables, and whether they look real.

    python -m benchmarks.models FOLDER [--repeats 3] [--first-seed 200]

FOLDER holds the files that benchmarks/wild.py lists. Each is cross-validated in five stratified
folds, resampling inside the training folds, with LightGBM on its defaults.

"Told apart" is the AUC of a second model that tells new rows from as many unseen real rows of the
class, so 0.5 is best. "Repeats" is the share of new rows that equal a real training row.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTENC
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.parallel import Parallel, delayed

from benchmarks import wild
from benchmarks.quality import scores
from cksmote_cli import CKSMOTE, KMeansSMOTE

# Given the training rows, their classes and a seed: the same rows followed by new ones.
Sampler = Callable[[pd.DataFrame, np.ndarray, int], tuple[pd.DataFrame, np.ndarray]]

SHOWN = ["avg precision", "F1", "told apart", "repeats"]


def unbalanced(X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
    return X, y


def duplicates(X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
    copies = np.random.default_rng(seed).choice(np.flatnonzero(y), len(y) - 2 * y.sum())
    rows = np.concatenate([np.arange(len(y)), copies])
    return X.iloc[rows], y[rows]


def smote(X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
    """imbalanced-learn's SMOTE, or SMOTENC beside categories, on standardised numbers.

    They refuse missing cells, so new rows are made from rows whose gaps hold the median.
    """
    numbers, categories = X.select_dtypes("number"), X.select_dtypes(exclude="number")
    mean, deviation = numbers.mean(), numbers.std().replace(0, 1)
    scaled = (numbers.fillna(numbers.median()) - mean) / deviation
    coded = scaled.assign(**{name: cells.cat.codes for name, cells in categories.items()})
    sampler = SMOTE(random_state=seed)
    if len(categories.columns):
        sampler = SMOTENC(list(categories.columns), random_state=seed)
    rows, classes = sampler.fit_resample(coded, y)
    new = rows.iloc[len(X) :]
    decoded = {
        name: pd.Categorical.from_codes(new[name], dtype=cells.dtype)
        for name, cells in categories.items()
    }
    new = (new[numbers.columns] * deviation + mean).assign(**decoded)
    return pd.concat([X, new[X.columns]], ignore_index=True), classes


def ours(method: Any, **options: Any) -> Sampler:
    def sample(X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
        return method(random_state=seed, n_jobs=1, **options).fit_resample(X, y)

    return sample


def probabilities(X: pd.DataFrame, y: np.ndarray, unseen: pd.DataFrame) -> np.ndarray:
    """Train LightGBM on its defaults, and return its probability of class 1 for unseen rows."""
    parameters = {"objective": "binary", "num_threads": 1, "force_col_wise": True, "verbose": -1}
    numbered = X.set_axis(range(X.shape[1]), axis=1)  # LightGBM refuses brackets in names
    model = lightgbm.train(parameters, lightgbm.Dataset(numbered, y))
    return np.asarray(model.predict(unseen, num_threads=1))


def told_apart(new: pd.DataFrame, real: pd.DataFrame, seed: int) -> float:
    """Return the cross-validated AUC of telling `new` rows from equally many `real` ones."""
    n_each = min(len(new), len(real))
    # Given the bare seed, the draw and the folds would shuffle alike, and undo each other.
    rng = np.random.default_rng(seed)
    rows = pd.concat([side.sample(n_each, random_state=rng) for side in (real, new)])
    is_new = np.repeat([0, 1], n_each)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    predicted = np.empty(len(rows))
    for train, test in folds.split(rows, is_new):
        predicted[test] = probabilities(rows.iloc[train], is_new[train], rows.iloc[test])
    return float(roc_auc_score(is_new, predicted))


def share_repeated(new: pd.DataFrame, real: pd.DataFrame) -> float:
    """Return the share of `new` rows that equal a `real` row in every column."""
    real = real.astype(new.dtypes)  # 1 and 1.0 have different hashes
    new_hashes = pd.util.hash_pandas_object(new, index=False)
    return float(new_hashes.isin(pd.util.hash_pandas_object(real, index=False)).mean())


def score_table(
    folder: Path, table: wild.WildTable, samplers: dict[str, Sampler], seed: int
) -> list[dict[str, Any]]:
    X, y = wild.load(folder, table)
    results = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        real, unseen = X.iloc[train], X.iloc[test]
        for name, sampler in samplers.items():
            rows, classes = sampler(real, y[train], seed)
            result = {"sampler": name, "table": table.name}
            result |= scores(y[test], probabilities(rows, classes, unseen))
            new = rows.iloc[len(train) :]
            if len(new):
                result["told apart"] = told_apart(new, unseen[y[test] == 1], seed)
                result["repeats"] = share_repeated(new, real)
            results.append(result)
    return results


def benchmark(folder: Path, samplers: dict[str, Sampler], seeds: range) -> pd.DataFrame:
    """Return a row of scores for each sampler, table and fold."""
    jobs = (
        delayed(score_table)(folder, table, samplers, seed)
        for table in wild.TABLES
        for seed in seeds
    )
    return pd.DataFrame([row for rows in Parallel(n_jobs=-1)(jobs) for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=200)
    given = parser.parse_args()
    samplers = {
        "unbalanced": unbalanced,
        "duplicates": duplicates,
        "SMOTE": smote,
        "kmeans-smote": ours(KMeansSMOTE),
        "ck-smote": ours(CKSMOTE),
    }
    seeds = range(given.first_seed, given.first_seed + given.repeats)
    results = benchmark(given.folder, samplers, seeds)

    print(f"{len(wild.TABLES)} tables, {given.repeats} x 5 folds\n")
    by_table = {name: results.pivot_table(name, "table", "sampler", sort=False) for name in SHOWN}
    for name, scored in by_table.items():
        print(f"{name}\n{scored.round(3).to_string()}\n")
    means = results.groupby("sampler", sort=False)[SHOWN].mean()
    precision = by_table["avg precision"]
    means["worst loss of avg precision"] = precision.rsub(precision["unbalanced"], axis=0).max()
    print(f"Means over tables\n{means.round(3).to_string()}")


if __name__ == "__main__":
    main()
