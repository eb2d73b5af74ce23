import gzip
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.samples import floats, load, mixed, read, save

HOSTILE = "[red]<script>$x^{$\x1b[31m'`touch pwned`"


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--help"],
        ["--version"],
        ["ck-smote", "-h"],
        ["evaluate", "--nope"],
        ["ck-smote", "x", "--t1=1", "--t2=2"],
    ],
)
def test_help_and_usage_errors_import_no_heavy_library(arguments):
    imported = imports_of(*arguments)
    assert "typer" in imported
    assert imported.isdisjoint({"numpy", "pandas", "pyarrow", "scipy", "sklearn", "chardet"})


def test_balancing_imports_only_what_it_needs():
    imported = imports_of("kmeans-smote", save(mixed()), "-l", "churn", "-o", "out.parquet")
    assert "numpy" in imported
    assert imported.isdisjoint({"pandas", "scipy", "sklearn", "dask", "distributed", "matplotlib"})


def imports_of(*arguments):
    script = (
        "import sys; from cksmote_cli.cli.app import run; run(sys.argv[1:]);"
        "open('modules', 'w').write(' '.join(sys.modules))"
    )
    subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    return set(Path("modules").read_text().split())


@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_standard_input_is_recognised_by_content(cksmote, name):
    expected = cksmote.ok("ck-smote", save(floats(), name)).out
    result = cksmote.process("ck-smote", "-", "-q", input=gzip.compress(read(name)))
    assert (result.returncode, result.stdout, result.stderr) == (0, expected, b"")


def test_it_works_in_an_ascii_locale(cksmote):
    save(floats().rename(columns={"label": "Größe"}).replace({"c1": "groß"}), "données.csv")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    flags = ["-l", "größe", "--count", "groß=99", "-o", "ü.csv", "--report", "r.html"]
    result = cksmote.process("ck-smote", "données.csv", *flags, env=env)
    assert result.returncode == 0, result.stderr
    assert load("ü.csv")["Größe"].value_counts()["groß"] == 99


def test_names_stay_text_everywhere(cksmote):
    table = (
        floats(n_features=2)
        .rename(columns={"label": HOSTILE, "f0": "$a^{$ <b>"})
        .replace({"c1": HOSTILE})
    )
    shown = cksmote.ok("inspect", save(table), "--report", "r.html", "--plot", "p.svg").out.decode()
    assert "[red]<script>" in shown
    assert "\x1b" not in shown
    assert b"<script>" not in read("r.html")
    ElementTree.parse("p.svg")
    subprocess.run(cksmote.inspect("in.csv")["command"] + " -q", shell=True, check=True)
    assert load("balanced.csv")[HOSTILE].value_counts()[HOSTILE] == 200
    assert not Path("pwned").exists()


def test_inspect_plans_what_the_methods_then_do(cksmote):
    flags = [
        save(mixed(), "my table.csv"),
        "-l",
        "churn",
        "--ratio",
        0.8,
        "--seed",
        3,
        "--no-scale",
    ]
    inspected = cksmote.inspect(*flags, "--clusters", 4, "--t2", 900)
    assert os.listdir() == ["my table.csv"]
    for planned, own in zip(inspected["methods"], (["--clusters", 4], ["--t2", 900]), strict=True):
        done = cksmote.report(planned["method"], *flags, *own)
        assert done["classes"][1]["clusters"] == planned["classes"][1]["clusters"]
    cksmote.ok(*shlex.split(inspected["command"])[1:])
    assert read("balanced.csv") == cksmote.ok("kmeans-smote", *flags, "--clusters", 4).out


def test_inspect_without_a_label_describes_the_table(cksmote):
    table = mixed()
    table.loc[:4, "income"] = None
    inspected = cksmote.inspect(save(table))
    assert [label["name"] for label in inspected["likely_labels"]][:2] == ["churn", "plan"]
    assert [column["missing"] for column in inspected["table"]["columns"]] == [0, 0, 5, 0, 0, 0]
    assert b"--label churn" in cksmote.ok("inspect", "in.csv").out


def test_inspect_shows_a_method_that_would_fail(cksmote):
    kmeans, canopy = cksmote.inspect(save(floats()), "--threshold", 999)["methods"]
    assert ("best odds" in kmeans["error"], canopy["error"]) == (True, None)


@pytest.mark.parametrize("n_features", [1, 2, 5])
def test_a_plot_is_drawn_without_changing_the_table(cksmote, method, n_features):
    expected = cksmote.ok(method, save(floats((200, 40, 30), n_features))).out
    assert cksmote.ok(method, "in.csv", "--plot", "p.png").out == expected
    assert read("p.png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("module", "flags", "install"),
    [
        ("matplotlib", ["--plot", "p.png"], "matplotlib"),
        ("distributed", ["--scheduler", "x"], '"dask[distributed]"'),
    ],
)
def test_a_missing_library_is_named(cksmote, monkeypatch, module, flags, install):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install {install}" in cksmote.fails("ck-smote", save(floats()), *flags, code=2)


@pytest.mark.parametrize("command", [[], ["kmeans-smote"], ["ck-smote"], ["inspect"], ["evaluate"]])
def test_help_shows_no_python_type(cksmote, command):
    shown = cksmote.ok(*command, "--help").out.decode()
    assert "--help" in shown
    assert not re.search(r"<[a-z]|repeatable", shown)


def test_the_shell_completes_options():
    env = {
        "_CKSMOTE_COMPLETE": "complete_bash",
        "COMP_WORDS": "cksmote kmeans-smote --thr",
        "COMP_CWORD": "2",
    }
    assert subprocess.run("cksmote", env=os.environ | env, capture_output=True).stdout.split() == [
        b"--threshold"
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_no_table():
    ours, theirs = os.openpty()
    result = subprocess.run(
        ["cksmote", "ck-smote", save(floats())], stdout=theirs, stderr=subprocess.PIPE
    )
    os.close(ours)
    os.close(theirs)
    assert (result.returncode, b"-o FILE" in result.stderr) == (2, True)


def test_jobs_bounds_the_numeric_libraries_threads():
    script = (
        "import atexit, threadpoolctl; from cksmote_cli.cli.app import main\n"
        "@atexit.register\n"
        "def tell():\n"
        "    import pyarrow as pa\n"
        "    pools = [pool['num_threads'] for pool in threadpoolctl.threadpool_info()]\n"
        "    print(max(pa.cpu_count(), pa.io_thread_count(), *pools))\n"
        "main()"
    )
    command = [sys.executable, "-c", script, "ck-smote", save(floats()), "-o", "out.csv", "-j", "1"]
    environment = os.environ | {"OMP_NUM_THREADS": "4", "OPENBLAS_NUM_THREADS": "4"}
    assert subprocess.run(command, capture_output=True, env=environment).stdout == b"1\n"
