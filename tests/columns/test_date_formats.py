"""Dates are read in the spellings that people use, and never as the wrong day."""

import pickle
from datetime import date, datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cksmote_cli.columns.date_formats import find_date_format

DAY = datetime(2024, 1, 31)
EVENING = datetime(2024, 1, 31, 17, 5)
YEAR_OF_DAYS = [datetime(2024, 1, 1) + timedelta(days=n) for n in range(366)]


def read(cells, name="when"):
    """The dates in `cells`, or None if the column has no format."""
    cells = cells if isinstance(cells, pa.Array) else pa.array(cells)
    date_format = find_date_format(name, cells)
    return date_format and date_format.parse(cells).to_pylist()


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", " 2024-1-31 ", "2024/01/31", "2024.01.31", "2024-Jan-31", "2024年1月31日"],
        *["31.01.2024", "31. 1. 2024", "1/31/2024", "31/1/2024", "31-01-2024", "1/31/24"],
        *["31-Jan-2024", "31-JAN-24", "31JAN2024", "31 January 2024", "31st Jan. 2024"],
        *["Jan 31, 2024", "January 31st 2024", "Wednesday, January 31, 2024"],
        *["20240131", "20240131.0", 20240131, 20240131.0, "1/31/2024 12:00:00 AM", DAY.date()],
    ],
)
def test_a_day_is_read(cell):
    assert read([cell, None]) == [DAY, None]
    assert not find_date_format("when", pa.array([cell])).has_time


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31 17:05", "2024-01-31T17:05:00", "2024-01-31T17:05:00.000000000Z"],
        *["2024-01-31 17:05:00+05:30", "2024-01-31 17:05:00 UTC", "2024/01/31 17:05:00.0"],
        *["1/31/2024 5:05 PM", "1/31/2024, 5:05:00\u202fpm", "31/1/2024 17:05", "1/31/24 17:05"],
        *["31JAN2024:17:05:00", "31/Jan/2024:17:05:00 -0800", "Wed, 31 Jan 2024 17:05:00 GMT"],
        *["Jan 31 2024  5:05PM", "20240131T170500Z", 20240131170500, 202401311705, EVENING],
    ],
)
def test_a_time_is_read_as_its_cell_shows_it(cell):
    assert read([cell]) == [EVENING]
    assert find_date_format("when", pa.array([cell])).has_time


def test_noon_midnight_and_fractions_are_read():
    cells = ["1/31/2024 12:05 AM", "1/31/2024 12:05 PM", "1/31/2024 0:00:01.1234567", "1/31/2024"]
    after = [timedelta(minutes=5), timedelta(hours=12, minutes=5), timedelta(0, 1, 123456)]
    assert read(cells) == [*(DAY + each for each in after), DAY]


@pytest.mark.parametrize("ticks", [1, 10**3, 10**6, 10**9])
@pytest.mark.parametrize("kind", [int, float, str])
def test_unix_time_is_read_only_under_a_name_that_says_time(ticks, kind):
    cells = [kind(1_706_720_700 * ticks), kind(0), None]
    assert read(cells, "created_at") == [EVENING, None, None]
    assert read(cells, "revenue") is None


def test_arrow_types_are_read_in_local_time():
    zoned = pa.array(["2024-01-31T17:05:00.000000001+09:00"]).cast(pa.timestamp("ns", "Asia/Tokyo"))
    assert read(zoned) == [EVENING]
    assert read(pa.array([date(9999, 12, 31)], pa.date64())) == [datetime(9999, 12, 31)]
    assert read(pa.array(["31.01.2024"], pa.large_string()).dictionary_encode()) == [DAY]


def test_one_day_over_12_settles_the_order():
    assert read(["03/04/2024"] * 999 + ["13/04/2024"])[0] == datetime(2024, 4, 3)
    assert read(["03/04/2024"] * 999 + ["04/13/2024"])[0] == datetime(2024, 3, 4)


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2024", "05/06/2024"],
        ["03.04.2024", "31.02.2024"],
        ["13/04/2024"] * 999 + ["04/13/2024"],
        ["24/01/31", "24/02/15"],
        ["01-02-2024", "1/13/2024"],
    ],
)
def test_a_column_that_leaves_the_order_open_is_left_alone(cells):
    assert read(cells) is None


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%d.%m.%y"])
def test_days_that_vary_tell_the_day_from_a_short_year(spelling):
    assert read([day.strftime(spelling) for day in YEAR_OF_DAYS]) == YEAR_OF_DAYS


@pytest.mark.parametrize("years", [range(1935, 2006), range(1950, 1966), range(2020, 2036)])
def test_short_years_stay_together(years):
    days = [datetime(year, 1, 31) for year in years]
    assert read([day.strftime("%m/%d/%y") for day in days]) == days


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("2024-01-31", ["2023-02-29", "2024-13-01", "2024-01-31 24:00", "0000-00-00", "", "NA"]),
        ("31/01/2024", ["31/02/2024", "31/04/2024", "0/1/2024", "31/01/24", "31/01/2024 x"]),
        ("1/31/2024", ["1/31/2024 13:00 AM", "1/31/2024 10:61", "1/31/2024 10:00 PST", "soon"]),
        ("31 Jan 2024", ["31 Janitor 2024", "31 Sept 2024", "29 Feb 1900"]),
        (20240131, [20240231, 2024111, 99999999, 0, -20240131]),
    ],
)
def test_an_unreadable_cell_is_null(good, bad):
    assert read([good] * 200 + bad) == [DAY] * 200 + [None] * len(bad)


@pytest.mark.parametrize(
    "cells",
    [
        *[["10:30"], ["Jan-18"], ["2024-01"], ["1.2.3"], ["555-12-1234"], ["10.0.0.1"], ["May"]],
        *[["12 Main 2024"], [2024], [20241350], [20240131.5], [True], [b"2024-01-31"], [None]],
        *[[""], [[1]], [timedelta(1)], [EVENING.time()], pa.array([], pa.string())],
    ],
)
def test_other_cells_are_no_dates(cells):
    assert read(cells, "time") is None


def test_a_text_format_reads_cells_that_have_since_been_typed():
    date_format = find_date_format("when", pa.array(["31.01.2024"]))
    assert date_format.parse(pa.array([DAY.date()])).to_pylist() == [DAY]


def test_a_column_that_is_nearly_empty_is_read():
    assert read(["NA"] * 4001 + ["31.01.2024", ""])[-2:] == [DAY, None]


def test_unix_time_may_have_a_decimal_comma():
    assert read(["1706720700,5"], "time") == [EVENING + timedelta(seconds=0.5)]


def test_a_format_survives_pickling():
    date_format = find_date_format("when", pa.array(["1/31/24 17:05"]))
    assert pickle.loads(pickle.dumps(date_format)) == date_format


@settings(max_examples=60)
@given(
    times=st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2199, 1, 1)), min_size=1),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d%b%Y", "%B %d, %Y", "%Y%m%d"]),
    clock=st.sampled_from(["", " %H:%M", " %I:%M:%S %p", "T%H:%M:%S.%f"]),
)
def test_dates_are_read_as_python_reads_them_or_not_at_all(times, day, clock):
    cells = [time.strftime(day + clock) for time in times]
    is_open = "/" in day and all(time.day <= 12 for time in times)
    expected = None if is_open else [datetime.strptime(cell, day + clock) for cell in cells]
    assert read(cells) == expected
