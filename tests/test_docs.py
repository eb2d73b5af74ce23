"""The manual's commands and the examples run, and generated files are current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import reference
from tests.samples import ROOT, floats, load, read, save

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


@pytest.fixture(autouse=True)
def examples(in_scratch_folder):
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("out"))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def shell(command, **options):
    result = subprocess.run(["/bin/sh", "-ec", command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sh") and page != TUTORIAL],
    ids=lambda page: page.name,
)
def test_a_pages_commands_run(page):
    """Installing and testing are left to .ci/run; `text` blocks need the reader's own files."""
    script = re.sub(
        r"pip install [^&\n]*(&& (pytest)?)?|python3 -m venv.*", "", "".join(blocks(page, "sh"))
    )
    assert "cksmote " in script
    shell(script)


def test_the_python_pages_code_runs():
    exec("".join(blocks(ROOT / "docs/python.md", "python")), {})


def test_the_tutorial_runs_and_quotes_what_it_prints():
    def wording(text):
        return " ".join(re.sub(r"\d[\d,.]*", "0", text).split())

    result = shell("".join(blocks(TUTORIAL, "sh")), env=os.environ | {"LINES": "40"})
    printed = wording(result.stdout + result.stderr)
    # Which cluster is the busiest may depend on the processor's rounding.
    quoted = [line for line in "".join(blocks(TUTORIAL, "text")).splitlines() if line[:4].strip()]
    assert [line for line in quoted if wording(line) not in printed] == []
    exec("".join(blocks(TUTORIAL, "python")), {})


def test_ci_calls_the_readmes_test_command():
    (command,) = re.findall(
        r"^pip install .*pytest$", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE
    )
    assert command in (ROOT / ".ci/run").read_text().splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading_that_exist(page):
    def exists(name, anchor):
        target = page.parent / name if name else page
        if not anchor or not target.exists():
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return anchor in [
            re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
        ]

    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not exists(*link)] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference(), (
        "Run: python -m docs.generate"
    )


def test_the_example_tables_are_what_their_script_makes():
    shell("python examples/make_tables.py .")
    for name in ("churn.csv", "blobs.csv"):
        assert read(name) == read(f"examples/{name}")


def test_the_one_liners_run():
    shell("./one-liners.sh", cwd="examples")
    assert load("examples/out/half.csv.gz").churn.value_counts().tolist() == [1076, 538]


@pytest.mark.skipif(not shutil.which("make"), reason="needs GNU Make")
def test_the_makefile_runs_once():
    first, second = (shell("make -j4", cwd="examples").stdout for _ in range(2))
    assert (first.count("cksmote kmeans-smote"), "f1-score" in first) == (1, True)
    assert "up to date" in second


def test_the_crontab_line_is_silent_on_success_and_clear_on_failure():
    line = Path("examples/crontab").read_text().splitlines()[-1].split(maxsplit=5)[-1]
    env = {
        "HOME": os.path.abspath("examples"),
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
    }
    result = shell(line, env=env, stdin=subprocess.DEVNULL)
    assert (result.stdout, result.stderr) == ("", "")
    assert set(load("examples/balanced.csv").churn.value_counts()) == {1076}
    os.remove("examples/churn.csv")
    assert "Cannot read churn.csv" in shell(f"! ({line})", env=env).stderr


def test_the_published_experiments_draw_their_pictures():
    save(floats((60, 15)), "yeast1.csv")
    here = Path.cwd()
    shell(f"python -m examples.three_blobs '{here}/a.png'", cwd=ROOT)
    shell(f"python -m examples.keel_forest '{here}' '{here}/b.png' 1", cwd=ROOT)
    assert read("a.png")[:4] == read("b.png")[:4] == b"\x89PNG"
