"""The HTML and JSON reports."""

import json
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.report.customers import customers
from tests.samples import floats, read, save

HOSTILE = '<script>alert("x")</script>[red]{{7*7}}\x1b[2J'
SHOWN = HOSTILE.replace("\x1b", r"\x1b")


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), set(), ""
        self.feed(read(name).decode())

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.text += text


def test_the_html_report_is_a_document_that_needs_nothing_else(cksmote, method):
    cksmote.ok(method, save(customers()), "-l", "churn", "-o", "out.csv", "--report", "r.html")
    page = Page("r.html")
    assert (page.tags["h1"], page.tags["figure"], page.tags["pre"]) == (1, 3, 0)
    assert page.attributes.isdisjoint({"src", "href"})
    assert "url(" not in page.text
    for said in ("churn = yes", "plan = forever", "The new bars should match", "--label"):
        assert said in page.text


@pytest.mark.parametrize("command", [["inspect"], ["kmeans-smote", "-o", "out.csv"]], ids=str)
def test_a_users_text_stays_text_everywhere(cksmote, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "400")
    table = customers().replace({"monthly": "<b>m", "yes": "<i>y"})
    table = table.rename(columns={"plan": HOSTILE, "churn": "<u>"})
    files = ["--report", "r.html", "--report", "r.txt", "--report", "r.json", "--plot", "p.svg"]
    result = cksmote.ok(command[0], save(table, "<s>.csv"), "-l", "<u>", *command[1:], *files)
    page = Page("r.html")
    assert page.tags.keys().isdisjoint({"script", "b", "i", "u", "s"})
    assert "script" not in Page("p.svg").tags
    for text in (page.text, read("r.txt").decode(), result.out.decode() + result.err):
        assert f"{SHOWN} = forever" in text
        assert "<u> = <i>y" in text
        assert "\x1b" not in text
    assert json.loads(read("r.json"))["table"]["columns"][0]["name"] == HOSTILE


def test_inspect_writes_html_without_a_label_and_for_a_method_that_would_fail(cksmote):
    save(customers().rename(columns={"churn": "left"}))
    cksmote.ok("inspect", "in.csv", "--report", "r.html")
    assert "Likely labels" in Page("r.html").text
    cksmote.ok("inspect", "in.csv", "-l", "left", "--threshold", 10**6, "--report", "r.html")
    assert "It would fail. Class 'yes' cannot grow" in Page("r.html").text


def test_a_page_of_many_classes_has_each(cksmote):
    table = floats((300, *range(20, 28)))
    cksmote.ok("ck-smote", save(table), "-o", "out.csv", "--report", "r.html")
    assert Page("r.html").tags["figure"] == 8 * 3


def test_the_record_in_the_json_repeats_the_run(cksmote, method):
    flags = ["--seed", 5, "--ratio", 0.7, "--carry", "f0", "--rule", "f1 < 99", "-o", "out.csv"]
    run = cksmote.report(method, save(floats()), *flags)["run"]
    first = read("out.csv")
    assert run["inputs"] == [{"name": "in.csv", "bytes": len(read("in.csv"))}]
    assert (run["options"]["label"], run["options"]["no-rules"]) == ("label", False)

    Path("out.csv").unlink()
    given = {key: value for key, value in run["options"].items() if value is not None}
    Path("again.toml").write_text("".join(f"{key} = {json.dumps(v)}\n" for key, v in given.items()))
    cksmote.ok(run["command"], run["inputs"][0]["name"], "--config", "again.toml")
    assert read("out.csv") == first
