"""Times of day that are written as numbers."""

import numpy as np
import pytest

from tests.rule_tables import found
from tests.samples import floats, load, save

N = 600
RNG = np.random.default_rng(0)
TIMES = 100 * RNG.integers(5, 24, N) + RNG.integers(0, 60, N)


def test_new_rows_have_no_impossible_minute(cksmote, method):
    table = floats((N - 60, 60), 1).assign(departure=TIMES)
    cksmote.ok(method, save(table), "-o", "out.csv")
    new = load("out.csv")[N:]
    assert (new.departure % 100 < 60).all()
    assert not new.departure.isin(TIMES).all()


@pytest.mark.parametrize("times", [TIMES, TIMES // 5 * 5, np.where(TIMES < 900, 9999, TIMES)])
def test_times_are_found_on_a_timetable_and_beside_a_code_for_unknown(times):
    assert found("calendar", at=times) == ["at is a time of day, written like 1745"]


@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(0, 2400, N),
        RNG.integers(1, 48, N) * 50,
        RNG.integers(2000, 2060, N),
        RNG.integers(0, 60, N),
        np.r_[RNG.integers(1, 24, 5000) * 100, RNG.integers(100, 2400, 60)],
    ],
    ids=["amounts", "prices in fifties", "years", "small counts", "mostly hundreds"],
)
def test_other_numbers_are_no_times(values):
    assert found("calendar", x=values, other=np.arange(len(values)) / 7) == []
