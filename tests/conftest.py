import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cksmote_cli.cli.app import run

METHODS = ["kmeans-smote", "ck-smote"]

# Every run tries the same examples. They share their test's scratch folder.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("GITHUB_ACTIONS", "FORCE_COLOR", "CKSMOTE_TRACEBACK"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


@dataclass
class Result:
    code: int
    out: bytes
    err: str


class Cksmote:
    """Runs the command line in this process, or with `process`, as its own."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments):
        self._capture.readouterr()
        code = run([str(argument) for argument in arguments])
        out, err = self._capture.readouterr()
        assert b"This is a bug" not in err, err
        return Result(code, out, err.decode())

    def ok(self, *arguments):
        result = self(*arguments)
        assert result.code == 0, result.err
        return result

    def fails(self, *arguments, code=1):
        """The message of a run that must fail and leave the folder as it was."""

        def folder():
            return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

        before = folder()
        result = self(*arguments)
        assert result.code == code, result.err
        assert len(result.err.splitlines()) <= 2
        assert folder() == before
        return result.err

    def report(self, *arguments):
        self.ok(*arguments, "--report", "report.json")
        return json.loads(Path("report.json").read_text())

    def inspect(self, *arguments):
        return json.loads(self.ok("inspect", *arguments, "--json").out)

    def roles(self, *arguments):
        return {c["name"]: c["role"] for c in self.inspect(*arguments)["table"]["columns"]}

    @staticmethod
    def process(*arguments, **options):
        command = [sys.executable, "-m", "cksmote_cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, **options)


@pytest.fixture
def cksmote(capsysbinary):
    return Cksmote(capsysbinary)


@pytest.fixture
def tiny_chunks(monkeypatch):
    """Call it to cut tables and new rows finely, and to keep no parsed chunk."""

    def shrink(piece_bytes=700):
        monkeypatch.setattr("cksmote_cli.tables.table.PIECE_BYTES", piece_bytes)
        monkeypatch.setattr("cksmote_cli.pipeline.cache.CACHE_BYTES", 0)
        monkeypatch.setattr("cksmote_cli.pipeline.new_rows.BLOCK_BYTES", 3000)

    return shrink
