"""Time the fraud example at full size, against balancing the same table whole.

python -m benchmarks.fraud [--rows 2000000] [--runs 5]
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks.speed import CKSMOTE, cell, in_turn

EXAMPLE = Path(__file__).parent.parent / "examples" / "fraud"
CONFIG = shlex.quote(str(EXAMPLE / "fraud.toml"))
BALANCE = CKSMOTE + " kmeans-smote {source} -o {out}.csv"
TEST_OUTPUT = "--test-output {out}-test.csv"
COMMANDS = {
    "split by time, shrunk, balanced and weighted": f"{BALANCE} --config {CONFIG} {TEST_OUTPUT}",
    "balanced whole": f"{BALANCE} -l is_fraud",
    "split at random and balanced whole": f"{BALANCE} -l is_fraud --test-size 0.2 {TEST_OUTPUT}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=Path("build/tables"), help="keeps the table")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    source = given.folder / f"payments-{given.rows}.csv"
    if not source.exists():
        make_table = [sys.executable, EXAMPLE / "make_table.py", source, str(given.rows)]
        subprocess.run(make_table, check=True)

    jobs = {name: (command, source) for name, command in COMMANDS.items()}
    print("| Job | time and peak memory | written |")
    for name, found in in_turn(jobs, given.runs).items():
        written = f"{found.n_bytes / 1e6:,.0f} MB" if found else ""
        print(f"| {name} | {cell(found)} | {written} |")


if __name__ == "__main__":
    main()
