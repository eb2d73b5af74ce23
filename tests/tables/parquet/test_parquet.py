import datetime
import json
import re
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.samples import floats, load, mixed, read, save, write

N = 240
VALUES = np.random.default_rng(0).integers(0, 100, N).tolist()
NUMBERS = {
    "int8": pa.array(VALUES, pa.int8()),
    "uint64": pa.array([2**64 - 1 - n for n in VALUES], pa.uint64()),
    "above 2^53": pa.array([2**62 + n for n in VALUES]),
    "whole range": pa.array([(n - 50) * 2**57 + 1 for n in VALUES]),
    "float16": pa.array(np.array(VALUES, "f2") / 7),
    "float32": pa.array(np.array(VALUES, "f4") / 10),
    "huge": pa.array([n * 1.7e306 for n in VALUES]),
    "decimal": pa.array([Decimal(n) / 100 for n in VALUES], pa.decimal128(4, 2)),
    "decimal32": pa.array([Decimal(n) / 100 for n in VALUES], pa.decimal32(4, 2)),
    "decimal64": pa.array([Decimal(n) / 100 for n in VALUES], pa.decimal64(12, 2)),
    "long decimal": pa.array([Decimal(f"{10**25 + n}.0001") for n in VALUES], pa.decimal128(38, 4)),
    "with nulls": pa.array([n if n % 9 else None for n in VALUES], pa.int32()),
}
OTHERS = {
    "bool": pa.array([n > 50 for n in VALUES]),
    "dictionary": pa.array([f"v{n % 4}" for n in VALUES]).dictionary_encode(),
    "large text": pa.array([f"v{n % 4}" for n in VALUES], pa.large_string()),
    "text view": pa.array([f"v{n % 4}" for n in VALUES], pa.string_view()),
    "digits as text": pa.array([str(n) for n in VALUES]),
    "binary": pa.array([bytes([255, n]) for n in VALUES]),
    "uuid": pa.array([uuid.UUID(int=n).bytes for n in VALUES], pa.uuid()),
    "zoned": pa.array(VALUES, pa.timestamp("ns", "Asia/Tokyo")),
    "date": pa.array(VALUES, pa.date32()),
    "time": pa.array(VALUES, pa.time64("us")),
    "duration": pa.array(VALUES, pa.duration("ms")),
    "null": pa.nulls(N),
    "list": pa.array([[n] * (n % 3) for n in VALUES]),
    "struct": pa.array([{"a": n, "b": [str(n)]} for n in VALUES]),
    "decimal64 flag": pa.array([Decimal(n % 2) for n in VALUES], pa.decimal64(12, 2)),
    "nested text views": pa.array(
        [{"list": [str(n)], "pair": ["a", "b"], "map": [("k", [b"v"])]} for n in VALUES],
        pa.struct(
            {
                "list": pa.list_(pa.string_view()),
                "pair": pa.list_(pa.string_view(), 2),
                "map": pa.map_(pa.string_view(), pa.large_list(pa.binary_view())),
            }
        ),
    ),
    "list view": pa.array([[str(n)] for n in VALUES], pa.list_view(pa.string_view())),
    "nested categories": pa.array(
        [[f"v{n % 4}"] for n in VALUES], pa.list_(pa.dictionary(pa.int32(), pa.string()))
    ),
    "map": pa.array([[("k", n)] for n in VALUES], pa.map_(pa.string(), pa.int8())),
}


def with_column(cells, **options):
    table = pa.Table.from_pandas(floats()).replace_schema_metadata({"owner": "team"})
    field = pa.field("x", cells.type, nullable=cells.null_count > 0, metadata={"unit": "m"})
    pq.write_table(
        table.append_column(field, cells), "in.parquet", **{"row_group_size": 70} | options
    )
    return "in.parquet"


@pytest.mark.parametrize("kind", NUMBERS | OTHERS)
def test_every_type_survives(cksmote, method, tiny_chunks, kind):
    tiny_chunks()
    cksmote.ok(
        method, with_column((NUMBERS | OTHERS)[kind]), "-o", "out.parquet", "--provenance", "p.csv"
    )
    before, after = pq.read_table("in.parquet"), pq.read_table("out.parquet")
    assert after.schema.equals(before.schema, check_metadata=True)
    assert after["x"][:N].to_pylist() == before["x"].to_pylist()
    old, new = before["x"].to_pylist(), after["x"][N:].to_pylist()
    if kind in OTHERS:
        assert all(cell in old for cell in new)
        return
    own = [
        cell
        for cell, label in zip(old, floats().label, strict=True)
        if label == "c1" and cell is not None
    ]
    assert any(cell not in [*own, None] for cell in new)
    for cell, row in zip(new, load("p.csv").itertuples(), strict=True):
        ends = own if method == "ck-smote" else [old[row.seed_row - 1], old[row.partner_row - 1]]
        assert cell is None or None in ends or min(ends) <= cell <= max(ends)


