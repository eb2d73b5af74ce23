"""Recognise dates and times that are stored as text or as numbers."""

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.columns import names
from cksmote_cli.columns.inference.evidence import Evidence

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE_OR_TIME = (
    r"(?i)^\s*([a-z]{3,9},? )?(\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}|\d{1,2}:\d\d|\d{8}T\d\d"
    r"|(19|20)\d\d[-/](\d\d|[QW]\d+)\s*$|\d\d?/(19|20)\d\d\s*$"
    rf"|\d{{1,4}}[-. ]*{_MONTH}\b|\d{{1,2}}{_MONTH}\d|{_MONTH}[-. ]+\d)"
)
# The other cells may be markers of a missing date.
_MIN_MATCHING_SHARE = 0.8
# Above this, a column named like a date holds 950315, 11282020 or a spreadsheet's count of days.
_MIN_NAMED_DATE = 10_000
# The smallest YYYYMM, and the range of YYYYMMDD.
_JANUARY_1900 = 190001
_FIRST_DAY = 19000101
_LAST_DAY = 21991231
# Seconds since 1970, from 1979 to 2103.
_FIRST_SECOND = 3e8
_LAST_SECOND = 4.2e9
# Timestamps count seconds, milliseconds, microseconds or nanoseconds.
_TICKS_PER_SECOND = (1, 1e3, 1e6, 1e9)


def holds_dates(column: Evidence) -> bool:
    """Return whether a column of text or numbers holds dates or times."""
    if not column.notation:
        return column.is_text and column.share_matching(_DATE_OR_TIME) > _MIN_MATCHING_SHARE
    numbers = column.numbers[column.numbers != 0]  # 0 often stands for "no date"
    if names.named_like_date(column.name) and numbers.min() > _MIN_NAMED_DATE:
        return True
    if numbers.min() < _JANUARY_1900:
        return False
    if names.named_like_time(column.name) and any(
        numbers.min() > _FIRST_SECOND * per_second and numbers.max() < _LAST_SECOND * per_second
        for per_second in _TICKS_PER_SECOND
    ):
        return True
    if not column.is_whole:
        return False
    # YYYYMMDD may be followed by hours, minutes and seconds, and YYYYMM lacks its day.
    readings = [numbers // time_of_day for time_of_day in (1, 100, 10**4, 10**6)]
    if names.named_like_time(column.name):
        readings.append(numbers * 100 + 1)
    return any(map(_are_days, readings))


def _are_days(numbers: NDArray[np.float64]) -> bool:
    """Return whether every number reads as YYYYMMDD."""
    if numbers.min() < _FIRST_DAY or numbers.max() > _LAST_DAY:
        return False
    month, day = numbers // 100 % 100, numbers % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
