import io
import json
import re

import numpy as np
import pytest
from rich.console import Console

from cksmote_cli.report.terminal.widgets import NamesThatFit
from tests.report.customers import MISLABELLED_ROWS, customers
from tests.samples import bookings, floats, load, read, save


def lines_of(text):
    """Return the lines, with single spaces between their words."""
    return [" ".join(line.split()) for line in text.splitlines()]


def balanced(cksmote, table, *flags, method="kmeans-smote"):
    return cksmote.ok(method, save(table), "-l", table.columns[-1], "-o", "out.csv", *flags).err


def test_the_report_says_what_the_new_rows_are_and_whether_to_trust_them(cksmote):
    lines = lines_of(balanced(cksmote, customers()))
    assert lines[2:4] == [
        "churn = no 1,196 1,196 " + "█" * 30,
        "churn = yes 204 1,196 " + "█" * 5 + "░" * 25,
    ]
    text = "\n".join(lines)
    assert "churn = yes: 992 new rows from" in text
    assert re.search("^Mostly (plan = monthly|tenure under)", text, re.MULTILINE)
    assert re.search("^Passed over: 4 real rows .*\n0 \\d plan = forever", text, re.MULTILINE)
    assert "New rows against real ones: no column moved far" in text
    assert "ratio" not in text


@pytest.mark.parametrize("table", [customers(), bookings(), floats(n_features=90)], ids=len)
def test_two_classes_fit_one_screen(cksmote, method, monkeypatch, table):
    monkeypatch.setenv("LINES", "24")
    split = ["--test-size", 0.2, "--test-output", "test.csv", "--weight-column", "w"]
    lines = balanced(cksmote, table, *split, method=method).splitlines()
    assert sum(max(-(-len(line) // 80), 1) for line in lines) <= 23


def test_what_was_decided_stays_on_a_screen_that_every_step_fills(cksmote, monkeypatch):
    monkeypatch.setenv("LINES", "24")
    table = bookings()
    table.insert(0, "customer_id", [f"C{row // 2}" for row in range(600)])
    flags = ["--shrink", 200, "--weight-column", "w", "--drop", "score", "--group", "customer_id"]
    flags += ["--time", "arrive", "--test-size", 0.2, "--test-output", "test.csv"]
    text = balanced(cksmote, table, *flags)
    assert len(text.splitlines()) <= 23
    for said in ("Dropped", "Kept on one side", "Read as", "Columns by role", "Chosen", "apart"):
        assert said in text


def test_a_larger_screen_shows_more(cksmote, monkeypatch):
    narrow = balanced(cksmote, bookings())
    monkeypatch.setenv("COLUMNS", "160")
    monkeypatch.setenv("LINES", "50")
    wide = balanced(cksmote, bookings())
    assert ("other classes  what" in narrow, "other classes  what" in wide) == (False, True)
    assert len(narrow.splitlines()) + 10 < len(wide.splitlines()) <= 40


def test_notes_that_do_not_fit_are_counted(cksmote):
    table = floats(n_features=12).astype(str)
    table.iloc[0, :12] = "oops"
    text = balanced(cksmote, table, "--header")
    n_shown = text.count("counts as missing")
    assert n_shown > 0
    assert f"has {12 - n_shown} more notes" in text


def test_of_many_classes_those_that_grow_most_are_detailed(cksmote):
    text = balanced(cksmote, floats((300, 290, 280, 40, 20)))
    assert re.findall(r"^label = (c\d): ", text, re.MULTILINE) == ["c4", "c3"]
    assert "... and 30 new rows in 2 more classes" in text


@pytest.mark.parametrize(
    ("sizes", "flags", "reason"),
    [
        ((200, 40), ["--ratio", 0.001], "the smallest class is already 0.2 times the largest"),
        ((200, 40), ["--ratio", 0], "--ratio is 0"),
        ((200, 40), ["--shrink", 30], "--shrink has balanced the classes"),
        ((50, 50), [], "the classes are already balanced"),
    ],
)
def test_the_reason_for_adding_no_row_is_the_true_one(cksmote, sizes, flags, reason):
    assert f"No row is added: {reason}" in balanced(cksmote, floats(sizes), *flags)


def test_the_preparation_is_reported(cksmote):
    table = floats((900, 100))
    table.insert(0, "day", np.arange(1000) * 7 % 100)
    flags = ["--shrink", 300, "--weight-column", "w", "--drop", "f0", "--time", "day"]
    flags += ["--test-size", 0.2, "--test-output", "test.csv", "--report", "r.json"]
    text = balanced(cksmote, table, *flags)
    large = json.loads(read("r.json"))["classes"][0]
    assert (large["after"], large["removed"]) == (300, large["before"] - 300)
    assert large["weight"] == large["before"] / 300
    for said in (f"--shrink removed {large['removed']} rows", "start at day 80", "Dropped: f0."):
        assert said in text


def test_weights_that_the_input_has_already_are_pointed_out(cksmote):
    table = floats()
    table.insert(0, "sample_weight", np.arange(240) % 7 + 1)
    assert "those in 'sample_weight': multiply" in balanced(cksmote, table, "--weight-column", "w")


def test_a_narrow_terminal_keeps_the_figures_whole(cksmote, monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    assert "class before after weight" in lines_of(
        balanced(cksmote, floats(), "--weight-column", "w")
    )
    assert "column role distinct missing" in lines_of(cksmote.ok("inspect", "in.csv").out.decode())


def test_the_text_report_has_every_cluster_and_the_row_numbers(cksmote):
    balanced(cksmote, customers(), "--clusters", 150, "--report", "r.txt", "--report", "r.json")
    clusters = json.loads(read("r.json"))["classes"][1]["clusters"]
    lines = lines_of(read("r.txt").decode())
    assert sum(each["kept"] for each in clusters) > 10
    for each in clusters:
        start = f"{each['cluster']} {each['new_rows']} {each['class_rows']} {each['other_rows']} "
        assert any(line.startswith(start) for line in lines) == bool(each["class_rows"])
    listed = re.findall(r"\d+", " ".join(line for line in lines if line.startswith("rows ")))
    assert sorted(map(int, listed)) == sorted(
        row for each in clusters for row in each["passed_over_rows"]
    )
    assert set(MISLABELLED_ROWS) <= set(map(int, listed))


def test_inspect_shows_distinct_values_and_suggests_steps_that_work(cksmote):
    table = customers().assign(branch=lambda rows: np.resize([410, 7, 9001, 7], len(rows)))
    table.loc[0, "branch"] = None
    table["branch"] = table.branch.astype("Int64")
    lines = lines_of(cksmote.ok("inspect", save(table), "-l", "churn").out.decode())
    assert "branch number 3 1 7, 410, 9001" in lines
    assert "plan category 3 forever, monthly, yearly" in lines
    evaluate, split = (
        each["command"] for each in cksmote.inspect("in.csv", "-l", "churn")["next_steps"]
    )
    assert [lines[-3], lines[-1]] == [evaluate, split]
    assert evaluate == "cksmote evaluate in.csv --label churn"
    cksmote.ok(*split.split()[1:])
    assert len(load("test.csv")) == 280


def test_names_that_do_not_fit_are_counted():
    console = Console(file=io.StringIO(), width=35)
    console.print(NamesThatFit([f"column{number}" for number in range(9)]))
    assert console.file.getvalue() == "column0, column1 and 7 more\n"
