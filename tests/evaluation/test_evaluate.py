import json
import shlex

import numpy as np
import pytest

from cksmote_cli.evaluation import classifiers
from cksmote_cli.evaluation.data import _RowBudget
from cksmote_cli.evaluation.verdict import Verdict
from cksmote_cli.options.scoring import Classifier, CrossValidationOptions
from cksmote_cli.report.evaluation_model import Finding
from tests.samples import bookings, floats, load, mixed, read, save

QUICK = ["--classifier", "tree", "--folds", 3, "--repeats", 1]


def evaluated(cksmote, *arguments):
    report = json.loads(cksmote.ok("evaluate", *QUICK, *arguments, "--json").out)
    means = {
        r["method"]: {name: s["mean"] for name, s in r["scores"].items()} for r in report["results"]
    }
    return report, means


def rare_and_shifted(n_rows, n_rare, shift):
    table = floats((n_rows,), 2).assign(label=["a"] * (n_rows - n_rare) + ["b"] * n_rare)
    table.loc[n_rows - n_rare :, "f0"] += shift
    return table


@pytest.fixture
def training_sets(monkeypatch):
    """The rows that each model was trained on, in order if there is one job."""
    seen, predict_proba = [], classifiers.Learner.predict_proba

    def watched(learner, training, test_features):
        seen.append(training)
        return predict_proba(learner, training, test_features)

    monkeypatch.setattr(classifiers.Learner, "predict_proba", watched)
    return seen


@pytest.fixture
def winner(monkeypatch):
    """Call it to have the verdict go to a contender."""

    def choose(name):
        verdict = Verdict(Finding.GAIN, name, "It wins.")
        monkeypatch.setattr("cksmote_cli.evaluation.compare.decide", lambda _: verdict)

    return choose


def test_noise_scores_as_noise_although_an_id_gives_the_class_away(cksmote):
    table = floats((900,), 5).assign(id=np.arange(900), label=["a"] * 800 + ["b"] * 100)
    report, means = evaluated(cksmote, save(table))
    baselines = ["none", "threshold", "class-weights", "duplicates", "smote"]
    assert list(means) == [*baselines, "kmeans-smote", "ck-smote"]
    assert all(scores["roc_auc"] == pytest.approx(0.5, abs=0.07) for scores in means.values())
    assert (report["best"], report["command"]) == (None, None)


def test_eagerness_on_noise_is_no_gain_although_it_raises_f1(cksmote):
    flags = ["--classifier", "logistic", "--folds", 5]
    report, means = evaluated(cksmote, save(rare_and_shifted(3000, 600, shift=0)), *flags)
    assert means["smote"]["f1"] > means["none"]["f1"] + 0.2
    assert (report["finding"], report["best"], report["command"]) == ("no-signal", None, None)


def test_a_handful_of_rows_is_too_few_to_tell(cksmote):
    report, _ = evaluated(cksmote, save(floats((200, 12))))
    assert report["verdict"].startswith("Too few rows to tell: with 12 ")
    assert (report["finding"], report["command"]) == ("undecided", None)


def test_groups_stop_a_patients_rows_from_leaking(cksmote):
    patients = floats((150,), 5).assign(patient=np.arange(150), label=["a"] * 120 + ["b"] * 30)
    save(patients.loc[patients.index.repeat(5)])
    assert evaluated(cksmote, "in.csv", "--no-group")[1]["ck-smote"]["roc_auc"] > 0.9
    assert evaluated(cksmote, "in.csv", "--group", "patient")[1]["ck-smote"]["roc_auc"] < 0.65


@pytest.mark.parametrize("classifier", list(Classifier))
def test_each_classifier_takes_mixed_types_and_missing_cells(cksmote, classifier, monkeypatch):
    monkeypatch.setattr(classifiers, "FOREST_TREES", 10)
    monkeypatch.setattr(classifiers, "BOOSTING_ROUNDS", 10)
    table = mixed()
    table.loc[::9, ["income", "plan"]] = None
    report, means = evaluated(
        cksmote, save(table), "-l", "churn", "--classifier", classifier, "--folds", 2, "-j", 1
    )
    assert report["positive_class"] == "yes"
    assert min(scores["roc_auc"] for scores in means.values()) > 0.55


