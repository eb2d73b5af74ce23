import re
from dataclasses import dataclass

import pytest

from cksmote_cli.core.registry import METHODS
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.report.plots.scores import contender_colours
from cksmote_cli.report.plots.style import method_colours, short_name
from tests.samples import floats, read, save


def drawn_text(name):
    """Matplotlib puts a comment before the outlines of each piece of text in an SVG file."""
    return re.findall(r"<!-- +(.*?) -->", read(name).decode())


def test_a_newly_registered_method_gets_a_colour_of_its_own(monkeypatch):
    @dataclass(kw_only=True, eq=False)
    class ThirdOptions(MethodOptions):
        command = "third"

    before = method_colours()
    monkeypatch.setitem(METHODS, ThirdOptions, "")
    after = method_colours()
    assert after.pop("third") not in before.values()
    assert after == before


def test_inspect_draws_a_panel_for_each_method_on_the_tables_own_axes(cksmote):
    cksmote.ok("inspect", save(floats(n_features=2)), "-l", "label", "--plot", "p.svg")
    panels = {"Before", *(f"After {method.title}" for method in METHODS)}
    caption = "240 of 240 real rows and 160 of 160 new rows"
    assert {*panels, caption, "f0", "f1", "c0", "c1"} <= set(drawn_text("p.svg"))


def test_more_columns_get_real_against_new_for_those_that_matter(cksmote):
    table = floats((400, 200), n_features=12)
    table.insert(5, "telling", (table.label == "c1") * 9 + table.f0 / 9)
    cksmote.ok("ck-smote", save(table), "-o", "out.csv", "--plot", "p.svg")
    drawn = set(drawn_text("p.svg"))
    assert {"label = c1", "telling", "real rows", "new rows of C-K-SMOTE"} <= drawn
    assert len(drawn & set(table.columns)) == 6


def test_values_too_large_for_an_axis_are_charted_in_bins(cksmote):
    table = floats(n_features=2)
    table["f0"] *= 1.7e308 / table.f0.abs().max()
    cksmote.ok("ck-smote", save(table), "-o", "out.csv", "--plot", "p.svg")
    assert "real rows" in drawn_text("p.svg")


def test_a_plot_of_a_table_that_gets_no_rows_says_so(cksmote):
    cksmote.ok("ck-smote", save(floats()), "--ratio", 0, "-o", "out.csv", "--plot", "p.svg")
    assert drawn_text("p.svg") == ["No class gets new rows."]


def test_evaluate_draws_the_g_mean_of_each_contender_in_its_colour(cksmote):
    flags = ["--classifier", "tree", "--folds", 2, "--repeats", 1, "--plot", "p.svg"]
    for result in cksmote.report("evaluate", save(floats()), *flags)["results"]:
        g_mean = f"{result['scores']['g_mean']['mean']:.3f}"
        assert {result["title"], g_mean} <= set(drawn_text("p.svg"))
        assert contender_colours()[result["method"]].lower().encode() in read("p.svg")


@pytest.mark.parametrize(
    ("name", "shown"),
    [("a\nb", r"a\nb"), ("x" * 30, "x" * 30), ("x" * 20 + "y" * 11, "x" * 16 + "..." + "y" * 11)],
)
def test_a_name_is_drawn_on_one_short_line(name, shown):
    assert short_name(name) == shown
