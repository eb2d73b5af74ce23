import pytest

from cksmote_cli import CKSMOTE, KMeansSMOTE


@pytest.fixture
def sampler(method):
    return {"kmeans-smote": KMeansSMOTE, "ck-smote": CKSMOTE}[method]
