"""Recognise the columns that hold dates or times, including those that cannot be read as dates."""

from itertools import permutations

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns import names
from cksmote_cli.columns.inference.evidence import Evidence

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# The start of a time of day, a month or quarter such as Jan-18, or a date in an unknown order.
_DATE_OR_TIME = (
    r"(?i)^\s*([a-z]{3,9},? )?(\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}|\d{1,2}:\d\d"
    r"|(19|20)\d\d[-/](\d\d|[QW]\d+)\s*$|\d\d?/(19|20)\d\d\s*$"
    rf"|\d{{1,4}}[-. ]*{_MONTH}\b|\d{{1,2}}{_MONTH}\d|{_MONTH}[-. ]+\d)"
)
# The other cells may be markers of a missing date.
_MIN_MATCHING_SHARE = 0.8
# Above this, a column named like a date holds 950315, 11282020 or a spreadsheet's count of days.
_MIN_NAMED_DATE = 10_000
# A spreadsheet counts days from 1900, and reaches this many in 2050.
_MAX_DAY_COUNT = 54_789
_N_MONTHS = 12
_FIRST_YEAR, _LAST_YEAR = 1900, 2199
_LONGEST_MONTH = 31


def holds_dates(column: Evidence) -> bool:
    """Return whether a column of text or numbers holds dates or times."""
    if column.date_format:
        return True
    if not column.notation:
        return column.share_matching(_DATE_OR_TIME) > _MIN_MATCHING_SHARE
    numbers = column.numbers[column.numbers != 0]  # 0 often stands for "no date"
    if numbers.min() <= _MIN_NAMED_DATE:
        return names.named_like_time(column.name) and _are_months_with_a_point(numbers)
    if names.named_like_date(column.name):
        return True
    if names.named_like_moment(column.name) and numbers.max() < _MAX_DAY_COUNT:
        return True
    if not column.is_whole:
        return False
    # YYYYMMDD is not read where many days are unknown, as in 20240100.
    if _are_months(numbers // 100) and (numbers % 100 <= _LONGEST_MONTH).all():
        return True
    if names.named_like_moment(column.name) and _are_days(numbers):
        return True
    return names.named_like_time(column.name) and _are_months(numbers)


def _are_months(numbers: FloatArray) -> bool:
    """Return whether every number reads as YYYYMM."""
    years, months = np.divmod(numbers, 100)
    return _all_within(years, _FIRST_YEAR, _LAST_YEAR) and _all_within(months, 1, _N_MONTHS)


def _are_months_with_a_point(numbers: FloatArray) -> bool:
    """Return whether every number reads as YYYY.MM, or every one as MM.YYYY."""
    fractions, wholes = np.modf(numbers)
    years = np.rint(fractions * 10_000)
    has_four_decimals = bool((years % 10).any())  # 1.2 and 3.2 are not months of the year 2000
    is_month_first = has_four_decimals and _are_months(years * 100 + wholes)
    return is_month_first or _are_months(np.round(numbers * 100, 2))


def _are_days(numbers: FloatArray) -> bool:
    """Return whether every number is a day and a month, in either order, and a year at one end."""
    # What is left of 240131 or 20240131, of 310124, and of 31012024.
    without_years = numbers % 10_000, numbers // 100, numbers // 10_000
    return any(
        _all_within(day, 1, _LONGEST_MONTH) and _all_within(month, 1, _N_MONTHS)
        for without_year in without_years
        for day, month in permutations(np.divmod(without_year, 100))
    )


def _all_within(numbers: FloatArray, lowest: int, highest: int) -> bool:
    return bool(lowest <= numbers.min() and numbers.max() <= highest)
