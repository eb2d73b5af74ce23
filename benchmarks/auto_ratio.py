"""What `--ratio auto` gains over the default ratio of 1, under nested folds.

    python -m benchmarks.auto_ratio FOLDER [--method kmeans-smote] [--repeats 1]

The tables, the outer folds and the LightGBM model are those of benchmarks/models.py. The command
gets an outer training fold, and chooses the ratio on folds of its own inside it.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.parallel import Parallel, delayed

from benchmarks import wild
from benchmarks.models import probabilities
from benchmarks.quality import scores

RATIOS = ("0", "1", "auto")


def balanced(X: pd.DataFrame, y: np.ndarray, command: list[str]) -> tuple[pd.DataFrame, str | None]:
    """Return the command's output, with the classes in `label`, and the flags that it chose."""
    with tempfile.TemporaryDirectory() as folder:
        source, target, report = (Path(folder, n) for n in ("in.parquet", "out.parquet", "r.json"))
        X.assign(label=y).to_parquet(source, index=False)
        files = [source, "-l", "label", "-o", target, "--report", report]
        run = [sys.executable, "-m", "cksmote_cli", *command, *files, "-j", "1"]
        subprocess.run(run, check=True, capture_output=True)
        table = pd.read_parquet(target).astype(X.select_dtypes("category").dtypes.to_dict())
        return table, json.loads(report.read_text())["tuned"]


def score_table(
    folder: Path, table: wild.WildTable, method: str, seed: int
) -> list[dict[str, Any]]:
    X, y = wild.load(folder, table)
    results = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        for ratio in RATIOS:
            command = [method, "--ratio", ratio, "--seed", str(seed)]
            rows, chosen = balanced(X.iloc[train], y[train], command)
            predicted = probabilities(rows[X.columns], rows["label"].to_numpy(), X.iloc[test])
            where = {"table": table.name, "ratio": ratio, "chosen": chosen}
            results.append(where | scores(y[test], predicted))
    f1 = pd.DataFrame(results).groupby("ratio")["F1"].mean().round(4).to_dict()
    print(f"{table.name}, seed {seed}: F1 {f1}", file=sys.stderr, flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="kmeans-smote")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    jobs = (
        delayed(score_table)(given.folder, table, given.method, seed)
        for table in wild.TABLES
        for seed in range(given.first_seed, given.first_seed + given.repeats)
    )
    results = pd.DataFrame([row for rows in Parallel(n_jobs=given.jobs)(jobs) for row in rows])

    f1 = results.pivot_table("F1", "table", "ratio", sort=False)
    chosen = results.dropna(subset="chosen").groupby("table")["chosen"].agg(" ".join)
    print(f"{given.method}, {len(wild.TABLES)} tables, {given.repeats} x 5 folds\n")
    print(f"F1\n{f1.round(3).assign(chosen=chosen.str.replace('--ratio ', '')).to_string()}\n")
    print(results.groupby("ratio").mean(numeric_only=True).round(4).to_string())
    gain = f1["auto"] - f1["1"]
    print(
        f"\nauto gains {gain.mean():+.4f} of F1 over 1, with a standard error of {gain.sem():.4f} "
        f"over tables. It is ahead on {(gain > 0).sum()} and behind on {(gain < 0).sum()}."
    )


if __name__ == "__main__":
    main()
