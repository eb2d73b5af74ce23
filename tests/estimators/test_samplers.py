import gc
import pickle
import re
import weakref
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from cksmote_cli.pipeline.plan import SamplingPlan
from tests.samples import floats, load, mixed, save

pytestmark = pytest.mark.filterwarnings("ignore:These columns were taken for ids")


def test_a_sampler_makes_the_commands_rows(cksmote, method, sampler):
    table = mixed()
    cksmote.ok(method, save(table), "-l", "churn", "--seed", 7, "-o", "out.csv")
    X, y = sampler(random_state=7).fit_resample(table.drop(columns="churn"), table.churn)
    pd.testing.assert_frame_equal(X.assign(churn=y), load("out.csv"), check_exact=True)


def test_a_frames_dtypes_are_kept_and_it_is_left_alone(sampler):
    table = mixed()
    X = table.drop(columns="churn").astype(
        {"age": "Int16", "income": "float32", "plan": "category"}
    )
    X = X.assign(
        joined=pd.to_datetime(X.joined).dt.tz_localize("UTC"),
        flag=X.age > 40,
        objects=[1, "a", None] * 100,
        lists=[[n] for n in range(300)],
        money=[Decimal(n * n % 97) / 4 for n in range(300)],
        boxed=pd.Series(np.arange(300) % 17, dtype=object),
        arrow=X.age.astype("uint8[pyarrow]"),
    ).set_axis(np.arange(300)[::-1])
    X.loc[:30, "age"] = pd.NA
    before = X.copy(deep=True)
    new_X, new_y = sampler().fit_resample(X, table.churn.astype("category"))
    pd.testing.assert_frame_equal(X, before)
    pd.testing.assert_frame_equal(new_X[:300], X.reset_index(drop=True))
    assert (new_y.dtype, new_y.name, set(new_y.value_counts())) == ("category", "churn", {240})


@pytest.mark.parametrize("dtype", ["float64", "float32", "int32", "object"])
def test_arrays_come_back_as_arrays(sampler, dtype):
    table = floats()
    X = (table.iloc[:, :3].to_numpy() * 100).astype(dtype)
    new_X, new_y = sampler(counts={1: 77}).fit_resample(
        X, (table.label == "c1").astype(int).tolist()
    )
    assert (new_X.dtype, new_X.shape, new_y.shape, new_y.sum()) == (X.dtype, (277, 3), (277,), 77)
    assert (new_X[:240] == X).all()
    assert new_X.flags.writeable


def test_columns_are_pinned_by_name_or_position(sampler):
    table = floats().round()
    fitted = sampler(categorical=["f0"], carry=[2]).fit(table.iloc[:, :3], table.label)
    assert fitted.roles_ == {"f0": "category", "f1": "number", "f2": "carry"}


def test_y_is_the_label_whatever_the_columns_are_called(sampler):
    X = pd.DataFrame({"column2": np.sin(np.arange(120)), "column3": [0] * 110 + [1] * 10})
    fitted = sampler(carry=[False, True])
    assert np.bincount(fitted.fit_resample(X, [0] * 100 + [1] * 20)[1]).tolist() == [100, 100]
    assert fitted.roles_ == {"column2": "number", "column3": "carry"}


def test_classes_are_the_callers_own_values(sampler):
    X, y = floats((90,)).iloc[:, :3], pd.Series(["?"] * 50 + [1.0] * 20 + ["1.0"] * 20)
    assert sampler(counts={1: 30}).fit_resample(X, y)[1].value_counts().to_dict() == {
        "?": 50,
        1.0: 30,
        "1.0": 20,
    }


def test_it_clones_and_is_searched_in_a_pipeline(sampler):
    table = floats()
    assert clone(sampler(ratio=0.5)).get_params()["ratio"] == 0.5
    steps = make_pipeline(sampler(), LogisticRegression())
    search = GridSearchCV(
        steps, {f"{sampler.__name__.lower()}__ratio": [0.5, 1]}, cv=3, error_score="raise"
    )
    assert len(search.fit(table.iloc[:, :3], table.label).predict(table.iloc[:, :3])) == 240
    assert search.best_score_ > 0.8


