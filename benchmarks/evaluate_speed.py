"""Time `cksmote evaluate` on all of bank-full against the same comparison as a script.

    python -m benchmarks.evaluate_speed FOLDER [--runs 3]

FOLDER holds bank-full.csv. Whole processes run in turn, each with all the CPUs.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

PEER = Path(__file__).with_name("evaluate_peer.py")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    table = str(given.folder / "bank-full.csv")
    commands = {
        "evaluate": [sys.executable, "-m", "cksmote_cli", "evaluate", table, "-l", "y"],
        "usual script": [sys.executable, str(PEER), "usual", table, ";", "y"],
        "fastest script": [sys.executable, str(PEER), "fastest", table, ";", "y"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for run in range(given.runs):
        for name, command in commands.items():
            started = time.perf_counter()
            printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
            seconds[name].append(time.perf_counter() - started)
            if run == 0:
                print(f"$ {shlex.join(command)}\n{printed}", flush=True)

    medians = {name: statistics.median(times) for name, times in seconds.items()}
    print("| Command | Median time | Times as long |")
    for name, median in medians.items():
        print(f"| {name} | {median:.1f} s | {median / medians['evaluate']:.1f} |")


if __name__ == "__main__":
    main()
