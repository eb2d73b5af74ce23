import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from cksmote_cli import KMeansSMOTE
from tests.samples import floats, load, save

TABLE = floats((100, 40, 20))
X, Y = TABLE.drop(columns="label"), TABLE.label


def test_provenance_is_the_commands_with_rows_counted_from_0(cksmote, method, sampler):
    cksmote.ok(method, save(TABLE, "in.parquet"), "-o", "out.parquet", "--provenance", "p.parquet")
    expected = load("p.parquet").astype({"partner_row": "Int64"})
    expected[["row", "seed_row", "partner_row"]] -= 1
    pd.testing.assert_frame_equal(sampler().fit(X, Y).provenance_, expected)


def test_provenance_rebuilds_the_new_rows_and_has_the_callers_labels():
    fitted, codes = KMeansSMOTE(), Y.str[1].astype(int).to_numpy()
    new_X, new_y = fitted.fit_resample(X.to_numpy(), codes)
    origin = fitted.provenance_
    seeds, partners = new_X[origin.seed_row], new_X[origin.partner_row]
    rebuilt = seeds + origin.gap.to_numpy()[:, None] * (partners - seeds)
    np.testing.assert_allclose(new_X[origin.row], rebuilt)
    assert origin["class"].tolist() == new_y[160:].tolist()


def test_sample_indices_carry_other_data_along(sampler):
    tagged = X.assign(tag=np.arange(160))
    fitted = sampler(carry=["tag"])
    assert fitted.fit_resample(tagged, Y)[0].tag.tolist() == fitted.sample_indices_.tolist()


def test_provenance_needs_a_fit_and_is_empty_without_new_rows():
    with pytest.raises(NotFittedError):
        _ = KMeansSMOTE().provenance_
    origin = KMeansSMOTE(ratio=0.1).fit(X, Y).provenance_
    assert origin.shape == (0, 6)
