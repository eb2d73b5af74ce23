"""New rows that no column marks are found, and real rows that stand like them are not."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE

from cksmote_cli import KMeansSMOTE
from tests.samples import floats, save

SPLIT = ["-o", "train.csv", "--ratio", 0, "--test-size", 0.3, "--test-output", "test.csv"]
REAL = floats((400, 80), n_features=5)


def resampled(sampler, table):
    X, y = sampler.fit_resample(table.drop(columns="label"), table.label)
    return X.assign(label=y)


def warnings_of(cksmote, table, *flags):
    return cksmote.report("ck-smote", save(table), *SPLIT, *flags)["warnings"]


@pytest.mark.parametrize("ratio", [1, 0.5])
@pytest.mark.parametrize("table", [REAL, REAL.sort_values("label")], ids=["mixed", "sorted"])
def test_a_plain_output_is_refused(cksmote, method, table, ratio):
    cksmote.ok(method, save(table), "-o", "made.csv", "--ratio", ratio)
    assert "last rows of class 'c1' are near copies" in cksmote.fails(method, "made.csv", *SPLIT)


def test_an_output_of_plain_smote_is_refused_until_overruled(cksmote, tiny_chunks):
    table = resampled(SMOTE(random_state=0), REAL.assign(f0=REAL.f0 * 1000))
    tiny_chunks(8000)
    assert "--all-real" in cksmote.fails("evaluate", save(table))
    assert warnings_of(cksmote, table, "--all-real") == []


def test_a_class_too_small_to_be_sure_of_gets_a_warning(cksmote):
    table = resampled(KMeansSMOTE(clusters=1), floats((200, 10), n_features=12))
    (warning,) = warnings_of(cksmote, table)
    assert "may be balanced already" in warning


def test_python_is_told_its_own_way_through():
    with pytest.raises(ValueError, match="give ratio as a number"):
        resampled(KMeansSMOTE(ratio="auto"), resampled(KMeansSMOTE(), REAL))


@pytest.mark.parametrize("spread", [1, 0.4])
def test_cases_that_came_in_a_second_batch_raise_no_alarm(cksmote, spread):
    cases = REAL[REAL.label == "c1"].drop(columns="label")
    later = np.random.default_rng(1).normal(cases.mean(), spread, (320, 5))
    batch = pd.DataFrame(later, columns=cases.columns).assign(label="c1")
    assert warnings_of(cksmote, pd.concat([REAL, batch])) == []


def test_a_sorted_table_that_measures_everyone_twice_raises_no_alarm(cksmote):
    first = floats((400, 400), n_features=5)
    second = first.assign(f0=first.f0 * 0.999)
    assert (
        warnings_of(cksmote, pd.concat([first, second]).sort_values("label", kind="stable")) == []
    )


def test_cases_that_were_measured_again_are_not_refused(cksmote):
    table = floats((410, 83), n_features=5)
    cases = table[table.label == "c1"].drop(columns="label")
    again = (cases + np.random.default_rng(1).normal(0, 0.05, cases.shape)).assign(label="c1")
    (warning,) = warnings_of(cksmote, pd.concat([table, again]))
    assert "near copies" in warning
