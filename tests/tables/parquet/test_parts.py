"""Parts that were typed one by one are read as one table."""

import os
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.samples import floats, load, save

N = 240
WORDS = [f"w{n % 3}" for n in range(N)]


def save_parts(*columns):
    """Save a part for each version of the column `x`, which is a pandas or an Arrow array."""
    os.mkdir("in")
    for number, cells in enumerate(columns):
        table = floats(seed=number)
        if isinstance(cells, pa.Array):
            stored = pa.Table.from_pandas(table).append_column("x", cells)
            pq.write_table(stored, f"in/{number}.parquet")
        else:
            save(table.assign(x=cells), f"in/{number}.parquet")
    return "in"


def categories(prefix, n_values):
    return pd.Categorical([f"{prefix}{n % n_values}" for n in range(N)])


def values(cells):
    return (cells if isinstance(cells, pa.Array) else pa.array(pd.Series(cells))).to_pylist()


PARTS = {
    "other categories": [categories("a", 3), categories("b", 4)],
    "more categories in one": [categories("a", 3), categories("b", 200)],
    "too many categories together": [categories("a", 100), categories("b", 100)],
    "categories and text": [categories("a", 3), WORDS],
    "no categories in one": [pd.Categorical([None] * N), categories("a", 3)],
    "null, then text": [[None] * N, WORDS],
    "text, then null": [WORDS, [None] * N],
    "NaN, then text": [[np.nan] * N, WORDS],
    "missing integers, then text": [pd.array([None] * N, "Int64"), WORDS],
    "null, then lists": [[None] * N, [[n] for n in range(N)]],
    "null, then dates": [[None] * N, pd.date_range("2024-01-01", periods=N, tz="UTC")],
    "integers, then floats": [pd.array(range(N), "Int64"), np.arange(N) / 2],
    "two widths": [np.arange(N, dtype="i2"), np.arange(N) * 10**6],
    "two kinds of text": [pa.array(WORDS), pa.array(WORDS, pa.large_string())],
}


@pytest.mark.parametrize("case", PARTS)
def test_parts_with_unlike_types_keep_their_values(cksmote, case):
    cksmote.ok("ck-smote", save_parts(*PARTS[case]), "-o", "out.parquet")
    expected = [value for cells in PARTS[case] for value in values(cells)]
    assert pq.read_table("out.parquet")["x"].to_pylist()[: 2 * N] == expected
    assert load("out.parquet").x[: 2 * N].isna().tolist() == [cell is None for cell in expected]


def test_row_groups_may_have_too_many_categories_together(cksmote):
    tables = [pa.Table.from_pandas(floats().assign(x=categories(each, 100))) for each in "ab"]
    with pq.ParquetWriter("in.parquet", tables[0].schema) as writer:
        for table in tables:
            writer.write_table(table)
    cksmote.ok("ck-smote", "in.parquet", "-o", "out.parquet")
    assert load("out.parquet").x[: 2 * N].tolist() == [*categories("a", 100), *categories("b", 100)]


def test_columns_are_matched_by_name_and_one_part_may_forbid_nulls(cksmote):
    first, second = floats(), floats(seed=1)
    second.loc[0, "f0"] = None
    strict = pa.schema(field.with_nullable(False) for field in pa.Schema.from_pandas(first))
    pq.write_table(pa.Table.from_pandas(first, strict), "a.parquet")
    save(second.iloc[:, ::-1], "b.parquet")
    cksmote.ok("ck-smote", "a.parquet", "b.parquet", "-o", "out.parquet")
    expected = pd.concat([first, second], ignore_index=True)
    pd.testing.assert_frame_equal(load("out.parquet")[: 2 * N], expected)


@pytest.mark.parametrize(
    "parts",
    [
        [range(N), WORDS],
        [[Decimal("0.1")] * N, [0.5] * N],
        [np.arange(N) + 2**60, [0.5] * N],
    ],
    ids=["numbers and text", "decimals and floats", "long integers and floats"],
)
def test_parts_that_no_type_holds_are_refused(cksmote, parts):
    assert "'x'" in cksmote.fails("ck-smote", save_parts(*parts), "-o", "out.parquet")
