"""Time `fit_resample` in a warm process, as a grid search calls it. Needs the bench extra.

python -m benchmarks.fit_resample [speed|memory] [--only WORD] [--runs 7]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from imblearn import over_sampling

from benchmarks.tables import Spec
from cksmote_cli import CKSMOTE, KMeansSMOTE

SPEED = {
    "2,000 x 10": Spec(2000, 10),
    "20,000 x 20": Spec(20_000, 20),
    "5,000 x 500": Spec(5000, 500),
    "200,000 x 20": Spec(200_000, 20),
    "1M x 20": Spec(1_000_000, 20),
}
MEMORY = {
    "1M x 20": Spec(1_000_000, 20),
    "1M x 20, 40% minority": Spec(1_000_000, 20, minority=0.4),
    "1M x 20, 50 classes": Spec(1_000_000, 20, minority=0.9, n_classes=50),
}
CONTAINERS = {
    "NumPy": lambda table: table.to_numpy(order="c"),
    "pandas": pl.DataFrame.to_pandas,
    "polars": pl.DataFrame.rechunk,
}
# Its threshold is lowered so that it may find a cluster.
PEER = over_sampling.KMeansSMOTE(cluster_balance_threshold=0.1, random_state=0)
# Long enough for the idle threads of OpenMP and OpenBLAS to stop spinning.
PAUSE_SECONDS = 0.2


def features_and_labels(spec: Spec, container: str, seed: int) -> tuple[object, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        table = pl.read_parquet(replace(spec, suffix=".parquet").file(Path(folder), seed))
    return CONTAINERS[container](table.drop("label")), table["label"].to_numpy()


def timed(sampler, X, y) -> tuple[float, float]:
    """Return the seconds on the clock, and those of the processors."""
    time.sleep(PAUSE_SECONDS)
    started, cpu_started = time.perf_counter(), time.process_time()
    sampler.fit_resample(X, y)
    return time.perf_counter() - started, time.process_time() - cpu_started


def speed(given: argparse.Namespace) -> None:
    samplers = {"KMeansSMOTE": KMeansSMOTE(), "CKSMOTE": CKSMOTE(), "imbalanced-learn": PEER}
    print("| Array |", " | ".join(samplers), "| speed against imbalanced-learn | in CPU time |")
    for name, spec in SPEED.items():
        if given.only not in name:
            continue
        X, y = features_and_labels(spec, "NumPy", given.seed)
        runs = [[timed(each, X, y) for each in samplers.values()] for _ in range(1 + given.runs)]
        clock, cpu = np.median(runs[1:], axis=0).T  # the first run warms up
        times = [f"{seconds * 1000:,.0f} ms" for seconds in clock]
        ratios = [
            ", ".join(f"{each[-1] / ours:.1f}x" for ours in each[:-1]) for each in (clock, cpu)
        ]
        print(f"| {name} |", " | ".join([*times, *ratios]), "|", flush=True)


def status_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def extra_megabytes(spec: Spec, container: str, sampler, seed: int) -> float:
    """Return how far the peak of this process rises above its input and output. Linux only."""
    X, y = features_and_labels(spec, container, seed)
    time.sleep(1)  # polars hands freed memory back a little later
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = status_bytes("VmRSS")
    _, new_y = sampler.fit_resample(X, y)
    output = len(new_y) * spec.n_columns * np.dtype(float).itemsize + new_y.nbytes
    return (status_bytes("VmHWM") - before - output) / 1e6


def memory(given: argparse.Namespace) -> None:
    print("| Beyond input and output, KMeansSMOTE and CKSMOTE |", " | ".join(CONTAINERS), "|")
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, spec in MEMORY.items():
            if given.only not in name:
                continue
            cells = [
                ", ".join(
                    f"{pool.apply(extra_megabytes, (spec, container, sampler, given.seed)):,.0f} MB"
                    for sampler in (KMeansSMOTE(), CKSMOTE())
                )
                for container in CONTAINERS
            ]
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    suites = {"speed": speed, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("suite", nargs="?", choices=suites, default="speed")
    parser.add_argument("--only", default="", help="just the cases whose name has this text")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--seed", type=int, default=0, help="for the generated tables")
    given = parser.parse_args()
    suites[given.suite](given)


if __name__ == "__main__":
    main()
