import json
import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn.metrics import f1_score, recall_score

from cksmote_cli.evaluation import metrics
from cksmote_cli.evaluation.verdict import recommend
from cksmote_cli.options.scoring import Classifier
from tests.samples import floats, load, mixed, read, save

QUICK = ["--classifier", "tree", "--folds", 3, "--repeats", 1]


def evaluated(cksmote, *arguments):
    report = json.loads(cksmote.ok("evaluate", *QUICK, *arguments, "--json").out)
    means = {
        r["method"]: {name: s["mean"] for name, s in r["scores"].items()} for r in report["results"]
    }
    return report, means


def test_two_class_rates_by_hand():
    truth, predicted = np.array([0] * 8 + [1] * 4), np.array([0] * 6 + [1] * 5 + [0])
    expected = {"g_mean": 0.75, "f1": 2 / 3, "tpr": 0.75, "fpr": 0.25}
    assert metrics.decision_scores(truth, predicted, np.ones(12), n_classes=2) == pytest.approx(
        expected
    )


def test_rates_of_more_classes_match_the_libraries():
    truth, predicted = np.random.default_rng(0).integers(0, 4, (2, 300))
    result = metrics.decision_scores(truth, predicted, np.ones(300), n_classes=4)
    assert result["f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert result["tpr"] == pytest.approx(recall_score(truth, predicted, average="macro"))
    assert result["g_mean"] == pytest.approx(geometric_mean_score(truth, predicted))


@pytest.mark.parametrize(
    ("threshold", "sampler", "best", "phrase"),
    [
        (0, 0.005, None, "No method is better beyond noise"),
        (0, 0.2, "smote", "Balancing helps"),
        (0.3, 0.1, "threshold", "Tune the"),
        (0.2, 0.21, "smote", "no more than"),
    ],
)
def test_the_verdict_weighs_gains_against_noise(threshold, sampler, best, phrase):
    noise = np.random.default_rng(0).normal(0.5, 0.02, (3, 10))
    scores = {"none": noise[0], "threshold": noise[1] + threshold, "smote": noise[2] + sampler}
    result = recommend(scores, "smote", titles={"smote": "SMOTE"}, metric_title="F1", n_folds=5)
    assert (result.winner, phrase in result.sentence) == (best, True)


def test_noise_scores_as_noise_although_an_id_gives_the_class_away(cksmote):
    table = floats((900,), 5).assign(id=np.arange(900), label=["a"] * 800 + ["b"] * 100)
    report, means = evaluated(cksmote, save(table))
    assert list(means) == ["none", "threshold", "smote", "kmeans-smote", "ck-smote"]
    assert all(scores["roc_auc"] == pytest.approx(0.5, abs=0.07) for scores in means.values())
    assert report["best"] is None


def test_groups_stop_a_patients_rows_from_leaking(cksmote):
    patients = floats((150,), 5).assign(patient=np.arange(150), label=["a"] * 120 + ["b"] * 30)
    save(patients.loc[patients.index.repeat(5)])
    assert evaluated(cksmote, "in.csv", "--no-group")[1]["ck-smote"]["roc_auc"] > 0.9
    assert evaluated(cksmote, "in.csv", "--group", "patient")[1]["ck-smote"]["roc_auc"] < 0.65


@pytest.mark.parametrize("classifier", list(Classifier))
def test_each_classifier_takes_mixed_types_and_missing_cells(cksmote, classifier):
    table = mixed()
    table.loc[::9, ["income", "plan"]] = None
    report, means = evaluated(
        cksmote, save(table), "-l", "churn", "--classifier", classifier, "--folds", 2, "-j", 1
    )
    assert report["positive_class"] == "yes"
    assert min(scores["roc_auc"] for scores in means.values()) > 0.55


def test_a_tuned_threshold_finds_a_rare_class(cksmote):
    table = floats((1500,), 2).assign(label=["a"] * 1440 + ["b"] * 60)
    table.loc[1440:, "f0"] += 1.2
    means = evaluated(cksmote, save(table), "--classifier", "logistic", "--metric", "g-mean")[1]
    assert means["threshold"]["g_mean"] > means["none"]["g_mean"] + 0.3
    assert means["threshold"]["roc_auc"] == means["none"]["roc_auc"]


def test_a_sample_is_announced_and_scores_as_the_table_does(cksmote):
    table = floats((12_000,), 2).assign(label=["a"] * 11_700 + ["b"] * 300)
    table.loc[11_700:, "f0"] += 2
    whole = evaluated(cksmote, save(table), "--classifier", "logistic", "--max-rows", 20_000)[1]
    report, sampled = evaluated(cksmote, "in.csv", "--classifier", "logistic", "--max-rows", 2000)
    assert "sample" in report["notes"][0]
    assert sampled["smote"]["f1"] == pytest.approx(whole["smote"]["f1"], abs=0.04)
    assert sampled["none"]["f1"] == pytest.approx(whole["none"]["f1"], abs=0.1)


def test_a_ratio_adds_rows_in_a_sample_that_favours_the_class(cksmote):
    table = floats((12_000,), 2).assign(label=["a"] * 11_800 + ["b"] * 200)
    table.loc[11_800:, "f0"] += 2
    flags = [save(table), "--classifier", "logistic", "--max-rows", 1000]
    grown = evaluated(cksmote, *flags, "--ratio", 0.06)[1]
    assert (
        grown["none"]["tpr"] + 0.1
        < grown["smote"]["tpr"]
        < evaluated(cksmote, *flags)[1]["smote"]["tpr"]
    )
    unchanged = evaluated(cksmote, *flags, "--count", "b=200")[1]
    assert unchanged["smote"] == unchanged["none"]


def test_more_classes_are_scored_and_the_command_runs(cksmote):
    report, _ = evaluated(cksmote, save(floats((150, 40, 20, 2))), "--plot", "p.svg")
    assert report["warnings"] == ["Left out, with fewer rows than folds: 'c3'."]
    assert b"<svg" in read("p.svg")
    cksmote.ok(*shlex.split(report["command"])[1:])
    assert set(load("balanced.csv").label.value_counts()) == {150}


def test_jobs_change_no_score_and_a_failing_method_is_shown(cksmote):
    command = ["evaluate", save(floats()), *QUICK, "--threshold", 999]
    shown = cksmote.ok(*command, "-j", 1).out
    assert shown == cksmote.ok(*command, "-j", 3).out
    assert b"K-means SMOTE failed: Class 'c1'" in shown


@settings(max_examples=3)
@given(seed=st.integers(0, 2**32 - 1))
def test_the_flags_that_tune_prints_reproduce_its_table(cksmote, method, seed):
    command = [method, save(mixed(seed=seed)), "-l", "churn"]
    flags = cksmote.report(*command, "--tune", "--classifier", "knn", "-o", "out.csv")["tuned"]
    assert ("--clusters" if method == "kmeans-smote" else "--t2") in flags
    assert cksmote.ok(*command, *shlex.split(flags)).out == read("out.csv")


def test_tune_keeps_what_the_user_gave(cksmote):
    report = cksmote.report(
        "kmeans-smote", save(floats()), "--tune", "--classifier", "tree", "--clusters", 3
    )
    assert "--clusters 3 " in report["tuned"]


def test_evaluate_warns_of_merged_labels(cksmote):
    table = floats().assign(label=["no"] * 200 + ["Yes", "YES"] * 20)
    report, _ = evaluated(cksmote, save(table))
    assert ["--exact-labels" in warning for warning in report["warnings"]] == [True]
