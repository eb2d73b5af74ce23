import numpy as np
import pandas as pd
import pytest

from cksmote_cli import CKSMOTE, KMeansSMOTE
from cksmote_cli.estimators import parameters
from tests.samples import floats

TABLE = floats((100, 40, 20))
X, Y = TABLE.drop(columns="label"), TABLE.label


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ({"sampling_strategy": "auto"}, [100, 100, 100]),
        ({"sampling_strategy": "all"}, [100, 100, 100]),
        ({"sampling_strategy": "not majority"}, [100, 100, 100]),
        ({"sampling_strategy": "minority"}, [100, 40, 100]),
        ({"sampling_strategy": "not minority"}, [100, 100, 20]),
        ({"sampling_strategy": "minority", "shrink": 50}, [50, 40, 50]),
        ({"sampling_strategy": 0.5}, [100, 50, 50]),
        ({"sampling_strategy": {"c2": 33}}, [100, 40, 33]),
        ({"sampling_strategy": lambda y: {"c1": len(y)}}, [100, 160, 20]),
        ({"counts": Y.value_counts() + 1}, [101, 41, 21]),
    ],
)
def test_class_sizes_can_be_given_as_in_imbalanced_learn(given, sizes):
    fitted = KMeansSMOTE(**given)
    assert fitted.fit_resample(X, Y)[1].value_counts().sort_index().tolist() == sizes
    added = pd.Series(sizes, ["c0", "c1", "c2"]) - Y.value_counts()
    assert fitted.sampling_strategy_ == added[added > 0].to_dict()


@pytest.mark.parametrize("value", [object(), -1.5, "nonsense", [[]], np.ones((2, 2)), np.nan])
def test_any_parameter_refuses_nonsense_by_name(sampler, value):
    for name in sampler().get_params():
        with pytest.raises(ValueError, match=rf"(?<!-)\b{name}\b"):
            sampler(**{name: value}).fit(X, Y)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"ratio": True}, "ratio must be a number, not True"),
        ({"scale": "no"}, "scale must be True or False, not 'no'"),
        ({"counts": {"c1": 2.5}}, "counts must be a whole number"),
        ({"counts": {"--ratio": 50}}, "counts: there is no class '--ratio'"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"random_state": -1}, "random_state must be a whole number of at least 0"),
        ({"carry": [True, False]}, "carry is a mask of 2 columns, and X has 3"),
        ({"id": [3]}, "id: X has no column 3"),
        ({"t1": 1, "t2": 2}, r"^t1 \(1\) must be above t2 \(2\)"),
        ({"sampling_strategy": "majority"}, "sampling_strategy must be"),
        ({"sampling_strategy": 0.5, "ratio": 0.5}, "Give one or the other"),
    ],
)
def test_a_bad_parameter_is_explained_in_python_words(given, message):
    with pytest.raises(ValueError, match=message):
        CKSMOTE(**given).fit(X, Y)


@pytest.mark.parametrize("make_state", [np.random.RandomState, np.random.default_rng])
def test_a_random_state_gives_the_seed(make_state):
    first, same, other = (
        KMeansSMOTE(random_state=make_state(seed)).fit_resample(X, Y)[0] for seed in (1, 1, 2)
    )
    assert (first.equals(same), first.equals(other)) == (True, False)


@pytest.mark.parametrize(("n_jobs", "n_threads"), [(None, 8), (-1, 8), (-2, 7), (-20, 1), (3, 3)])
def test_jobs_count_as_in_joblib(monkeypatch, n_jobs, n_threads):
    monkeypatch.setattr(parameters, "available_cpus", lambda: 8)
    assert parameters.n_threads_of(n_jobs) == n_threads
