import html
import json
import re

import pytest

from tests.samples import floats, read, save

QUICK = ["--classifier", "tree", "--folds", 2, "--repeats", 1]


def shown(cksmote, *flags):
    text = cksmote.ok("evaluate", "in.csv", *QUICK, "--report", "r.json", *flags).out.decode()
    return [line.rstrip() for line in text.splitlines()], json.loads(read("r.json"))


@pytest.mark.parametrize("metric", ["f1", "average-precision"])
def test_at_80_columns_a_contender_has_one_line_that_starts_with_the_deciding_score(
    cksmote, metric
):
    save(floats())
    lines, report = shown(cksmote, "--metric", metric)
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    for result in report["results"]:
        (line,) = (line for line in lines if line.startswith(f"{result['title']}  "))
        deciding, brier = (result["scores"][key]["mean"] for key in (report["metric"], "brier"))
        numbers = re.findall(r"\d\.\d{3}", line)
        assert (numbers[0], numbers[-1]) == (f"{deciding:.3f}", f"{brier:.3f}")
    assert " ".join(lines).endswith(f"Next: {report['next_step']}")


def test_a_wide_terminal_has_every_score_under_a_heading_of_one_line(cksmote, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")
    save(floats())
    assert re.search("F1.*precision.*recall.*false positive rate.*Brier", shown(cksmote)[0][3])


def test_a_g_mean_of_0_is_left_out_and_cannot_decide(cksmote):
    table = floats((300, 60, 40))
    table.loc[table.index[table.label == "c0"][:2], "label"] = "hidden"
    save(table)
    lines, report = shown(cksmote, "--metric", "g-mean", "--plot", "p.svg")
    assert {result["scores"]["g_mean"]["mean"] for result in report["results"]} == {0}
    assert not any("G-mean" in line for line in lines[:6])
    assert report["next_step"] == "Run evaluate again with --metric f1."


def test_the_page_has_the_verdict_a_chart_and_names_as_text(cksmote):
    name = "<script>alert(1)</script>"
    table = floats((100, 40, 30)).rename(columns={"label": name})
    save(table.replace({"c1": name}))
    _, report = shown(cksmote, "-l", name, "--report", "r.html")
    page = read("r.html").decode()
    assert "<script" not in page
    assert f'<td class="name">{html.escape(name)}</td>' in page
    assert report["verdict"] in html.unescape(page)
    widths = [float(width) for width in re.findall(r'height="16" width="([\d.]+)"', page)]
    means = [result["scores"]["f1"]["mean"] for result in report["results"]]
    assert widths == pytest.approx([480 * mean for mean in means], abs=0.1)
    assert report["run"]["options"]["classifier"] == "tree"
