"""Time whole processes on generated or real tables. Needs the bench extra and a POSIX system.

python -m benchmarks.speed [peers|shapes|scaling|start] [--only WORD] [--runs 5]
python -m benchmarks.speed real --real-folder FOLDER
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path

from benchmarks.tables import RealTable, Spec

PYTHON = shlex.quote(sys.executable)
CKSMOTE = f"{PYTHON} -m cksmote_cli"
PEERS = f"{PYTHON} {shlex.quote(str(Path(__file__).with_name('peers.py')))}"
METHODS = ("kmeans-smote", "ck-smote")
MILLION = Spec(1_000_000, 20)
SMALLER = Spec(200_000, 20)

# A table, and the suffix of the output.
AGAINST_PEERS = {
    "1M x 20, CSV": (MILLION, ".csv"),
    "1M x 20, Parquet": (replace(MILLION, suffix=".parquet"), ".parquet"),
    "100k mixed": (Spec(100_000, 12, mixed=True), ".csv"),
    "2,000 x 10": (Spec(2000, 10), ".csv"),
    "100k x 20": (Spec(100_000, 20), ".csv"),
    "30k x 400": (Spec(30_000, 400), ".csv"),
    "285k x 30, 0.17%": (Spec(285_000, 30, 0.0017), ".csv"),
}
SHAPES = {
    "quoted text": (Spec(200_000, 12, mixed=True, quoted=True), ".csv"),
    "gzip in and out": (replace(SMALLER, suffix=".csv.gz"), ".csv.gz"),
    "CSV to Parquet": (SMALLER, ".parquet"),
    "Parquet to CSV": (replace(SMALLER, suffix=".parquet"), ".csv"),
    "50 classes": (replace(SMALLER, minority=0.9, n_classes=50), ".csv"),
    "40% minority": (replace(SMALLER, minority=0.4), ".csv"),
    "one dense blob": (replace(SMALLER, n_blobs=1), ".csv"),
    "many duplicates": (replace(SMALLER, n_distinct=2000), ".csv"),
}
# Public tables that have many rules, their labels, and the rows of their longer forms.
REAL_TABLES = {
    "lending-club": ("loan_status", 100_000),
    "insurance-claims": ("fraud_reported", 200_000),
    "hotel-bookings": ("is_canceled", 200_000),
    "weather-aus": ("RainTomorrow", 200_000),
    "secom-sample": ("y", 20_000),
}
BALANCE = CKSMOTE + " kmeans-smote {source} -q -o {out}.csv"
RESAMPLE = (
    "import sys, pandas, cksmote_cli; t = pandas.read_parquet(sys.argv[1]); "
    "cksmote_cli.KMeansSMOTE().fit_resample(t.iloc[:, :-1], t.label)"
)
# Each runs on a tenth of its table and on all of it.
SCALING = {
    "ten million rows": (replace(MILLION, n_rows=10_000_000), BALANCE),
    "ten million, ck-smote": (
        replace(MILLION, n_rows=10_000_000),
        CKSMOTE + " ck-smote {source} -q -o {out}.csv",
    ),
    **{
        name: (replace(spec, n_rows=10**6), BALANCE.removesuffix(".csv") + suffix)
        for name, (spec, suffix) in SHAPES.items()
    },
    "50 classes, ck-smote": (
        replace(SHAPES["50 classes"][0], n_rows=10**6),
        CKSMOTE + " ck-smote {source} -q -o {out}.csv",
    ),
    "standard input": (MILLION, "cat {source} | " + CKSMOTE + " kmeans-smote - -q > {out}.csv"),
    "tiny --t2": (MILLION, CKSMOTE + " ck-smote {source} --t2 2.5 -q -o {out}.csv"),
    "inspect": (MILLION, CKSMOTE + " inspect {source}"),
    "--test-size": (MILLION, BALANCE + " --test-size 0.2 --test-output {out}-test.csv"),
    "--provenance": (MILLION, BALANCE + " --provenance {out}-trace.csv"),
    "--plot": (MILLION, BALANCE + " --plot {out}.png"),
    "fit_resample": (
        replace(MILLION, suffix=".parquet"),
        f"{PYTHON} -c {shlex.quote(RESAMPLE)} " + "{source}",
    ),
    "evaluate": (MILLION, CKSMOTE + " evaluate {source}"),
    "--tune": (MILLION, BALANCE + " --tune"),
}
START_UP = {
    "--version": CKSMOTE + " --version",
    "--help": CKSMOTE + " --help",
    "kmeans-smote --help": CKSMOTE + " kmeans-smote --help",
    "a usage error": f"! {CKSMOTE} kmeans-smote --nonsense",
    "import pandas": PYTHON + " -c 'import pandas'",
}


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    n_bytes: int


def run(command: str, source: Path) -> Run | None:
    """None if the command fails. Each run writes into an empty folder."""
    with tempfile.TemporaryDirectory(dir=source.parent) as folder:
        line = command.format(source=shlex.quote(str(source)), out=shlex.quote(f"{folder}/out"))
        started = time.perf_counter()
        process = subprocess.Popen(
            line, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        n_bytes = sum(path.stat().st_size for path in Path(folder).iterdir())
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return None if process.returncode else Run(seconds, peak_bytes / 1e6, n_bytes)


def in_turn(jobs: dict[str, tuple[str, Path]], n_runs: int) -> dict[str, Run | None]:
    """The median time and the highest peak of each job. One that takes over 20 s runs once."""
    runs: dict[str, list[Run | None]] = {name: [] for name in jobs}
    for _ in range(n_runs):
        for name, found in runs.items():
            if not found or (found[0] and found[0].seconds < 20):
                found.append(run(*jobs[name]))
    return {
        name: Run(
            statistics.median(r.seconds for r in found),
            max(r.megabytes for r in found),
            found[0].n_bytes,
        )
        if all(found)
        else None
        for name, found in runs.items()
    }


def generated(spec: Spec | RealTable, given: argparse.Namespace) -> Path:
    """Made in another process, because a child's peak memory starts from its parent's."""
    with get_context("spawn").Pool(1) as pool:
        path = pool.apply(spec.file, (given.folder, given.seed))
    os.sync()
    return path


def cell(found: Run | None) -> str:
    return f"{found.seconds:.2f} s, {found.megabytes:,.0f} MB" if found else "fails"


def real_cases(folder: Path) -> dict[str, tuple[RealTable, str]]:
    return {
        f"{name}, {n_rows or 'its own'} rows": (
            RealTable(folder / f"{name}.csv", label, n_rows),
            ".csv",
        )
        for name, (label, n_long_rows) in REAL_TABLES.items()
        for n_rows in (None, n_long_rows)
    }


def against_peers(
    cases: dict[str, tuple[Spec | RealTable, str]], given: argparse.Namespace
) -> None:
    peers = ["codes" if given.suite == "real" else "polars"]
    if given.suite == "peers" and not given.no_pandas:
        peers.append("pandas")
    print("| Table |", " | ".join([*METHODS, *peers]), f"| floor | speed against {peers[0]} |")
    for name, (spec, suffix) in cases.items():
        source = generated(spec, given)
        commands = {
            method: f"{CKSMOTE} {method} {{source}} -o {{out}}{suffix}" for method in METHODS
        }
        commands |= {peer: f"{PEERS} {peer} {{source}} {{out}}{suffix}" for peer in peers}
        warm_up = run(commands[METHODS[0]], source)
        commands["floor"] = f"{PEERS} floor {{source}} {{out}}{suffix} {warm_up.n_bytes}"
        found = in_turn({key: (command, source) for key, command in commands.items()}, given.runs)
        ratios = ", ".join(f"{found[peers[0]].seconds / found[m].seconds:.1f}x" for m in METHODS)
        print(f"| {name} |", " | ".join(map(cell, found.values())), f"| {ratios} |", flush=True)


def scaling(cases: dict[str, tuple[Spec, str]], given: argparse.Namespace) -> None:
    print("| Job | a tenth of the rows | all rows | times as long |")
    for name, (spec, command) in cases.items():
        sizes = {"tenth": replace(spec, n_rows=spec.n_rows // 10), "all": spec}
        found = in_turn(
            {key: (command, generated(size, given)) for key, size in sizes.items()}, given.runs
        )
        growth = (
            f"{found['all'].seconds / found['tenth'].seconds:.1f}" if all(found.values()) else ""
        )
        print(f"| {name} |", " | ".join(map(cell, found.values())), f"| {growth} |", flush=True)


def start_up(cases: dict[str, str], given: argparse.Namespace) -> None:
    jobs = {name: (command, given.folder / "none") for name, command in cases.items()}
    for name, found in in_turn(jobs, given.runs).items():
        print(f"| {name} | {cell(found)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "suite", nargs="?", choices=["peers", "shapes", "real", "scaling", "start"], default="peers"
    )
    parser.add_argument("--only", default="", help="just the cases whose name has this text")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="for the generated tables")
    parser.add_argument("--no-pandas", action="store_true", help="leave out the slow peer")
    parser.add_argument(
        "--folder", type=Path, default=Path("build/tables"), help="keeps the tables"
    )
    parser.add_argument("--real-folder", type=Path, default=Path(), help="has the public tables")
    given = parser.parse_args()
    suites = {
        "peers": (against_peers, AGAINST_PEERS),
        "shapes": (against_peers, SHAPES),
        "real": (against_peers, real_cases(given.real_folder)),
        "scaling": (scaling, SCALING),
        "start": (start_up, START_UP),
    }
    given.folder.mkdir(parents=True, exist_ok=True)
    measure, cases = suites[given.suite]
    measure({name: case for name, case in cases.items() if given.only in name}, given)


if __name__ == "__main__":
    main()
