"""A Parquet file that is far larger in memory than on disk is read a little at a time."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from cksmote_cli.tables.parquet import repeated_text, row_groups
from tests.samples import floats, read
from tests.tables.parquet.test_parquet import NUMBERS, OTHERS, with_column

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")


def peak_megabytes(*arguments):
    """The peak of a child. Unlike `getrusage`, VmHWM leaves out the memory of its parent."""
    script = (
        "import atexit; from cksmote_cli.cli.app import main\n"
        "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
    )
    command = [sys.executable, "-c", script, *arguments, "-j", "1"]
    status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


def notes(n_rows, length):
    indices = np.random.default_rng(0).integers(0, 5, n_rows).astype(np.int32)
    return pa.DictionaryArray.from_arrays(indices, [f"{n}".ljust(length, "x") for n in range(5)])


def save_with(cells, sizes, **options):
    table = pa.Table.from_pandas(floats(sizes)).append_column("note", cells)
    pq.write_table(table, "in.parquet", store_schema=False, **options)
    return "in.parquet"


@linux
@pytest.mark.parametrize("row_group_size", [None, 1500])
def test_a_gigabyte_of_repeated_text_takes_far_less_memory(row_group_size):
    """The sample holds every row, and the class being grown holds a third of them."""
    save_with(notes(18_000, 60_000), (12_000, 6000), row_group_size=row_group_size)
    assert peak_megabytes("ck-smote", "in.parquet", "-o", "out.parquet") < 500
    out = pq.ParquetFile("out.parquet", read_dictionary=["note"])
    assert out.metadata.num_rows == 24_000
    assert pq.read_schema("out.parquet") == pq.read_schema("in.parquet")


@linux
def test_one_huge_row_group_is_not_loaded_whole():
    n_rows = 4_000_000
    zeros, rare = pa.array(np.zeros(n_rows)), np.arange(n_rows) % 1000 == 0
    columns = {f"f{at}": zeros for at in range(30)} | {"x": np.arange(n_rows) % 997 / 7}
    pq.write_table(pa.table(columns | {"label": rare}), "in.parquet", row_group_size=n_rows)
    flags = ["--ratio", "0.002", "-o", "out.parquet"]
    assert peak_megabytes("ck-smote", "in.parquet", *flags) < 800  # the group takes 1,000
    assert pq.read_metadata("out.parquet").num_rows == n_rows + 3992


@pytest.fixture
def small_batches(monkeypatch):
    def shrink():
        monkeypatch.setattr(row_groups, "BATCH_BYTES", 2000)
        monkeypatch.setattr(row_groups, "MAX_WHOLE_GROUP_BYTES", 2000)
        monkeypatch.setattr(repeated_text, "_LARGE_TABLE_BYTES", 0)
        monkeypatch.setattr(repeated_text, "_INFLATION", 0)

    return shrink


LONG = [None if n % 7 == 0 else "ab"[n % 2] * 600 for n in range(240)]
LONG_KINDS = {
    "long text": pa.array(LONG),
    "long view": pa.array(LONG, pa.string_view()),
    "long bytes": pa.array(LONG, pa.binary()),
    "long categories": pa.array(LONG).dictionary_encode(),
    "long in a list": pa.array([[text, text] if text else None for text in LONG]),
    "long in a pair": pa.array([[text, text] for text in LONG], pa.list_(pa.string(), 2)),
    "long in a struct": pa.array([{"n": 1, "text": text} for text in LONG]),
    "long in a map": pa.array([[("k", text)] for text in LONG], pa.map_(pa.string(), pa.string())),
}


@pytest.mark.parametrize("kind", NUMBERS | OTHERS | LONG_KINDS)
def test_batches_give_the_rows_that_whole_groups_give(cksmote, small_batches, kind):
    with_column((NUMBERS | OTHERS | LONG_KINDS)[kind], row_group_size=130)
    cksmote.ok("ck-smote", "in.parquet", "-o", "whole.parquet")
    small_batches()
    cksmote.ok("ck-smote", "in.parquet", "-o", "batched.parquet", "-j", 3)
    whole, batched = pq.read_table("whole.parquet"), pq.read_table("batched.parquet")
    assert batched.schema.equals(whole.schema, check_metadata=True)
    assert batched.to_pylist() == whole.to_pylist()
    assert pq.read_metadata("batched.parquet").num_row_groups > 4


PREFIXED = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}


@pytest.mark.parametrize(
    ("kind", "options"), [*((kind, {}) for kind in LONG_KINDS), ("long text", PREFIXED)]
)
def test_a_row_group_is_measured_by_its_text_and_not_its_footer(monkeypatch, kind, options):
    monkeypatch.setattr(row_groups, "BATCH_BYTES", 2000)
    cells = pa.concat_arrays([LONG_KINDS[kind][1:2]] * 240)
    pq.write_table(pa.table({"x": cells}), "in.parquet", **options)
    (size,) = row_groups.measure_groups(
        pq.read_metadata("in.parquet"),
        lambda columns: pq.ParquetFile("in.parquet", read_dictionary=columns),
    )
    assert size.n_bytes >= 240 * 600
    assert size.batch_rows <= 3


def test_repeated_text_is_spelled_out_in_csv_and_in_a_split(cksmote, small_batches):
    flags = [with_column(LONG_KINDS["long text"]), "--test-size", 0.2, "--output-format", "csv"]
    expected = cksmote.ok("ck-smote", *flags, "--test-output", "whole.csv").out
    small_batches()
    assert cksmote.ok("ck-smote", *flags, "--test-output", "batched.csv").out == expected
    assert read("batched.csv") == read("whole.csv")
