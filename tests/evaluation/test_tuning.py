"""`--tune` leaves `auto` for settings that are plainly better, and not for a gain within noise."""

import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

from cksmote_cli.evaluation import search
from tests.repeats import noise
from tests.samples import floats, load, mixed, read, save

TUNE = ["--tune", "--classifier", "knn", "--jobs", 1]


def islands(seed):
    """Class `b` is 49 tight groups in a sea of `a`: more groups than `auto` makes clusters."""
    rng = np.random.default_rng(seed)
    centres = np.mgrid[0.5:7, 0.5:7].reshape(2, -1).T
    points = [rng.uniform(0, 7, (2000, 2)), rng.normal(centres.repeat(6, axis=0), 0.02)]
    table = pd.DataFrame(np.vstack(points).round(5), columns=["x", "y"])
    return table.assign(label=["a"] * 2000 + ["b"] * 294)


def f1_on_fresh_rows(name):
    train, fresh = load(name), islands(seed=99)
    model = KNeighborsClassifier().fit(train[["x", "y"]], train.label)
    return f1_score(fresh.label, model.predict(fresh[["x", "y"]]), pos_label="b")


def test_tune_finds_settings_that_score_better_on_fresh_rows(cksmote):
    cksmote.ok("kmeans-smote", save(islands(seed=0)), "-o", "auto.csv")
    cksmote.ok("kmeans-smote", "in.csv", *TUNE, "-o", "tuned.csv")
    assert f1_on_fresh_rows("tuned.csv") > f1_on_fresh_rows("auto.csv") + 0.03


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

    monkeypatch.setattr(search.Search, "_score", score)
    cksmote.ok(method, save(floats()), *TUNE, "-o", "tuned.csv")
    assert (read("tuned.csv") == cksmote.ok(method, "in.csv").out) == keeps_auto


def test_tune_keeps_auto_on_pure_noise(cksmote, method):
    tuned = cksmote.ok(method, save(noise(400)), *TUNE)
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
