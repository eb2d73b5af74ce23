"""Rerun the C-K-SMOTE paper's experiment and draw it. From the project's root:

    python -m examples.keel_forest FOLDER out.png [REPEATS]

FOLDER holds the sets as KEEL publishes them, such as yeast4.dat, or as ARFF or CSV with the class
last. A 100-tree forest is scored in ten repeats of five folds, against SMOTE with three
neighbours. Resampling sees only the training folds.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate

from benchmarks.keel import find_sets, read_set
from cksmote_cli import CKSMOTE, KMeansSMOTE
from cksmote_cli.report.plots.style import LIGHT_GREY, method_colours, plot_style

SETS = (
    "yeast1",
    "yeast3",
    "yeast4",
    "ecoli1",
    "ecoli3",
    "ecoli4",
    "page-blocks0",
    "page-blocks-1-3_vs_4",
)
BAR_WIDTH = 0.27
SAMPLERS = {
    "smote": SMOTE(k_neighbors=3, random_state=0),
    "kmeans-smote": KMeansSMOTE(n_jobs=1),
    "ck-smote": CKSMOTE(n_jobs=1),
}
SCORERS = {
    "G-mean": make_scorer(geometric_mean_score),
    "TP rate": "recall",
    "TN rate": make_scorer(recall_score, pos_label=0),
}


def score(path: Path, n_repeats: int) -> list[dict]:
    X, label = read_set(path)
    y = (label == label.value_counts().idxmin()).astype(int)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=n_repeats, random_state=0)
    rows = []
    for name, sampler in SAMPLERS.items():
        model = make_pipeline(sampler, RandomForestClassifier(100, random_state=0))
        scores = cross_validate(
            model, X, y, cv=folds, scoring=SCORERS, n_jobs=-1, error_score="raise"
        )
        means = {key: scores[f"test_{key}"].mean() for key in SCORERS}
        means["FP rate"] = 1 - means.pop("TN rate")
        rows.append({"set": path.stem, "sampler": name} | means)
    return rows


def draw(results: pd.DataFrame, target: str) -> None:
    figure = Figure(figsize=(11, 4), layout="constrained")
    bars, rates = figure.subplots(1, 2, width_ratios=[3, 2])
    for place, (name, rows) in enumerate(results.groupby("sampler", sort=False)):
        colour = method_colours()[name]
        positions = np.arange(len(rows)) + (place - 1) * BAR_WIDTH
        bars.bar(positions, rows["G-mean"], BAR_WIDTH, color=colour)
        rates.scatter(rows["FP rate"], rows["TP rate"], color=colour, label=name, zorder=2)
    for _, rows in results.groupby("set"):
        rates.plot(rows["FP rate"], rows["TP rate"], color=LIGHT_GREY, linewidth=0.8, zorder=1)
    names = results["set"].unique()
    bars.set_xticks(range(len(names)), names, rotation=20, ha="right")
    bars.set(title="G-mean", ylim=(0, 1))
    rates.set(
        xlabel="false-positive rate", ylabel="true-positive rate", title="A line joins one set"
    )
    rates.legend()
    figure.savefig(target, dpi=110)


if __name__ == "__main__":
    folder, target, *repeats = sys.argv[1:]
    found = find_sets(Path(folder))
    paths = [found[name] for name in SETS if name in found]
    if not paths:
        sys.exit(f"{folder} holds none of {', '.join(SETS)} as a .dat, .arff or .csv file.")
    n_repeats = int(repeats[0]) if repeats else 10
    results = pd.DataFrame([row for path in paths for row in score(path, n_repeats)])
    with plot_style():
        draw(results, target)
    print(results.pivot(index="set", columns="sampler", values="G-mean").round(3).to_string(), "\n")
    print(results.groupby("sampler", sort=False).mean(numeric_only=True).round(4).to_string())
