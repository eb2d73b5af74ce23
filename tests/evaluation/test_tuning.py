"""`--tune` leaves `auto` for settings that are plainly better, and not for a gain within noise."""

import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.evaluation import tuning
from tests.repeats import noise
from tests.samples import floats, mixed, read, save

TUNE = ["--tune", "--classifier", "knn", "--jobs", 1]


def test_tune_keeps_auto_when_every_setting_scores_the_same(cksmote, method):
    table = floats()
    table.loc[table.label == "c1", ["f0", "f1", "f2"]] += 50
    assert cksmote.ok(method, save(table), *TUNE).out == cksmote.ok(method, "in.csv").out


@pytest.mark.parametrize(
    ("gains", "keeps_auto"),
    [
        pytest.param([0.2, -0.15, 0.1, -0.1, 0.05], True, id="erratic"),
        pytest.param([0.02, 0.01, 0.03, 0.02, 0.02], False, id="steady"),
        pytest.param([0.05, -0.01, 0.06, 0.0, 0.05], True, id="two standard errors"),
    ],
)
def test_a_gain_displaces_auto_only_if_it_stands_out_from_the_noise(
    cksmote, method, monkeypatch, gains, keeps_auto
):
    def score(search, candidates, title):
        others = dict.fromkeys(range(1, len(candidates)), 0.5 + np.array(gains))
        return {0: np.full(5, 0.5)} | others

    monkeypatch.setattr(tuning._Search, "_score", score)
    cksmote.ok(method, save(floats()), *TUNE, "-o", "tuned.csv")
    assert (read("tuned.csv") == cksmote.ok(method, "in.csv").out) == keeps_auto


@pytest.mark.parametrize("seed", range(3))
def test_tune_keeps_auto_on_pure_noise(cksmote, method, seed):
    tuned = cksmote.ok(method, save(noise(400, seed)), *TUNE)
    assert tuned.out == cksmote.ok(method, "in.csv").out
    assert "not surely better than guessing" in tuned.err


@settings(max_examples=2)
@given(seed=st.integers(0, 2**32 - 1))
def test_the_flags_that_tune_prints_reproduce_its_table(cksmote, method, seed):
    command = [method, save(mixed(seed=seed)), "-l", "churn"]
    flags = cksmote.report(*command, *TUNE, "-o", "out.csv")["tuned"]
    assert ("--clusters" if method == "kmeans-smote" else "--t2") in flags
    assert cksmote.ok(*command, *shlex.split(flags)).out == read("out.csv")


def test_tune_keeps_what_the_user_gave(cksmote):
    report = cksmote.report("kmeans-smote", save(floats()), *TUNE, "--clusters", 3)
    assert "--clusters 3 " in report["tuned"]
