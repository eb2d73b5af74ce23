"""With `--time`, every fold is tested on rows that are later than all that it has learned from."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from cksmote_cli.evaluation import cross_validation
from cksmote_cli.evaluation.folds import _forward_folds
from cksmote_cli.evaluation.verdict import Verdict
from cksmote_cli.report.evaluation_model import Finding
from tests.samples import floats, load, save

EVALUATE = ["evaluate", "in.csv", "-l", "label", "--classifier", "tree", "--folds", 3, "--json"]


def dated(table, n_days=40):
    days = np.random.default_rng(0).integers(0, n_days, len(table))
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    return table.assign(day=dates.strftime("%Y-%m-%d"))


def test_periods_by_hand_keep_an_instant_whole_and_train_on_rows_without_a_time():
    times = np.array([5, 1, np.nan, 2, 2, 2, 3, 4, 6, 7])
    first, second = _forward_folds(np.arange(10), times, np.ones(10), n_folds=2)
    assert (first.train.tolist(), first.test.tolist()) == ([1, 2, 3, 4, 5], [6, 7])
    assert (second.train.tolist(), second.test.tolist()) == ([1, 2, 3, 4, 5, 6, 7], [0, 8, 9])


@pytest.mark.parametrize(
    "command",
    [
        EVALUATE,
        [*EVALUATE, "--max-rows", 200],
        shlex.split(
            "ck-smote in.csv -l label --tune --classifier tree --test-size 0.2 --test-output t.csv"
        ),
    ],
)
def test_no_model_is_tested_on_a_day_that_it_has_seen(cksmote, monkeypatch, command):
    is_later, init = [], cross_validation.FoldScorer.__init__

    def watched(scorer, data, fold, classifier):
        days = np.array(data.cells.column("day").to_pylist())
        for each in (fold, *cross_validation.inner_folds(data, fold.train)):
            is_later.append(min(days[each.test]) > max(days[each.train]))
        init(scorer, data, fold, classifier)

    monkeypatch.setattr(cross_validation.FoldScorer, "__init__", watched)
    save(dated(floats((400, 100))))
    cksmote.ok(*command, "--time", "day")
    assert len(is_later) > 3
    assert all(is_later)


def test_a_signal_that_lasts_only_a_day_is_not_found(cksmote):
    table = dated(floats((800,), 1))
    day = table.day.rank(method="dense")
    save(table.assign(f0=day + table.f0 / 100, label=np.where(day % 4 == 1, "b", "a")))

    def roc_auc(*flags):
        report = json.loads(cksmote.ok(*EVALUATE, *flags).out)
        return report["results"][0]["scores"]["roc_auc"]["mean"]

    assert roc_auc() > 0.95
    assert roc_auc("--time", "day") == 0.5


def test_the_suggested_command_runs_without_a_split(cksmote, monkeypatch):
    verdict = Verdict(Finding.GAIN, "smote", "It wins.")
    monkeypatch.setattr("cksmote_cli.evaluation.compare.decide", lambda _: verdict)
    save(dated(floats()))
    report = json.loads(cksmote.ok(*EVALUATE, "--time", "day").out)
    assert (report["time"], report["repeats"]) == ("day", 1)
    cksmote.ok(*shlex.split(report["command"])[1:])
    assert load("balanced.csv").label.value_counts().tolist() == [200, 200]


def test_time_refuses_repeats_and_too_few_instants(cksmote):
    save(dated(floats(), n_days=2))
    assert "drop --repeats" in cksmote.fails(*EVALUATE, "--time", "day", "--repeats", 2, code=2)
    assert "more distinct times" in cksmote.fails(*EVALUATE, "--time", "day")
