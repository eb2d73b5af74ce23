"""`--ratio auto` takes the ratio that scores best, and test rows have no say in it."""

import json

import numpy as np
import pytest

from cksmote_cli.evaluation import cross_validation
from cksmote_cli.evaluation.class_targets import ClassTargets
from cksmote_cli.evaluation.ratio import best_ratio, candidate_ratios
from tests.repeats import noise
from tests.samples import floats, load, read, save

AUTO = ["--ratio", "auto", "--classifier", "logistic", "-j", 1]


def overlapping():
    table = floats((1000,), 2).assign(label=["a"] * 920 + ["b"] * 80)
    table.loc[920:, "f0"] += 1.5
    return table


@pytest.mark.parametrize(
    ("sizes", "ratios"),
    [
        ([1000, 5], [0, 0.01, 0.03, 0.1, 0.25, 0.5, 1]),
        ([1000, 600, 90], [0, 0.25, 0.5, 1]),
        ([1000, 900], [0, 1]),
    ],
)
def test_only_ratios_that_add_rows_are_tried(sizes, ratios):
    assert candidate_ratios(np.array(sizes)) == ratios


def test_of_equal_ratios_the_lowest_is_taken():
    assert best_ratio({1: np.ones(2), 0.5: np.ones(2), 0: np.array([1, 0.9])}) == 0.5


@pytest.mark.parametrize(("metric", "ratios"), [("f1", (0.25, 0.5)), ("g-mean", (1,))])
def test_the_ratio_suits_the_metric(cksmote, metric, ratios):
    """F1 is best with a threshold near half of F1, and G-mean with classes of equal weight."""
    command = ["kmeans-smote", save(overlapping()), "--clusters", 1, "--threshold", 0, *AUTO]
    flags = cksmote.report(*command, "--metric", metric, "-o", "out.csv")["tuned"]
    ratio = float(flags.removeprefix("--ratio "))
    assert ratio in ratios
    assert load("out.csv").label.value_counts().tolist() == [920, 920 * ratio]


def test_on_noise_the_ratio_stays_1_with_a_warning(cksmote):
    report = cksmote.report("ck-smote", save(noise(400)), *AUTO, "-o", "out.csv")
    assert report["tuned"] == "--ratio 1"
    assert "not surely better than guessing" in report["warnings"][0]


def test_evaluate_chooses_the_ratio_within_each_training_fold(cksmote, monkeypatch):
    folds, init = [], cross_validation.FoldScorer.__init__

    def watched(scorer, data, fold, classifier):
        folds.append(fold)
        init(scorer, data, fold, classifier)

    monkeypatch.setattr(cross_validation.FoldScorer, "__init__", watched)
    flags = [*AUTO, "--classifier", "tree", "--folds", 2, "--repeats", 1, "--json"]
    report = json.loads(cksmote.ok("evaluate", save(floats((100, 40))), *flags).out)
    assert [len(result["ratios"]) for result in report["results"]] == [0, 0, 0, 2, 2, 2, 2]
    outer, *inner = folds[: len(folds) // 2]
    assert {row for fold in inner for row in (*fold.train, *fold.test)} == set(outer.train)


@pytest.mark.parametrize(
    ("targets", "in_fold", "in_table"),
    [
        (ClassTargets(1, 1, {}), [1000, 1000], [10_000, 10_000]),
        (ClassTargets(1, 0.02, {}), [1000, 200], [10_000, 200]),
        (ClassTargets(1, 0, {1: 3}), [1000, 300], [10_000, 300]),
        (ClassTargets(0.05, 0.5, {}), [500, 250], [500, 250]),
    ],
)
def test_a_sampled_fold_grows_as_the_table_would(targets, in_fold, in_table):
    sizes = targets.final_sizes(np.array([1000, 100]), np.array([10_000.0, 100.0]))
    assert [each.tolist() for each in sizes] == [in_fold, in_table]


def test_the_report_gives_the_automatic_settings_beside_the_chosen_ratio(cksmote):
    flags = [*AUTO, "--metric", "g-mean", "-o", "out.csv", "--report", "report.txt"]
    cksmote.ok("kmeans-smote", save(overlapping()), *flags)
    text = read("report.txt").decode()
    assert "Cross-validation chose: --ratio 1\nChosen: --clusters 18 " in text


def test_the_page_gives_the_automatic_settings_beside_the_chosen_ratio(cksmote):
    flags = [*AUTO, "--metric", "g-mean", "-o", "out.csv", "--report", "report.html"]
    cksmote.ok("kmeans-smote", save(overlapping()), *flags)
    page = read("report.html").decode()
    assert "Cross-validation chose <code>--ratio 1</code>" in page
    assert "The automatic settings were <code>--clusters 18 " in page