@pytest.mark.parametrize("codec", ["none", "gzip", "zstd", "lz4", "brotli"])
def test_the_codec_is_kept(cksmote, codec):
    cksmote.ok("ck-smote", with_column(NUMBERS["int8"], compression=codec), "-o", "out.parquet")
    before, after = (
        pq.read_metadata(name).row_group(0).column(0) for name in ("in.parquet", "out.parquet")
    )
    assert after.compression == before.compression


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        (pa.array([datetime.datetime(9999, 12, 31, 1, 2, 3, 4)] * N), "us"),
        (pa.array(VALUES, pa.timestamp("ns")), "ns"),
    ],
)
def test_int96_keeps_the_year_9999_or_its_nanoseconds(cksmote, cells, unit):
    with_column(cells, use_deprecated_int96_timestamps=True, store_schema=False)
    cksmote.ok("ck-smote", "in.parquet", "-o", "out.parquet")
    out = pq.ParquetFile("out.parquet", coerce_int96_timestamp_unit=unit)
    assert out.schema.column(4).physical_type == "INT96"
    assert out.read()["x"][:N].combine_chunks().equals(cells)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(10, 610, 2, name="n"),
        pd.Index(np.arange(300)[::-1] * 5),
        pd.Index([f"r{n}" for n in range(300)]),
    ],
)
def test_a_pandas_index_goes_on(cksmote, index):
    table = mixed().set_axis(index).astype({"plan": "category"})
    cksmote.ok(
        "ck-smote", save(table, "in.parquet", index=None), "-l", "churn", "-o", "out.parquet"
    )
    out = load("out.parquet")
    pd.testing.assert_frame_equal(out.iloc[:300], table)
    assert out.index.is_unique


@pytest.mark.parametrize("kind", ["list", "binary"])
def test_csv_refuses_by_name_what_it_cannot_hold(cksmote, kind):
    assert "column 'x'" in cksmote.fails("ck-smote", with_column(OTHERS[kind]), "-o", "out.csv")


def test_a_period_is_carried_and_a_duration_keeps_its_unit(cksmote):
    table = floats().assign(month=pd.period_range("2000-01", periods=N, freq="M"))
    cksmote.process("ck-smote", save(table, "in.parquet"), "-o", "out.parquet")
    assert set(load("out.parquet").month) == set(table.month)
    assert "'month'" in cksmote.fails("ck-smote", "in.parquet", "-o", "out.csv")
    cksmote.ok("ck-smote", with_column(OTHERS["duration"]), "-o", "out.csv")
    assert pd.to_timedelta(load("out.csv").x)[0] == pd.Timedelta(milliseconds=VALUES[0])


def test_a_uuid_id_gets_fresh_values(cksmote):
    ids = pa.array([uuid.UUID(int=n << 70).bytes for n in range(N)], pa.uuid())
    pq.write_table(pa.Table.from_pandas(floats()).append_column("id", ids), "in.parquet")
    cksmote.ok("ck-smote", "in.parquet", "-o", "out.parquet")
    assert len(set(pq.read_table("out.parquet")["id"].to_pylist())) == 400


def test_pandas_reads_an_added_column_beside_numbered_ones(cksmote):
    save(floats().set_axis(range(4), axis=1), "in.parquet", index=None)
    cksmote.ok("ck-smote", "in.parquet", "-l", 3, "--synthetic-column", "new", "-o", "out.parquet")
    assert load("out.parquet").new.sum() == 160


def test_whole_floats_stay_floats_in_csv(cksmote):
    cksmote.ok("ck-smote", with_column(pa.array(VALUES, pa.float64())), "-o", "out.tsv")
    assert load("out.tsv", sep="\t").x.dtype == float


def test_mangled_parquet_gives_an_error_or_loses_no_row(cksmote):
    """A flipped byte may change a value unseen, so the rows are counted by their marker."""
    whole = read(save(mixed(), "in.parquet", row_group_size=100))
    footer_start = len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")
    rng = np.random.default_rng(0)
    places = [*rng.integers(len(whole), size=40), *rng.integers(footer_start, len(whole), size=40)]
    n_refused = 0
    for place in places:
        data = bytearray(whole)
        data[place] ^= rng.integers(1, 256)
        flags = ["-l", "churn", "--synthetic-column", "new", "-o", "out.parquet"]
        result = cksmote("ck-smote", write(bytes(data), "in.parquet"), *flags)
        if result.code:
            assert result.err.startswith("Error: ")
            n_refused += 1
        else:
            marks = pq.ParquetFile("out.parquet").read(["new"])["new"].to_pylist()
            assert marks.count(0) == 300
    assert 0 < n_refused < len(places) * 0.75


def test_no_damaged_row_count_loses_a_row(cksmote):
    whole = read(save(floats(), "in.parquet", row_group_size=120))
    count_of_120, count_of_100 = b"\x16\xf0\x01", b"\x16\xc8\x01"  # as Thrift writes them
    places = [match.start() for match in re.finditer(count_of_120, whole)]
    assert len(places) >= 2
    for place in places:
        write(whole[:place] + count_of_100 + whole[place + 3 :], "in.parquet")
        result = cksmote("inspect", "in.parquet", "--json")
        assert "damaged" in result.err or json.loads(result.out)["table"]["rows"] == 240
