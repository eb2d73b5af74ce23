"""Absurd numbers, small disks and memory caps are refused quickly and clearly."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.samples import floats, mixed, save

COMMANDS = {
    "--seed": "ck-smote",
    "--clusters": "kmeans-smote",
    "--neighbors": "kmeans-smote",
    "--threshold": "kmeans-smote",
    "--density-exponent": "kmeans-smote",
    "--ratio": "ck-smote",
    "--t1": "ck-smote",
    "--t2": "ck-smote",
    "--jobs": "ck-smote",
    "--skip-lines": "ck-smote",
    "--count": "ck-smote",
    "--folds": "evaluate",
    "--repeats": "evaluate",
    "--max-rows": "evaluate",
}


@pytest.mark.parametrize("flag", COMMANDS)
def test_an_absurd_number_is_a_usage_error(cksmote, flag):
    save(floats())
    for number in ("9" * 120, "9" * 400, "9" * 5000, "-" + "9" * 400, "1e308", "inf", "nan"):
        value = f"c1={number}" if flag == "--count" else number
        assert flag in cksmote.fails(COMMANDS[flag], "in.csv", f"{flag}={value}", code=2)


@pytest.mark.parametrize("preset", [[], ["--preset", "paper"]])
@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--seed", 10**100),
        ("--neighbors", 1000),
        ("--density-exponent", 10**6),
        ("--density-exponent", 5e-324),
        ("--threshold", 5e-324),
        ("--t1", 9e29),
        ("--jobs", 1024),
    ],
)
def test_a_number_at_its_limit_works(cksmote, flag, value, preset):
    table = cksmote.ok(COMMANDS[flag], save(floats()), flag, value, *preset).out
    assert (table.count(b",c1\n"), b"nan" in table) == (200, False)


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--clusters", 100_000),
        ("--threshold", 10**12),
        ("--t2", 5e-324),
        ("--t1", 5e-324),
        ("--skip-lines", 10**6),
    ],
)
def test_a_number_at_its_limit_that_the_table_cannot_meet_is_named(cksmote, flag, value):
    # By default, clusters of one row would be merged until they can make rows.
    assert "--" in cksmote.fails(COMMANDS[flag], save(floats()), flag, value, "--preset", "paper")


@pytest.mark.parametrize(
    "command",
    [
        "ck-smote --ratio 4e9 -o /dev/null",
        "evaluate --ratio 1e6",
        "evaluate --count c1=1000000000",
        "ck-smote --tune --count c1=1000000000 -o /dev/null",
    ],
)
def test_growth_that_would_use_up_the_memory_is_a_usage_error(cksmote, command):
    name, *flags = command.replace("/dev/null", os.devnull).split()
    assert "the limit" in cksmote.fails(name, save(floats()), *flags, code=2)


def test_inspect_describes_growth_that_no_disk_would_hold(cksmote):
    shown = cksmote.ok("inspect", save(floats()), "--ratio", 4e9, "--plot", "p.png").out
    assert b"799,999,999,960 new rows" in shown


def set_free_bytes(monkeypatch, n_bytes):
    usage = shutil.disk_usage(".")._replace(total=10**12, used=10**12 - n_bytes, free=n_bytes)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


@pytest.mark.parametrize("target", ["out.csv", "out.csv.gz", "out.parquet", "out/"])
def test_an_output_far_beyond_the_disk_is_refused(cksmote, monkeypatch, target):
    set_free_bytes(monkeypatch, 10**9)
    flags = ["-l", "churn", "--count", "yes=900000000000", "-o", target]
    told = cksmote.fails("ck-smote", save(mixed()), *flags)
    assert "900,000,000,240 rows were asked for" in told


@pytest.mark.parametrize("target", ["out.csv", "out.csv.gz", "out.parquet"])
def test_an_output_is_refused_only_if_it_cannot_fit(cksmote, method, monkeypatch, target):
    flags = [save(mixed()), "-l", "churn", "--count", "yes=30000", "-o", target]
    cksmote.ok(method, *flags)
    size = os.path.getsize(target)
    set_free_bytes(monkeypatch, size)
    cksmote.ok(method, *flags)
    set_free_bytes(monkeypatch, size // 3)
    assert "30,240 rows were asked for" in cksmote.fails(method, *flags)


def test_the_provenance_table_must_fit_too(cksmote, monkeypatch):
    set_free_bytes(monkeypatch, 1000)
    flags = ["-o", os.devnull, "--provenance", "p.csv"]
    assert "Cannot write p.csv" in cksmote.fails("ck-smote", save(floats()), *flags)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
@pytest.mark.parametrize(
    "command", ["kmeans-smote in.csv -o out.parquet", "evaluate in.csv --folds 2 --repeats 1"]
)
@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_a_memory_cap_is_refused_with_one_that_works(command, flag):
    def capped(kilobytes):
        line = f"ulimit {flag} {kilobytes}; exec cksmote {command}"
        return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)

    save(floats())
    refused = capped(100_000)
    assert (refused.returncode, "Not enough memory to start" in refused.stderr) == (1, True)
    enough = int(refused.stderr.rpartition(f"ulimit {flag} ")[2].partition("'")[0])
    assert "Not enough memory to start" in capped(enough - 1).stderr
    assert capped(enough).returncode == 0
    assert not [name for name in os.listdir() if name.startswith(".")]
