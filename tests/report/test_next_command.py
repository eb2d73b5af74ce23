"""A suggested command runs, and does what the run that suggested it had in mind."""

import json
import shlex

import pytest

from cksmote_cli.evaluation.verdict import Verdict
from cksmote_cli.report.evaluation_model import Finding
from tests.samples import load, mixed, read, save, write

QUICK = ["--classifier", "tree", "--folds", 2, "--repeats", 1]


@pytest.fixture
def suggested(cksmote, monkeypatch):
    """Call it to get the command of `evaluate`, had the verdict gone to a contender."""

    def command(winner, *flags):
        verdict = Verdict(Finding.GAIN, winner, "It wins.")
        monkeypatch.setattr("cksmote_cli.evaluation.compare.decide", lambda _: verdict)
        return json.loads(cksmote.ok("evaluate", save(mixed()), *QUICK, *flags, "--json").out)[
            "command"
        ]

    return command


def run(cksmote, command):
    cksmote.ok(*shlex.split(command)[1:])


def test_a_saved_config_stands_for_the_options(cksmote):
    report = cksmote.inspect(
        save(mixed()), "-l", "churn", "--ratio", 0.5, "--save-config", "a.toml"
    )
    assert report["command"] == "cksmote kmeans-smote in.csv --config a.toml -o balanced.csv"
    run(cksmote, report["command"])
    assert (
        read("balanced.csv")
        == cksmote.ok("kmeans-smote", "in.csv", "-l", "churn", "--ratio", 0.5).out
    )


def test_only_what_differs_from_the_config_is_spelled_out(cksmote, suggested):
    write('label = "churn"\nratio = 0.5\ndensity-exponent = 2\noutput = "mine.csv"\n', "a.toml")
    command = suggested("smote", "--config", "a.toml", "--seed", 3)
    assert command == (
        "cksmote kmeans-smote in.csv --config a.toml --seed 3 "
        "--clusters 1 --threshold 0 --density-exponent auto"
    )
    run(cksmote, command)
    assert load("mine.csv").churn.value_counts().tolist() == [240, 120]


def test_shrinking_alone_adds_no_row_although_the_config_has_counts(cksmote, suggested):
    write('label = "churn"\nshrink = 100\ncount = { yes = 90 }\n', "a.toml")
    run(cksmote, suggested("shrink", "--config", "a.toml"))
    assert load("balanced.csv").churn.value_counts().tolist() == [100, 60]


def test_ratio_auto_keeps_the_model_that_chose_it(suggested):
    command = suggested("ck-smote", "-l", "churn", "--ratio", "auto")
    assert command.endswith("--ratio auto --classifier tree -o balanced.csv")


def test_a_suggested_split_overwrites_no_input(cksmote):
    steps = cksmote.inspect(save(mixed(), "train.csv"), "-l", "churn")["next_steps"]
    before = read("train.csv")
    run(cksmote, steps[-1]["command"])
    assert (read("train.csv"), len(load("test.csv"))) == (before, 60)
