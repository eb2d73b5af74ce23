import io

from rich.console import Console

from cksmote_cli.report.model import ClassReport, ClusterReport
from cksmote_cli.report.terminal.classes import class_sizes, grown_classes
from cksmote_cli.report.terminal.widgets import NO_LIMITS, ListLimits, NamesThatFit


def printed(parts, width=100):
    """Return the lines, with single spaces between their words."""
    console = Console(file=io.StringIO(), width=width)
    for part in parts:
        console.print(part)
    return [" ".join(line.split()) for line in console.file.getvalue().splitlines()]


def cluster(number, class_rows, new_rows):
    return ClusterReport(
        cluster=number,
        class_rows=class_rows,
        other_rows=1,
        ratio=1234.5,
        kept=new_rows > 0,
        verdict="kept" if new_rows else "dropped",
        spread=0.12345,
        share=new_rows / 100,
        new_rows=new_rows,
    )


def test_a_bar_shows_the_real_and_the_new_rows_of_a_class():
    classes = [ClassReport("[b]no", 3000, 3000, held_out=9), ClassReport("yes", 1000, 1500)]
    assert printed(class_sizes(classes, "churn", NO_LIMITS)) == [
        "churn before after test",
        "[b]no 3,000 3,000 9 " + "█" * 30,
        "yes 1,000 1,500 0 " + "█" * 10 + "░" * 5,
    ]


def test_classes_beyond_the_limit_are_added_up():
    classes = [ClassReport("a", 9, 9), ClassReport("b", 4, 9), ClassReport("c", 2, 9)]
    lines = printed(class_sizes(classes, "label", ListLimits(classes=1)))
    assert lines[2:] == ["... other classes (2) have 6 rows, 18 after"]


def test_the_busiest_clusters_are_shown_and_the_others_added_up():
    clusters = [cluster(1, 5, 30), cluster(2, 6, 70), cluster(3, 1, 0), cluster(4, 8, 0)]
    settings = {"t1": 1.5, "t2": 1}
    grown = ClassReport("yes", 20, 120, settings=settings, auto=["t1"], clusters=clusters)
    assert printed(grown_classes([grown], ListLimits(kept_clusters=1, dropped_clusters=1))) == [
        "",
        "yes: 100 new rows from 2 of 4 clusters",
        "given: t2 1; auto: t1 1.5",
        "cluster class other ratio verdict spread share new rows",
        "2 6 1 1,234 kept 0.123 70.0% 70",
        "4 8 1 1,234 dropped 0.123 0.0% 0",
        "... 1 more kept (30 new rows), 1 more not kept (1 class row)",
    ]


def test_names_that_do_not_fit_are_counted():
    names = NamesThatFit([f"column{number}" for number in range(9)])
    assert printed([names], width=35) == ["column0, column1 and 7 more"]
