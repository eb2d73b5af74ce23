"""What a column of dates counts as in the search for rules.

New rows copy a date from their parent. As a number of days it can be a term of a formula, such as
nights = leave - arrive. Its calendar parts are keys, which can fix a column such as `month`.
"""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import FloatArray
from cksmote_cli.arrow_types import Array

_MICROSECONDS_PER_DAY = 24 * 60 * 60 * 10**6
# What the report calls each part of a day's date, and the Arrow function that gives it.
_DAY_PARTS = {
    "year": "year",
    "month": "month",
    "weekday": "day_of_week",
    "day": "day",
    "week": "iso_week",
}


def numbers(
    name: str, *, has_time: bool
) -> dict[str, tuple[Callable[[Array], FloatArray], int | None]]:
    """Return, by name, functions that give numbers for timestamps, and the decimals of each."""
    parts: dict[str, tuple[Callable[[Array], FloatArray], int | None]] = {name: (whole_days, 0)}
    if has_time:
        parts = {name: (_days, None), f"date({name})": (whole_days, 0)}
    return parts | {f"year({name})": (_year, 0)}


def factors(name: str, *, has_time: bool) -> dict[str, Callable[[Array], Array]]:
    """Return, by name, functions that give a calendar part of timestamps."""
    kernels = _DAY_PARTS | ({"hour": "hour"} if has_time else {})
    parts: dict[str, Callable[[Array], Array]] = {
        part: partial(_extract, kernel) for part, kernel in kernels.items()
    }
    if has_time:
        parts["date"] = _date
    return {f"the {part} of {name}": function for part, function in parts.items()}


def _extract(kernel: str, timestamps: Array) -> Array:
    return cast("Array", pc.call_function(kernel, [timestamps]))


def _days(timestamps: Array) -> FloatArray:
    """Return the days since 1970, with the time of day as their fraction."""
    return _as_floats(timestamps.cast(pa.int64())) / _MICROSECONDS_PER_DAY


def whole_days(timestamps: Array) -> FloatArray:
    """Return the days since 1970, and NaN for a missing date."""
    return np.floor(_days(timestamps))


def _year(timestamps: Array) -> FloatArray:
    return _as_floats(_extract("year", timestamps))


def _date(timestamps: Array) -> Array:
    return pc.floor_temporal(timestamps, unit="day")


def _as_floats(integers: Array) -> FloatArray:
    return np.asarray(integers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
