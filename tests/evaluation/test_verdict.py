from dataclasses import replace

import numpy as np
import pytest

from cksmote_cli.evaluation.significance import PairedTest
from cksmote_cli.evaluation.verdict import Comparison, decide

NAMES = ["none", "threshold", "class-weights", "duplicates", "smote", "kmeans-smote", "ck-smote"]
FIVE_FOLDS = PairedTest(test_rows_per_training_row=1 / 4, n_large_rows=5000, n_small_rows=500)


def verdict(gains, *, noise=0.005, roc_auc=0.8, n_small_rows=500, names=NAMES, base=0.5):
    rng = np.random.default_rng(0)
    scores = {
        name: {
            "f1": base + gains.get(name, 0) + rng.normal(0, noise, 10),
            "roc_auc": rng.normal(roc_auc, noise, 10),
        }
        for name in names
    }
    test = replace(FIVE_FOLDS, n_small_rows=n_small_rows)
    return decide(Comparison(scores, {name: name for name in names}, "f1", test, n_small_rows))


def test_the_standard_error_by_hand():
    gain = FIVE_FOLDS.gain(np.array([0.6, 0.7, 0.8, 0.7, 0.7]), 0.5)
    assert (gain.mean, gain.standard_error) == pytest.approx(
        (0.2, (0.005 * (1 / 5 + 1 / 4)) ** 0.5)
    )
    assert gain.margin() == pytest.approx(2.776 * gain.standard_error, rel=0.001)
    assert gain.margin(25) == pytest.approx(3.747 * gain.standard_error, rel=0.001)


@pytest.mark.parametrize("n_candidates", [1, 6, 11])
def test_noise_seldom_lifts_any_of_many_candidates(n_candidates):
    rng = np.random.default_rng(0)
    n_false_gains = sum(
        any(FIVE_FOLDS.gain(each, baseline).is_sure(n_candidates) for each in candidates)
        for baseline, *candidates in rng.normal(0.5, 0.1, (200, n_candidates + 1, 5))
    )
    assert n_false_gains <= 10


@pytest.mark.parametrize(
    ("gains", "finding", "choice"),
    [
        ({}, "no-gain", "none"),
        ({"smote": -0.2}, "no-gain", "none"),
        ({"ck-smote": 0.2, "threshold": 0.1}, "gain", "ck-smote"),
        ({"ck-smote": 0.1, "threshold": 0.2}, "gain", "threshold"),
        ({"ck-smote": 0.202, "duplicates": 0.2, "class-weights": 0.2}, "gain", "class-weights"),
    ],
)
def test_the_simplest_of_the_best_is_chosen(gains, finding, choice):
    result = verdict(gains)
    assert (result.finding, result.choice) == (finding, choice)


def test_a_steady_gain_too_small_to_matter_is_none():
    assert verdict({"smote": 0.003}, noise=0.0001).choice == "none"


@pytest.mark.parametrize(("loss", "choice"), [(0, "shrink"), (0.1, "none")])
def test_shrinking_is_advised_if_it_costs_nothing(loss, choice):
    assert verdict({"shrink": -loss}, names=["none", "shrink", "threshold"]).choice == choice


@pytest.mark.parametrize(
    ("conditions", "phrase"),
    [
        ({"noise": 0.1}, "Too few rows to tell: with 500"),
        ({"n_small_rows": 19}, "Too few rows to tell: with 19"),
        ({"noise": 0.1, "n_small_rows": 5000}, "Too few folds to tell"),
        ({"roc_auc": 0.58, "n_small_rows": 50}, "may be no better than guessing"),
        ({"roc_auc": 0.5}, "no better than guessing"),
        ({"roc_auc": 0.55, "noise": 0.2}, "may be no better than guessing"),
    ],
)
def test_nothing_is_chosen_on_weak_evidence(conditions, phrase):
    result = verdict({"smote": 0.05}, **conditions)
    assert (result.choice, phrase in result.sentence) == (None, True)


def test_a_score_of_0_for_all_is_no_reason_to_leave_the_table_alone():
    assert verdict({}, base=0, noise=0).finding == "undecided"


@pytest.mark.parametrize(("smote", "is_ruled_out"), [(-0.3, True), (0, False)])
def test_new_rows_can_be_ruled_out_while_the_threshold_is_open(smote, is_ruled_out):
    gains, names = {"threshold": 0.02, "smote": smote}, ["none", "threshold", "smote"]
    result = verdict(gains, noise=0.05, names=names)
    assert result.finding == "undecided"
    assert result.sentence.startswith("New rows do not help.") == is_ruled_out