def test_a_tuned_threshold_finds_a_rare_class(cksmote):
    flags = ["--classifier", "logistic", "--metric", "g-mean", "--folds", 5]
    report, means = evaluated(cksmote, save(rare_and_shifted(4000, 200, 1.5)), *flags)
    assert means["threshold"]["g_mean"] > means["none"]["g_mean"] + 0.3
    assert means["threshold"]["roc_auc"] == means["none"]["roc_auc"]
    # Of two normal classes, the recalls are equal where the probability is the class's share.
    assert report["decision_threshold"] == pytest.approx(0.05, abs=0.015)
    assert (report["best"], report["command"]) == ("threshold", None)
    assert (
        f"decision threshold of {report['decision_threshold']}: predict label = b "
        in report["next_step"]
    )
    assert means["threshold"]["brier"] == means["none"]["brier"] < means["smote"]["brier"] / 3


def test_by_average_precision_a_linear_model_needs_no_balancing(cksmote):
    flags = ["--classifier", "logistic", "--metric", "average-precision", "--folds", 5]
    report, _ = evaluated(cksmote, save(rare_and_shifted(3000, 300, 2)), *flags)
    assert (report["finding"], report["best"], report["command"]) == ("no-gain", None, None)
    assert report["next_step"] == "Train on the table as it is."


def test_by_default_boosting_sees_every_row_up_to_a_hundred_thousand():
    defaults = CrossValidationOptions()
    assert (defaults.classifier, defaults.max_rows) == ("boosting", 100_000)
    budget = _RowBudget(100_000, 20_000)
    assert budget.probability(99_000, n_classes=2, n_table_rows=100_000) == 1
    shares = [budget.probability(size, 2, 2_000_000) for size in (1_980_000, 20_000, 40_000)]
    assert shares == [0.05, 1, 0.5]


