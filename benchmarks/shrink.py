"""How much a model loses when the large class is thinned, and whether its weights calibrate it.

    python -m benchmarks.shrink FOLDER [--repeats 4] [--first-seed 100]

FOLDER holds the files that benchmarks/wild.py lists, of which the four longest are used whole. In
each repeat the small class is cut down at random to 2% of the rows, and the table is
cross-validated in five stratified folds, with thinning inside the training folds.

Average precision is measured for LightGBM on its defaults, which have no penalty on a leaf's value;
for LightGBM with XGBoost's default penalties; and for logistic regression. "Calibration" is the
logistic model's mean predicted probability for the test rows over their true rate, so 1 is best.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from imblearn.under_sampling import RandomUnderSampler
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.parallel import Parallel, delayed

from benchmarks import wild
from cksmote_cli import KMeansSMOTE

TABLES = ("adult", "bank-full", "credit-default-taiwan", "give-me-some-credit")
CLASS_SHARE = 0.02
KEPT_SHARE = 0.05
PENALTIES = {"lambda_l2": 1, "min_sum_hessian_in_leaf": 1}

# Given the training rows, their classes and a seed: rows, classes, and weights or None.
Sampler = Callable[[pd.DataFrame, np.ndarray, int], tuple[pd.DataFrame, np.ndarray, Any]]


def all_rows(X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
    return X, y, None


def undersampled(X: pd.DataFrame, y: np.ndarray, seed: int, *, weights: bool) -> Any:
    n_large = int((y == 0).sum())
    n_kept = round(KEPT_SHARE * n_large)
    X, y = RandomUnderSampler(sampling_strategy={0: n_kept}, random_state=seed).fit_resample(X, y)
    return X, y, np.where(y == 0, n_large / n_kept, 1) if weights else None


def shrunk(X: pd.DataFrame, y: np.ndarray, seed: int, *, ratio: float) -> Any:
    sampler = KMeansSMOTE(shrink=KEPT_SHARE, ratio=ratio, weights=True, random_state=seed, n_jobs=1)
    return *sampler.fit_resample(X, y), sampler.sample_weight_


def shrunk_and_rescaled(X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
    """The weights undo the preference within a class, and leave the classes as they are kept."""
    X, y, weights = shrunk(X, y, seed, ratio=0)
    return X, y, weights / (np.bincount(y, weights) / np.bincount(y))[y]


SAMPLERS: dict[str, Sampler] = {
    "all rows": all_rows,
    "random": partial(undersampled, weights=False),
    "random, weighted": partial(undersampled, weights=True),
    "--ratio 0": partial(shrunk, ratio=0),
    "--ratio 0, rescaled": shrunk_and_rescaled,
    "--ratio 1": partial(shrunk, ratio=1),
}


def boosted(
    X: pd.DataFrame, y: np.ndarray, weights: Any, unseen: pd.DataFrame, **penalties: float
) -> np.ndarray:
    parameters = {"objective": "binary", "num_threads": 1, "force_col_wise": True, "verbose": -1}
    numbered = X.set_axis(range(X.shape[1]), axis=1)  # LightGBM refuses brackets in names
    model = lightgbm.train(parameters | penalties, lightgbm.Dataset(numbered, y, weight=weights))
    return np.asarray(model.predict(unseen, num_threads=1))


def logistic(X: pd.DataFrame, y: np.ndarray, weights: Any, unseen: pd.DataFrame) -> np.ndarray:
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    model = LogisticRegression(max_iter=1000)
    model.fit(encoder.fit_transform(X), y, sample_weight=weights)
    return model.predict_proba(encoder.transform(unseen))[:, 1]


# Each of ours, and the random undersampling that it is compared with.
PAIRS = [
    ("--ratio 0", "random"),
    ("--ratio 0", "random, weighted"),
    ("--ratio 0, rescaled", "random"),
]
MODELS = {"LightGBM": boosted, "penalised": partial(boosted, **PENALTIES), "logistic": logistic}


def with_rare_class(X: pd.DataFrame, y: np.ndarray, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    n_rare = round((y == 0).sum() * CLASS_SHARE / (1 - CLASS_SHARE))
    is_kept = y == 0
    is_kept[np.random.default_rng(seed).choice(np.flatnonzero(y), n_rare, replace=False)] = True
    return X[is_kept], y[is_kept]


def score_repeat(folder: Path, table: wild.WildTable, seed: int) -> list[dict[str, Any]]:
    X, y = with_rare_class(*wild.load(folder, table, max_rows=None), seed)
    records = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        for name, sampler in SAMPLERS.items():
            fitted_on = (*sampler(X.iloc[train], y[train], seed), X.iloc[test])
            predicted = {model: predict(*fitted_on) for model, predict in MODELS.items()}
            scores = {model: average_precision_score(y[test], predicted[model]) for model in MODELS}
            scores["calibration"] = predicted["logistic"].mean() / y[test].mean()
            records.append({"table": table.name, "seed": seed, "sampler": name, **scores})
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    repeats = Parallel(given.jobs)(
        delayed(score_repeat)(given.folder, table, given.first_seed + repeat)
        for table in wild.TABLES
        if table.name in TABLES
        for repeat in range(given.repeats)
    )
    records = pd.DataFrame([record for repeat in repeats for record in repeat])
    for score in (*MODELS, "calibration"):
        by_table = records.pivot_table(score, "table", "sampler", sort=False)
        by_table.loc["mean"] = by_table.mean()
        print(f"{score}\n{by_table.round(3).to_string()}\n")
    for model in MODELS:
        by_repeat = records.pivot_table(model, "seed", "sampler")
        for ours, rival in PAIRS:
            gains = by_repeat[ours] - by_repeat[rival]
            print(f"{model}, {ours} against {rival}: {gains.mean():+.3f} ± {gains.sem():.3f}")


if __name__ == "__main__":
    main()
