"""`--tune` leaves `auto` for settings that are plainly better, and not for a gain within noise."""

from itertools import count

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

from cksmote_cli.evaluation import tuning
from tests.samples import floats, load, read, save

TUNE = ["--tune", "--classifier", "knn", "--jobs", 1]


def half_mislabelled(seed, scale=1):
    """Half of class `b` is a tight blob. The other half lies among `a`, and should not grow."""
    rng = np.random.default_rng(seed)
    blob = rng.normal((5, 0), 0.3, size=(60 * scale, 2))
    points = np.vstack([rng.normal(size=(960 * scale, 2)), blob])
    table = pd.DataFrame(points.round(5), columns=["x", "y"])
    return table.assign(label=["a"] * 900 * scale + ["b"] * 120 * scale)


def f1_on_fresh_rows(name):
    train, fresh = load(name), half_mislabelled(seed=99, scale=5)
    model = KNeighborsClassifier().fit(train[["x", "y"]], train.label)
    return f1_score(fresh.label, model.predict(fresh[["x", "y"]]), pos_label="b")


def test_tune_finds_settings_that_score_better_on_fresh_rows(cksmote):
    cksmote.ok("kmeans-smote", save(half_mislabelled(seed=0)), "-o", "auto.csv")
    cksmote.ok("kmeans-smote", "in.csv", *TUNE, "-o", "tuned.csv")
    best_possible = 2 / 3  # the whole blob is found, and nothing else
    assert f1_on_fresh_rows("auto.csv") < best_possible - 0.03
    assert f1_on_fresh_rows("tuned.csv") > best_possible - 0.015


def test_tune_keeps_auto_when_every_setting_scores_the_same(cksmote, method):
    table = floats()
    table.loc[table.label == "c1", ["f0", "f1", "f2"]] += 50
    assert cksmote.ok(method, save(table), *TUNE).out == cksmote.ok(method, "in.csv").out


@pytest.mark.parametrize(
    ("gains", "keeps_auto"),
    [
        pytest.param([0.2, -0.15, 0.1, -0.1, 0.05], True, id="erratic"),
        pytest.param([0.02, 0.01, 0.03, 0.02, 0.02], False, id="steady"),
        pytest.param([0.3, 0.3, np.nan, 0.3, 0.3], True, id="fails on one fold"),
    ],
)
def test_a_gain_displaces_auto_only_if_it_stands_out_from_the_noise(
    cksmote, method, monkeypatch, gains, keeps_auto
):
    fold_numbers = count()

    def score_fold(data, candidates, options, fold):
        return [0.5] + [0.5 + gains[next(fold_numbers)]] * (len(candidates) - 1)

    monkeypatch.setattr(tuning, "_score_fold", score_fold)
    cksmote.ok(method, save(floats()), *TUNE, "-o", "tuned.csv")
    assert (read("tuned.csv") == cksmote.ok(method, "in.csv").out) == keeps_auto
