"""Each kind of array or frame comes back as itself, with the rows that pandas gets."""

import weakref
from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from cksmote_cli import KMeansSMOTE
from cksmote_cli.pipeline.new_rows import NewRows
from tests.samples import floats, mixed

pytestmark = pytest.mark.filterwarnings("ignore:These columns were taken for ids")

TABLE = mixed(200).assign(customer_id=2**62 + np.arange(200))
X, Y = TABLE.drop(columns="churn"), TABLE.churn
NUMBERS = floats((160, 40)).drop(columns="label").to_numpy()
IS_RARE = (Y == "yes").to_numpy()


def resample(X, y=IS_RARE, **parameters):
    return KMeansSMOTE(**parameters).fit_resample(X, y)


def as_batch(frame):
    return pa.RecordBatch.from_pandas(frame, preserve_index=False)


def in_chunks(frame):
    return pa.Table.from_batches([as_batch(frame[:70]), as_batch(frame[70:])])


@pytest.mark.parametrize(
    ("make_X", "make_y"),
    [
        (pl.from_pandas, pl.from_pandas),
        (pl.from_pandas, lambda y: pl.from_pandas(y.to_frame())),
        (pl.from_pandas, lambda y: pl.Series(y.tolist(), dtype=pl.Enum(["yes", "maybe", "no"]))),
        (in_chunks, lambda y: pa.chunked_array([y[:9].tolist(), y[9:].tolist()])),
        (as_batch, lambda y: pa.array(y.tolist()).dictionary_encode()),
    ],
)
def test_a_frame_comes_back_as_its_kind_with_the_same_rows(make_X, make_y):
    given_X, given_y, fitted = make_X(X), make_y(Y), KMeansSMOTE()
    new_X, new_y = fitted.fit_resample(given_X, given_y)
    expected_X, expected_y = resample(X, Y)
    assert (type(new_X), new_X.schema) == (type(given_X), given_X.schema)
    pd.testing.assert_frame_equal(new_X.to_pandas(), expected_X, check_exact=True)
    assert new_X.to_pandas().customer_id.nunique() == 320
    assert fitted.feature_names_in_.tolist() == list(X.columns)
    assert type(new_y) is type(given_y)
    for detail in ("name", "dtype", "type", "schema"):
        assert getattr(new_y, detail, None) == getattr(given_y, detail, None)
    assert np.ravel(new_y.to_pandas()).tolist() == expected_y.tolist()


@pytest.mark.parametrize(
    "make",
    [pd.DataFrame, pl.from_pandas, in_chunks, np.asarray, lambda X: np.ma.array(X.to_numpy())],
)
def test_shrinking_keeps_the_same_rows_in_any_container(make):
    given = pd.DataFrame(NUMBERS, columns=list("abc")).assign(d=np.arange(200) % 7)
    fitted = KMeansSMOTE(shrink=50)
    new_X, new_y = fitted.fit_resample(make(given), IS_RARE)
    kept = fitted.sample_indices_[:90]
    assert (np.bincount(new_y).tolist(), (np.diff(kept) > 0).all()) == ([50, 50], True)
    np.testing.assert_array_equal(np.asarray(new_X)[:90], given.iloc[kept])
    np.testing.assert_array_equal(np.asarray(new_X), resample(given, shrink=50)[0])


def test_polars_types_are_kept():
    rows = range(200)
    given = pl.from_pandas(X).with_columns(
        pl.col("age").cast(pl.UInt8),
        pl.col("income").cast(pl.Float32),
        pl.col("plan").cast(pl.Enum(["pro", "unused", "plus", "basic"])),
        tier=pl.col("plan").cast(pl.Categorical),
        day=pl.Series([date(2024, 1, 1 + n % 28) for n in rows]),
        at=pl.Series([datetime(2024, 1, 1, n % 24) for n in rows]).dt.replace_time_zone("CET"),
        money=pl.Series([Decimal(n * n % 97) / 4 for n in rows], dtype=pl.Decimal(9, 2)),
        tags=pl.Series([["a"] * (n % 3) for n in rows]),
        pair=pl.struct("plan", "age"),
        gaps=pl.Series([None if n % 7 == 0 else n * n % 101 for n in rows]),
        nothing=None,
    )
    new_X, _ = resample(given)
    assert (new_X.schema, new_X.height) == (given.schema, 320)
    assert new_X.head(200).equals(given)
    assert (new_X["plan"].cast(pl.String) == new_X["tier"].cast(pl.String)).all()


def test_an_arrow_schema_is_kept_whole():
    fields = [
        pa.field("x", pa.float32(), nullable=False, metadata={"unit": "kg"}),
        pa.field("x", pa.string_view()),
        pa.field("level", pa.dictionary(pa.int8(), pa.string(), ordered=True)),
    ]
    columns = [pa.array(NUMBERS[:, 0]), pa.array(X.plan.tolist()), pa.array(X.plan.tolist())]
    given = pa.table(columns, schema=pa.schema(fields, metadata={"owner": "me"}))
    new_X, _ = resample(given)
    assert new_X.schema.equals(given.schema, check_metadata=True)
    assert new_X.slice(0, 200).equals(given)


