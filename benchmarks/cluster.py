"""A run on a two-worker Dask cluster on this machine, against the same run without one.

python -m benchmarks.cluster [--rows 10000000] [--runs 3]
"""

import argparse
import shutil
import socket
import socketserver
import subprocess
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from benchmarks.speed import CKSMOTE, PYTHON, cell, generated, in_turn, run
from benchmarks.tables import Spec

HOST = "127.0.0.1"
PART_ROWS = 250_000


@contextmanager
def two_workers() -> Iterator[int]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    common = f"--host {HOST} --no-dashboard --dashboard-address {HOST}:0"
    commands = [f"scheduler {common} --port {port}"]
    commands += [f"worker tcp://{HOST}:{port} {common} --nthreads 1 --no-nanny"] * 2
    with ExitStack() as cleanup:
        for command in commands:
            process = subprocess.Popen(
                f"exec {PYTHON} -m dask {command}", shell=True, stderr=subprocess.DEVNULL
            )
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
        yield port


@contextmanager
def counting_relay(port: int, counts: Counter[str]) -> Iterator[int]:
    """A port that passes all on to `port`, and counts the bytes each way."""

    def pump(source: socket.socket, target: socket.socket, way: str) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 20):
                counts[way] += len(data)
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((HOST, port)) as far:
                threading.Thread(target=pump, args=(far, self.request, "in"), daemon=True).start()
                pump(self.request, far, "out")

    with socketserver.ThreadingTCPServer((HOST, 0), Relay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def parts(minority: float, given: argparse.Namespace) -> Path:
    """Copies of one generated part, as many as make up the rows. Links would be read once."""
    part = generated(Spec(PART_ROWS, 20, minority, ".parquet"), given)
    folder = given.folder / f"parts-{given.rows}-{minority}-{given.seed}"
    if not folder.exists():
        folder.mkdir()
        for number in range(given.rows // PART_ROWS):
            shutil.copyfile(part, folder / f"{number}.parquet")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=Path("build/tables"))
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    local = CKSMOTE + " kmeans-smote {source} -q --strict -o {out}/"
    print("| Rows being grown | local | on the cluster | to the driver | from the driver |")
    with two_workers() as port:
        for minority in (0.05, 0.15):
            source, counts = parts(minority, given), Counter()
            with counting_relay(port, counts) as relay:
                run(f"{local} --scheduler tcp://{HOST}:{relay}", source)
            jobs = {
                "local": (local, source),
                "cluster": (f"{local} --scheduler tcp://{HOST}:{port}", source),
            }
            timed = " | ".join(map(cell, in_turn(jobs, given.runs).values()))
            moved = " | ".join(f"{counts[way] / 1e6:,.0f} MB" for way in ("in", "out"))
            print(f"| {minority * given.rows:,.0f} | {timed} | {moved} |", flush=True)


if __name__ == "__main__":
    main()