def test_bad_input_raises_a_value_error(sampler):
    with pytest.raises(ValueError, match="3 rows and y has 2"):
        sampler().fit_resample(np.zeros((3, 2)), [0, 1])
    with pytest.raises(ValueError, match="one class"):
        sampler().fit_resample(np.eye(3), [1, 1, 1])
    with pytest.raises(ValueError, match="no data rows"):
        sampler().fit_resample(np.zeros((0, 2)), [])


@pytest.mark.parametrize("place", [0, 1])
def test_a_running_column_of_an_array_stays_within_its_range(sampler, place):
    X = np.insert(np.random.default_rng(0).normal(size=(120, 1)), place, np.arange(120), axis=1)
    fitted = sampler()
    new_X, _ = fitted.fit_resample(X, np.arange(120) % 6 == 0)
    assert fitted.roles_[place] == "number"
    assert new_X[:, place].max() == 119


@pytest.mark.parametrize("call", ["fit", "fit_resample"])
def test_warnings_point_at_the_callers_line(sampler, call):
    table = mixed()
    X = table[["customer_id", "income"]].assign(height=["tall", *map(str, table.income[1:])])
    with pytest.warns(UserWarning, match="one row|'tall'|'customer_id'") as caught:
        getattr(sampler(), call)(X, ["lone", *table.churn[1:]])
    assert [warning.filename for warning in caught] == [__file__] * 3


def test_an_id_that_the_caller_named_gives_no_warning(sampler, recwarn):
    table = mixed()
    new_X, _ = sampler(id=["customer_id"]).fit_resample(table.drop(columns="churn"), table.churn)
    assert new_X.customer_id.is_unique
    assert not recwarn.list


def test_the_report_is_built_once_and_only_when_it_is_read(sampler):
    fitted = sampler().fit(np.arange(60).reshape(-1, 1) % 2, [0] * 40 + [1] * 20)
    assert isinstance(fitted._report._state, SamplingPlan)
    assert [(each.before, each.after, each.repeats) for each in fitted.report_] == [
        (40, 40, 0),
        (20, 40, 20),
    ]
    assert fitted.report_ is fitted.report_


@pytest.mark.parametrize("shrink", [None, 29_000])
def test_a_fitted_sampler_does_not_keep_the_table(sampler, shrink):
    X = np.asfortranarray(np.random.default_rng(0).normal(size=(30_000, 2)))
    fitted, is_alive = (
        sampler(counts={True: 598}, shrink=shrink).fit(X, np.arange(30_000) < 100),
        weakref.ref(X),
    )
    del X
    gc.collect()
    assert is_alive() is None
    assert fitted.report_[1].after == 598


def test_the_report_prints_shows_as_html_and_survives_a_pickle(sampler):
    table = mixed().rename(columns={"income": "<b>income"})
    fitted = sampler().fit(table.drop(columns="churn"), table.churn)
    text, html = str(fitted.report_), fitted.report_._repr_html_()
    assert re.search(r"yes\D+60\D+.*240", text)
    assert "\x1b" not in text
    assert ("&lt;b&gt;income" in html, "<b>income" in html) == (True, False)
    assert str(pickle.loads(pickle.dumps(fitted)).report_) == text


def test_the_report_speaks_of_parameters_and_not_of_flags(sampler):
    table = mixed()
    report = sampler(shrink=200, weights=True).fit(table.drop(columns="churn"), table.churn).report_
    assert "Train with the weights in sample_weight_." in str(report)
    assert "--" not in str(report)
    assert "shrink removed 40 rows" in str(report)
    for text in (str(report), report._repr_html_()):
        assert re.search(r"(clusters|t1)=[\d.]+, (threshold|t2)=\d", text)