def test_a_stream_of_arrow_batches_comes_back_as_a_table():
    new_X, _ = resample(duckdb.from_df(X))
    pd.testing.assert_frame_equal(new_X.to_pandas(), resample(X)[0])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pl.from_pandas(X).lazy(), "X is a lazy frame"),
        (pl.from_pandas(X).cast({"age": pl.Int128}), "'age' has the type Int128"),
        (pl.DataFrame({"o": pl.Series([object()] * 200, dtype=pl.Object)}), "the type Object"),
        (pl.Series(range(200)), "two dimensions"),
        (pa.table({"runs": pc.run_end_encode(pa.array(IS_RARE))}), "'runs' is run-end encoded"),
        (NUMBERS * 1j, "Complex data"),
    ],
)
def test_what_cannot_be_a_table_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        resample(given)


@pytest.mark.parametrize("dtype", [float, int])
def test_a_masked_cell_is_missing_whatever_lies_under_it(dtype):
    values, mask = (NUMBERS * 1000).round(), np.random.default_rng(0).random((200, 3)) < 0.1
    given = np.ma.array(np.where(mask, 10**9, values).astype(dtype), mask=mask, fill_value=-7)
    new_X, _ = resample(given)
    with_nans, _ = resample(np.where(mask, np.nan, values))
    assert (new_X.dtype, new_X.fill_value) == (dtype, -7)
    np.testing.assert_array_equal(new_X.astype(float).filled(np.nan), with_nans)
    assert new_X.mask[200:].any()
    assert (new_X.data[:200] == given.data).all()


def test_a_row_with_a_masked_label_passes_through():
    _, new_y = resample(NUMBERS, np.ma.array([0] * 150 + [1] * 50, mask=np.arange(200) < 30))
    assert (np.bincount(new_y.compressed()).tolist(), new_y.mask.sum()) == ([120, 120], 30)


@pytest.mark.parametrize("make", [pl.Series, pa.array, pd.array])
def test_null_and_nan_are_missing_labels(make):
    _, new_y = resample(NUMBERS, make([None, np.nan] * 15 + [0.0] * 120 + [1.0] * 50))
    assert pd.Series(np.asarray(new_y)).value_counts().to_dict() == {0: 120, 1: 120}
    assert len(new_y) == 270


@pytest.mark.parametrize(
    "given",
    [
        np.asfortranarray(NUMBERS),
        NUMBERS.astype(">f8"),
        NUMBERS.repeat(2, axis=1)[:, ::2],
        NUMBERS.tolist(),
        pd.DataFrame(NUMBERS),
    ],
)
def test_an_arrays_layout_and_its_blocks_change_nothing(given, tiny_chunks, monkeypatch):
    expected, _ = resample(NUMBERS)
    tiny_chunks()
    monkeypatch.setattr("cksmote_cli.frames.numpy_arrays._SLICE_BYTES", 500)
    np.testing.assert_array_equal(resample(given)[0], expected)


def test_numbers_stay_numbers_in_a_list_that_also_has_text():
    new_X, _ = resample(X[["income", "plan"]].to_numpy().tolist())
    assert new_X.tolist() == resample(X[["income", "plan"]])[0].to_numpy().tolist()


def test_a_new_cell_may_be_longer_than_an_array_of_text_allowed():
    new_X, _ = resample(np.array([[f"{n}", "ab"[n % 2]] for n in range(800, 1000)]), id=[0])
    assert sorted(map(int, new_X[:, 0])) == list(range(800, 1120))


@pytest.mark.filterwarnings("ignore:.*counts as missing")
def test_numbers_stay_numbers_among_objects_with_a_marker():
    cells = [*X.income[:-1], "?"]
    new_X, _ = resample(pd.DataFrame({"income": cells}))
    assert {type(cell) for cell in new_X.income if cell != "?"} == {float}
    assert new_X.income.nunique() > 250


def test_one_hot_labels_come_back_one_hot():
    _, new_y = resample(NUMBERS, pd.get_dummies(Y))
    assert new_y.sum().to_dict() == {"no": 160, "yes": 160}
    with pytest.raises(ValueError, match="Multilabel"):
        resample(NUMBERS, np.ones((200, 2)))


def test_blocks_of_new_rows_are_written_into_an_array_and_let_go(tiny_chunks, monkeypatch):
    def build(self, block, really_build=NewRows.build):
        cells, n_repeats = really_build(self, block)
        built.append(weakref.ref(cells))
        n_alive.append(sum(each() is not None for each in built))
        return cells, n_repeats

    built, n_alive = [], []
    tiny_chunks()
    monkeypatch.setattr(NewRows, "build", build)
    resample(NUMBERS, counts={True: 2000}, n_jobs=1)
    assert max(n_alive) <= 3 < len(built)


@pytest.mark.parametrize("make", [pd.Series, pl.Series])
def test_lists_are_no_labels(make):
    with pytest.raises(ValueError, match="one class for each row"):
        resample(NUMBERS, make([[1], [2]] * 100))


def test_polars_takes_the_blocks_of_new_rows_without_joining_them(tiny_chunks):
    given = pl.DataFrame(NUMBERS)
    tiny_chunks(1000)
    new_X, _ = resample(given, counts={True: 400})
    assert new_X.n_chunks() > 2
    assert new_X.head(200).equals(given)
