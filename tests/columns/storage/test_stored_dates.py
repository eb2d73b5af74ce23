"""CSV to Parquet types a column of text dates only if that keeps every one of them."""

from datetime import date, datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.samples import floats, save

N = 120
TIMES = [datetime(2024, 1, 1) + timedelta(days=3 * n, minutes=37 * n) for n in range(N)]
DAYS = [time.date() for time in TIMES]


def stored(cksmote, cells, *flags):
    """The column in a Parquet output, new rows included."""
    table = floats((90, 30), 1).round(2).assign(when=cells)
    cksmote.ok("ck-smote", save(table), "-o", "out.parquet", *flags)
    return pq.read_table("out.parquet")["when"]


def spelled(spelling):
    return [time.strftime(spelling) for time in TIMES]


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", " %Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d%b%Y", "%B %d, %Y"]
)
def test_days_become_dates(cksmote, tiny_chunks, spelling):
    tiny_chunks()
    out = stored(cksmote, ["", *spelled(spelling)[1:]])
    assert out.type == pa.date32()
    assert out.to_pylist()[:N] == [None, *DAYS[1:]]
    assert set(out.to_pylist()[N:]) <= {None, *DAYS}


@pytest.mark.parametrize(
    ("spelling", "zone", "offset"),
    [
        ("%m/%d/%Y %I:%M %p", None, None),
        ("%Y%m%dT%H%M%S", None, None),
        ("%Y-%m-%d %H:%M:%S UTC", "UTC", timedelta(0)),
        ("%a, %d %b %Y %H:%M:%S -0800", "-08:00", timedelta(hours=-8)),
    ],
)
def test_times_become_timestamps(cksmote, spelling, zone, offset):
    out = stored(cksmote, spelled(spelling))
    assert out.type == pa.timestamp("us", zone)
    assert out.to_pylist()[:N] == [time.replace(tzinfo=zone and timezone(offset)) for time in TIMES]


def test_one_late_time_keeps_its_nanoseconds(cksmote, tiny_chunks):
    tiny_chunks()
    out = stored(cksmote, [*spelled("%d.%m.%Y")[:-1], "31.01.2024 17:05:00,123456789"])
    assert out.cast(pa.string())[N - 1].as_py() == "2024-01-31 17:05:00.123456789"


@pytest.mark.parametrize(
    "odd", ["31/02/2024", "01/31/2024", "31/01/24", "2024-01-31", "unknown", "31/01/2024 10:00Z"]
)
def test_one_odd_cell_keeps_the_column_as_text(cksmote, tiny_chunks, odd):
    tiny_chunks()
    cells = [*spelled("%d/%m/%Y")[:-1], odd]
    assert stored(cksmote, cells).to_pylist()[:N] == cells


@pytest.mark.parametrize("spelling", ["01/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%b-%y", "%H:%M"])
def test_dates_that_leave_something_open_stay_text(cksmote, spelling):
    assert stored(cksmote, spelled(spelling)).to_pylist()[:N] == spelled(spelling)


def test_dates_that_are_integers_stay_integers(cksmote):
    assert stored(cksmote, spelled("%Y%m%d")).type == pa.int64()


def test_a_category_keeps_its_spellings_of_one_day(cksmote):
    cells = ["31/1/2024", "31/01/2024", "13/2/2024"] * (N // 3)
    assert stored(cksmote, cells, "--categorical", "when").to_pylist()[:N] == cells
    assert stored(cksmote, cells)[0].as_py() == date(2024, 1, 31)
