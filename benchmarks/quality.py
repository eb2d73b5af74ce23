"""Compare the methods' default settings with duplicates and imbalanced-learn's SMOTE.

    python -m benchmarks.quality FOLDER [--repeats 3] [--tune]

FOLDER holds two-class sets as KEEL, ARFF or CSV files. The class is KEEL's output, or else the last
column, and rows with a missing cell are left out. Each set is cross-validated in five
stratified folds, resampling inside the training folds, and scored by the mean of logistic
regression, 5 nearest neighbours and a 30-tree forest on standardised features.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, confusion_matrix
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.keel import find_sets, read_set
from cksmote_cli import CKSMOTE, KMeansSMOTE

# Given the training rows, their classes, the fitted encoder and a seed: encoded rows and classes.
Sampler = Callable[[pd.DataFrame, np.ndarray, Any, int], tuple[np.ndarray, np.ndarray]]


def untouched(X: pd.DataFrame, y: np.ndarray, encoder: Any, seed: int) -> Any:
    return encoder.transform(X), y


def duplicates(X: pd.DataFrame, y: np.ndarray, encoder: Any, seed: int) -> Any:
    return RandomOverSampler(random_state=seed).fit_resample(encoder.transform(X), y)


def smote(X: pd.DataFrame, y: np.ndarray, encoder: Any, seed: int) -> Any:
    sampler = SMOTE(k_neighbors=min(5, int(y.sum()) - 1), random_state=seed)
    return sampler.fit_resample(encoder.transform(X), y)


def ours(method: Any, **options: Any) -> Sampler:
    def sample(X: pd.DataFrame, y: np.ndarray, encoder: Any, seed: int) -> Any:
        X, y = method(random_state=seed, n_jobs=1, **options).fit_resample(X, y)
        return encoder.transform(X), y

    return sample


def tuned(command: str) -> Sampler:
    """Through the command line, whose own folds lie inside the training fold."""

    def sample(X: pd.DataFrame, y: np.ndarray, encoder: Any, seed: int) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            X.assign(label=y).to_parquet(f"{folder}/in.parquet", index=False)
            flags = ["-l", "label", "-o", "out.parquet", "--tune", "-j1", f"--seed={seed}"]
            run = [sys.executable, "-m", "cksmote_cli", command, "in.parquet", *flags]
            if subprocess.run(run, cwd=folder, capture_output=True).returncode:
                method = KMeansSMOTE if command == "kmeans-smote" else CKSMOTE
                return ours(method)(X, y, encoder, seed)  # too few rows for the inner folds
            balanced = pd.read_parquet(f"{folder}/out.parquet")
        return encoder.transform(balanced[X.columns]), balanced["label"].to_numpy()

    return sample


def scores(truth: np.ndarray, chance: np.ndarray) -> dict[str, float]:
    (tn, fp), (fn, tp) = confusion_matrix(truth, chance > 0.5, labels=[0, 1])
    return {
        "G-mean": np.sqrt(tp / (tp + fn) * tn / (tn + fp)),
        "F1": 2 * tp / (2 * tp + fp + fn),
        "avg precision": average_precision_score(truth, chance),
        "FP rate": fp / (fp + tn),
    }


def score_file(path: Path, samplers: dict[str, Sampler], seed: int) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore")
    X, label = read_set(path)
    y = (label == label.value_counts().idxmin()).to_numpy(int)
    text = make_column_selector(dtype_exclude="number")
    results = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = make_column_transformer((one_hot, text), remainder="passthrough")
        encoder = make_pipeline(columns, StandardScaler()).fit(X.iloc[train])
        unseen = encoder.transform(X.iloc[test])
        for name, sampler in samplers.items():
            rows, classes = sampler(X.iloc[train], y[train], encoder, seed)
            models = {
                "logistic": LogisticRegression(max_iter=1000),
                "5-NN": KNeighborsClassifier(5),
                "forest": RandomForestClassifier(30, random_state=seed),
            }
            for kind, model in models.items():
                chance = model.fit(rows, classes).predict_proba(unseen)[:, 1]
                where = {"sampler": name, "set": path.stem, "classifier": kind}
                results.append(where | scores(y[test], chance))
    return results


def benchmark(paths: list[Path], samplers: dict[str, Sampler], seeds: range) -> pd.DataFrame:
    jobs = (delayed(score_file)(path, samplers, seed) for path in paths for seed in seeds)
    return pd.DataFrame([row for rows in Parallel(n_jobs=-1)(jobs) for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--every", type=int, default=1, help="use every Nth file")
    parser.add_argument("--tune", action="store_true", help="add --tune, in nested folds")
    given = parser.parse_args()
    samplers = {
        "none": untouched,
        "duplicates": duplicates,
        "SMOTE": smote,
        "kmeans-smote": ours(KMeansSMOTE),
        "ck-smote": ours(CKSMOTE),
    }
    if given.tune:
        samplers |= {
            f"{command} --tune": tuned(command) for command in ("kmeans-smote", "ck-smote")
        }
    paths = list(find_sets(given.folder).values())[:: given.every]
    results = benchmark(paths, samplers, range(given.first_seed, given.first_seed + given.repeats))
    print(f"{len(paths)} sets, {given.repeats} x 5 folds\n")
    for by in (["sampler"], ["classifier", "sampler"]):
        print(results.groupby(by, sort=False).mean(numeric_only=True).round(3).to_string(), "\n")
    f1 = results.pivot_table("F1", "set", "sampler", sort=False)
    gain = f1.sub(f1["SMOTE"], axis=0)
    print("F1 less SMOTE's, over sets")
    print(
        gain.agg(["mean", "sem", lambda sets: (sets > 0).sum()])
        .set_axis(["mean", "standard error", "sets ahead"])
        .T.round(3)
        .to_string()
    )


if __name__ == "__main__":
    main()
