"""Scores on noise stay those of noise, in `evaluate` and `--tune` as in a split."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.evaluation import cross_validation
from tests.repeats import noise, repeated, visits
from tests.samples import floats, load, mixed, save

QUICK = ["--classifier", "tree", "--folds", 3, "--repeats", 1]
TUNE = ["--tune", "--classifier", "tree"]
SPLIT = ["--test-size", 0.3, "--test-output", "test.csv"]
COMMANDS = [
    ["evaluate", *QUICK],
    ["ck-smote", "-o", "out.csv", *SPLIT],
    ["ck-smote", "-o", "out.csv", *TUNE],
]


def auc(cksmote, *arguments):
    report = json.loads(cksmote.ok("evaluate", *QUICK, *arguments, "--json").out)
    return max(result["scores"]["roc_auc"]["mean"] for result in report["results"])


@pytest.mark.parametrize("make", [repeated, visits])
def test_repeated_noise_scores_as_noise(cksmote, make):
    assert auc(cksmote, save(make())) < 0.62
    assert auc(cksmote, "in.csv", "--no-group") > 0.8


@pytest.mark.parametrize("flags", [[], SPLIT])
@pytest.mark.parametrize("make", [repeated, visits])
def test_tune_parts_no_group(cksmote, monkeypatch, make, flags):
    gaps, fold_scorer = [], cross_validation.FoldScorer

    def watched(data, fold, classifier):
        points = np.column_stack(data.cells.columns[:2])
        gaps.append(np.abs(points[fold.train, None] - points[fold.test]).sum(axis=2).min())
        return fold_scorer(data, fold, classifier)

    monkeypatch.setattr(cross_validation, "FoldScorer", watched)
    report = cksmote.report("ck-smote", save(make()), *TUNE, *flags)
    assert min(gaps) > 0.001
    assert report["kept_together"]["rows"] == 600


def test_evaluate_reports_what_it_kept_together_in_a_sample(cksmote):
    report = cksmote.report("evaluate", save(visits()), *QUICK, "--max-rows", 200)
    assert report["kept_together"]["columns"] == ["patient_id"]
    assert report["results"][0]["scores"]["roc_auc"]["mean"] < 0.62


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["made.csv", "made.parquet"])
def test_our_own_output_is_refused_by_its_marker(cksmote, method, command, name):
    cksmote.ok(method, save(floats((200, 40, 20))), "-o", name, "--synthetic-column", "z")
    message = cksmote.fails(*command, name)
    assert "column 'z' marks 340 new rows" in message
    assert "original table" in message


@pytest.mark.parametrize("size", [["--ratio", 0.5], ["--count", "c1=137"]])
def test_a_partly_balanced_output_is_refused(cksmote, method, size):
    cksmote.ok(method, save(floats((200, 30))), "-o", "made.csv", "--synthetic-column", "z", *size)
    assert "balanced already" in cksmote.fails("evaluate", "made.csv")


def test_a_shuffled_output_is_refused_if_its_marker_is_named_so(cksmote):
    cksmote.ok("ck-smote", save(floats()), "-o", "made.csv", "--synthetic-column", "is_synthetic")
    shuffled = load("made.csv").sample(frac=1, random_state=0)
    assert "balanced already" in cksmote.fails("evaluate", save(shuffled))


@pytest.mark.parametrize("pattern", ["C{}", "123e4567-e89b-42d3-a456-{:012x}"])
def test_our_own_output_is_refused_by_its_ids_until_overruled(cksmote, pattern):
    table = mixed().assign(customer_id=[pattern.format(row) for row in range(300)])
    cksmote.ok("ck-smote", save(table), "-l", "churn", "-o", "made.csv")
    command = ["evaluate", "made.csv", "-l", "churn", *QUICK]
    assert "--carry 'customer_id'" in cksmote.fails(*command)
    warnings = cksmote.report(*command, "--carry", "customer_id")["warnings"]
    assert "synthetic ids in 180 new rows" in warnings[0]


@pytest.mark.parametrize("flagged", ["any class", "part of the small class", "the small class"])
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32 - 1))
def test_a_real_table_sorted_by_a_flag_is_not_refused(cksmote, flagged, seed):
    table = noise(500, seed)
    is_small, coin = table.label == "b", np.random.default_rng(seed + 9).random(500) < 0.4
    flags = {"any class": coin, "part of the small class": is_small & coin}
    table = table.assign(flag=flags.get(flagged, is_small).astype(int)).sort_values("flag")
    warnings = cksmote.report("ck-smote", save(table), *SPLIT)["warnings"]
    assert [warning for warning in warnings if "moved far" not in warning] == []


def test_the_warnings_of_the_folds_and_of_the_plan_survive_tune(cksmote, method):
    command = [method, save(floats((350, 40, 3))), *TUNE, "-o", "out.csv"]
    told = cksmote.ok(*command, "-q").err
    assert "--tune: Left out, with fewer rows than folds: 'c2'" in told
    assert "grows from 3 rows" in told


def test_strict_fails_on_a_warning_of_tunes_folds(cksmote):
    command = ["ck-smote", save(floats((150, 40, 4))), "-o", "out.csv", "--strict"]
    assert "fewer rows than folds" in cksmote.fails(*command, *TUNE)
    assert "folds" not in cksmote(*command).err