def test_each_contender_trains_on_the_rows_that_its_options_ask_for(cksmote, training_sets):
    flags = ["--folds", 2, "--shrink", 0.5, "--ratio", 0.8, "-j", 1]
    _, means = evaluated(cksmote, save(floats((400, 40))), *flags)
    assert list(means)[:3] == ["none", "shrink", "threshold"]
    first_fold = training_sets[: len(training_sets) // 2]
    unchanged, *_, weighted, shrunk, duplicated = first_fold[:-3]
    assert np.bincount(unchanged.classes).tolist() == [200, 20]
    assert np.bincount(weighted.classes, weighted.weights) == pytest.approx([110, 110])
    assert np.bincount(shrunk.classes).tolist() == [100, 20]
    for grown in first_fold[-4:]:
        assert (np.bincount(grown.classes).tolist(), grown.weights) == ([100, 80], None)
    assert len(np.unique(duplicated.features, axis=0)) == 120


def test_a_weight_column_restores_the_class_shares_in_training(cksmote, training_sets):
    flags = ["--folds", 2, "--shrink", 200, "--weight-column", "w", "-j", 1]
    evaluated(cksmote, save(floats((400, 40))), *flags)
    shrunk, *grown = training_sets[-5:]
    assert [len(each.classes) for each in (shrunk, *grown)] == [120, 200, 200, 200, 200]
    for each in (shrunk, *grown):
        assert np.bincount(each.classes, each.weights) == pytest.approx([200, 20])


def test_no_cost_is_claimed_for_a_shrink_that_keeps_more_than_the_sample(cksmote):
    flags = ["--shrink", 1500, "--ratio", 0, "--max-rows", 500]
    report, _ = evaluated(cksmote, save(floats((2000, 200))), *flags)
    assert "--shrink keeps more rows than were scored" in report["verdict"]
    assert "Shrink the table" not in report["next_step"]


def test_with_ratio_0_no_method_is_tried_and_the_command_shrinks(cksmote, winner):
    winner("shrink")
    report, means = evaluated(cksmote, save(floats()), "--shrink", 100, "--ratio", 0)
    assert list(means) == ["none", "shrink", "threshold", "class-weights"]
    assert "Shrinking alone takes average precision from" in report["verdict"]
    cksmote.ok(*shlex.split(report["command"])[1:])
    assert load("balanced.csv").label.value_counts().tolist() == [100, 40]


@pytest.mark.parametrize(("flags", "obeys"), [([], True), (["--no-rules"], False)])
def test_new_rows_in_a_fold_obey_the_rules(cksmote, training_sets, flags, obeys):
    table = bookings()[["deposit", "agent", "score", "cancelled"]]
    evaluated(cksmote, save(table), "-l", "cancelled", "--numeric", "agent", "-j", 1, *flags)
    assert (len(np.unique(training_sets[-1].features[:, 1])) == table.agent.nunique()) == obeys


def test_a_sample_is_announced_and_scores_as_the_table_does(cksmote):
    table = rare_and_shifted(12_000, 300, 2)
    whole = evaluated(cksmote, save(table), "--classifier", "logistic")[1]
    report, sampled = evaluated(cksmote, "in.csv", "--classifier", "logistic", "--max-rows", 2000)
    assert "with 300 of the 300 in class 'b'" in report["notes"][0]
    assert sampled["none"]["brier"] == pytest.approx(whole["none"]["brier"], rel=0.1)
    assert sampled["smote"]["f1"] == pytest.approx(whole["smote"]["f1"], abs=0.04)
    assert sampled["none"]["f1"] == pytest.approx(whole["none"]["f1"], abs=0.1)


def test_a_ratio_adds_rows_in_a_sample_that_favours_the_class(cksmote):
    table = rare_and_shifted(12_000, 200, 2)
    flags = [save(table), "--classifier", "logistic", "--max-rows", 1000]
    grown = evaluated(cksmote, *flags, "--ratio", 0.06)[1]
    assert (
        grown["none"]["tpr"] + 0.1
        < grown["smote"]["tpr"]
        < evaluated(cksmote, *flags)[1]["smote"]["tpr"]
    )
    unchanged = evaluated(cksmote, *flags, "--count", "b=200")[1]
    assert unchanged["smote"] == unchanged["none"]


def test_more_classes_are_scored_and_the_command_runs(cksmote, winner):
    winner("ck-smote")
    report, _ = evaluated(cksmote, save(floats((150, 40, 20, 2))), "--plot", "p.svg")
    assert report["warnings"] == ["Left out, with fewer rows than folds: 'c3'."]
    assert list(report["class_multipliers"]) == ["c0", "c1", "c2"]
    for result in report["results"]:
        recalls = [scores["tpr"] for scores in result["class_scores"].values()]
        assert np.mean(recalls) == pytest.approx(result["scores"]["tpr"]["mean"])
    assert b"<svg" in read("p.svg")
    cksmote.ok(*shlex.split(report["command"])[1:])
    assert set(load("balanced.csv").label.value_counts()) == {150}


def test_jobs_change_no_score_and_a_failing_method_is_shown(cksmote):
    command = ["evaluate", save(floats()), *QUICK, "--threshold", 999]
    shown = cksmote.ok(*command, "-j", 1).out
    assert shown == cksmote.ok(*command, "-j", 3).out
    assert b"K-means SMOTE failed: Class 'c1'" in shown


def test_evaluate_warns_of_merged_labels(cksmote):
    table = floats().assign(label=["no"] * 200 + ["Yes", "YES"] * 20)
    report, _ = evaluated(cksmote, save(table))
    assert ["--exact-labels" in warning for warning in report["warnings"]] == [True]


def test_a_rule_that_the_table_obeys_is_not_refused_in_a_fold(cksmote):
    table = floats((300, 60))
    table["total"] = table.f0 + table.f1 + (table.index < 3)
    _, means = evaluated(cksmote, save(table), "--rule", "total = f0 + f1")
    assert means["ck-smote"]["roc_auc"] > 0.8
