"""The samplers work where imbalanced-learn's SMOTE does."""

import pickle

import numpy as np
import pandas as pd
import pytest
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import TomekLinks
from imblearn.utils import estimator_checks as imblearn_checks
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import estimator_checks

from cksmote_cli import KMeansSMOTE
from tests.samples import floats


@pytest.fixture
def data():
    table = floats()
    return table.drop(columns="label"), table.label


@pytest.mark.filterwarnings("ignore:No column is a number")
def test_scikit_learns_estimator_checks_pass(sampler):
    results = estimator_checks.check_estimator(sampler(), on_skip=None)
    not_run = {each["check_name"] for each in results if each["status"] != "passed"}
    assert not_run <= {"check_array_api_input"}
    assert len(results) > 30


@pytest.mark.parametrize(
    "check",
    [
        "check_target_type",
        "check_samplers_one_label",
        "check_samplers_fit",
        "check_samplers_pandas",
        "check_samplers_pandas_sparse",
        "check_samplers_string",
        "check_samplers_nan",
        "check_samplers_multiclass_ova",
        "check_samplers_preserve_dtype",
        "check_samplers_2d_target",
        "check_sampler_get_feature_names_out",
        "check_sampler_get_feature_names_out_pandas",
    ],
)
def test_imbalanced_learns_sampler_checks_pass(check):
    getattr(imblearn_checks, check)("sampler", KMeansSMOTE())


@pytest.mark.parametrize(("strategy", "ratio"), [("auto", 1), (0.5, 0.5)])
def test_balanced_bagging_trains_each_tree_on_its_own_balanced_rows(sampler, data, strategy, ratio):
    bagging = BalancedBaggingClassifier(
        sampler=sampler(), n_estimators=3, sampling_strategy=strategy, random_state=0
    ).fit(*data)
    for steps in bagging.estimators_:
        large, small = steps[-1].tree_.value[0, 0]
        assert small / large == pytest.approx(ratio, abs=0.01)
    assert len({steps[0].random_state for steps in bagging.estimators_}) == 3
    assert bagging.score(*data) > 0.9


@pytest.mark.parametrize("routes_metadata", [False, True])
def test_a_pipeline_knows_its_feature_names(sampler, data, routes_metadata):
    steps = make_pipeline(sampler(), TomekLinks(), StandardScaler(), LogisticRegression())
    with config_context(enable_metadata_routing=routes_metadata):
        steps.set_output(transform="pandas").fit(*data)
    assert steps.n_features_in_ == 3
    assert steps.feature_names_in_.tolist() == ["f0", "f1", "f2"]
    assert steps[:-1].get_feature_names_out().tolist() == ["f0", "f1", "f2"]


def test_a_second_fit_on_an_array_forgets_the_names(data):
    X, y = data
    fitted = KMeansSMOTE().fit(X, y).fit(X.to_numpy(), y)
    assert not hasattr(fitted, "feature_names_in_")
    assert fitted.get_feature_names_out().tolist() == ["x0", "x1", "x2"]


def test_the_advice_for_a_sparse_matrix_works():
    X, y = pd.DataFrame({"letter": list("abcdefgh") * 10}), np.arange(80) < 20
    steps = make_pipeline(OneHotEncoder(), KMeansSMOTE())
    with pytest.raises(ValueError, match="sparse_output=False"):
        steps.fit_resample(X, y)
    new_X, _ = steps.set_params(onehotencoder__sparse_output=False).fit_resample(X, y)
    assert new_X.sum(axis=1).tolist() == [1] * 120


def test_a_pickled_sampler_keeps_its_attributes_and_none_of_the_cells(sampler, data):
    X, y = data
    fitted = sampler().fit(X, y)
    stored = pickle.dumps(fitted)
    assert not any(value.tobytes() in stored for value in X.to_numpy().flat)
    pd.testing.assert_frame_equal(pickle.loads(stored).provenance_, fitted.provenance_)
