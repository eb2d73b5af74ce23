import numpy as np
import pandas as pd
import pytest

from cksmote_cli import KMeansSMOTE
from tests.samples import floats, load, save

TABLE = floats((600, 40))
X, Y = TABLE.drop(columns="label"), TABLE.label


def test_shrink_and_weights_give_the_commands_rows_and_weights(cksmote, method, sampler):
    flags = ["--shrink", 100, "--weight-column", "weight", "-o", "out.parquet"]
    cksmote.ok(method, save(TABLE, "in.parquet"), *flags)
    fitted = sampler(shrink=100, weights=True)
    new_X, new_y = fitted.fit_resample(X, Y)
    result = new_X.assign(label=new_y, weight=fitted.sample_weight_)
    pd.testing.assert_frame_equal(result, load("out.parquet"))
    assert result.groupby("label").weight.sum().tolist() == pytest.approx([600, 40])


def test_provenance_points_into_x_and_into_the_shrunk_result():
    fitted = KMeansSMOTE(shrink=100)
    new_X, _ = fitted.fit_resample(X, Y)
    origin = fitted.provenance_
    seeds, partners = X.to_numpy()[origin.seed_row], X.to_numpy()[origin.partner_row]
    rebuilt = seeds + origin.gap.to_numpy()[:, None] * (partners - seeds)
    np.testing.assert_allclose(new_X.iloc[origin.row], rebuilt)


def test_ratio_0_only_shrinks():
    _, new_y = KMeansSMOTE(ratio=0, shrink=0.25).fit_resample(X, Y)
    assert new_y.value_counts().tolist() == [150, 40]


def test_a_fit_without_weights_leaves_none_behind():
    fitted = KMeansSMOTE(weights=True).fit(X, Y).set_params(weights=False).fit(X, Y)
    assert not hasattr(fitted, "sample_weight_")


def test_ratio_auto_adds_nothing_where_the_classes_are_far_apart(monkeypatch):
    monkeypatch.setattr("cksmote_cli.evaluation.classifiers.BOOSTING_ROUNDS", 20)
    y = np.arange(180) < 60
    fitted = KMeansSMOTE(ratio="auto")
    _, new_y = fitted.fit_resample(X[:180] + 100 * y[:, None], y)
    assert (fitted.ratio_, len(new_y)) == (0, 180)
    assert KMeansSMOTE().fit(X, Y).ratio_ == 1
