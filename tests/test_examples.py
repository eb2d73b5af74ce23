"""The example jobs that run from a config file. test_docs.py runs the Makefile and the crontab."""

import runpy
import tomllib

import numpy as np
import pytest

from tests.samples import ROOT, load, read, save

EXAMPLES = ROOT / "examples"


def test_the_churn_config_is_what_inspect_saves(cksmote):
    cksmote.ok("inspect", EXAMPLES / "churn.csv", "-l", "churn", "--save-config", "saved.toml")
    saved, example = (read(name).decode() for name in ("saved.toml", EXAMPLES / "churn.toml"))
    assert tomllib.loads(saved) == tomllib.loads(example)


def test_the_fraud_job_splits_shrinks_balances_and_weighs_in_one_command(cksmote):
    table = runpy.run_path(EXAMPLES / "fraud/make_table.py")["payments"](20_000)
    cksmote.ok("kmeans-smote", save(table), "--config", EXAMPLES / "fraud/fraud.toml", "--strict")
    train, test, earlier = load("train.csv"), load("test.csv"), table[:16_000]

    kept_columns = list(table.drop(columns=["payment_id", "customer_id"]))
    assert list(train) == list(test) == [*kept_columns, "sample_weight", "is_synthetic"]
    assert test.amount.tolist() == table.amount[16_000:].tolist()
    assert train.timestamp.max() < test.timestamp.min()

    n_honest, n_frauds = np.bincount(earlier.is_fraud)
    assert np.bincount(train.is_fraud).tolist() == [round(0.05 * n_honest)] * 2
    assert np.bincount(train.is_fraud, train.sample_weight) == pytest.approx([n_honest, n_frauds])
    assert (train.is_fraud[train.is_synthetic == 0] == 1).sum() == n_frauds
    assert np.allclose(train.balance_after, train.balance_before - train.amount, rtol=0, atol=1e-6)
