"""Read the column of `--time` as numbers that put the rows in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.arrays import concatenate_text, is_numeric, is_text, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.date_formats import DateFormat, find_date_format, likely_spellings
from cksmote_cli.columns.date_spellings import iso_offsets
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.numbers.notation import Notation, matches
from cksmote_cli.columns.values import factorize, spellings
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted

_MICROSECONDS_PER_MINUTE = 60 * 10**6
_MINUTES_PER_HOUR = 60
# Programs write these for a missing time, besides the usual words for a missing cell.
_NO_TIME = frozenset({"nat", "0000-00-00", "0000-00-00 00:00:00"})
# A year with its month, quarter or week, as in 2024-03, 2024Q1, 2024-W09, 03/2024 and Q1 2024.
_PERIOD_PATTERNS = (
    r"(?i)^\s*(?P<year>\d{4})(?:[-/]|[-/ ]?[qwm])(?P<part>\d\d?)\s*$",
    r"(?i)^\s*[qw]?(?P<part>\d\d?)[-/. ](?P<year>(?:19|20)\d\d)\s*$",
)
_MAX_PARTS_OF_A_YEAR = 100
_ENDS_IN_AN_OFFSET = r"(?i)[:t ]\d\S* ?([ap]\.?m\.? ?)?[-+]\d\d(:?\d\d)?\s*$"
_DIGITS_BEFORE_A_YEAR = r"(?:[1-3]?\d[0-3]\d|[1-9]|1[0-2])(?:19|20)\d\d"
_NAMED_MONTH = r"(?i)[a-z]{3,9}[-/ ]\d{4}"


class _Clock(Protocol):
    def read(self, cells: Array) -> FloatArray:
        """Return a number for each cell that rises with time, or NaN if it cannot be read."""


@dataclass(frozen=True)
class TimeColumn:
    """Reads the cells of column `index`. `na` has the user's words for a missing cell."""

    index: int
    name: str
    clock: _Clock
    na: tuple[str, ...]

    def read(self, cells: pa.RecordBatch) -> FloatArray:
        """Return each row's time, or NaN where it is missing.

        Raises `DataError` for any other cell, which could belong on either side of the split.
        """
        column = _decoded(cells.column(self.index))
        times = self.clock.read(column)
        if is_text(column.type):
            if self.na:  # a date such as 9999-12-31 may stand for none
                times = np.where(_is_missing(column, self.na), np.nan, times)
            unread = column.filter(np.isnan(times))
            for stray in text_list(unread.filter(~_is_missing(unread, self.na))[:1]):
                raise DataError(
                    f"--time cannot read {quoted(stray)} in column {quoted(self.name)}: it is not "
                    "written like the other times. Mend it, or name it with --na."
                )
        return times

    def spell(self, cells: pa.RecordBatch, row: int) -> str:
        """Return one row's time as the table has it."""
        return spellings(_decoded(cells.column(self.index).slice(row, 1)))[0]


def find_time_column(cells: pa.RecordBatch, index: int, na: tuple[str, ...]) -> TimeColumn | None:
    """Return how to read a column, or None if these `cells` leave a doubt."""
    name, column = cells.schema.names[index], _decoded(cells.column(index))
    if is_text(column.type):
        column = column.filter(~_is_missing(column, na))
    for clock in _clocks(name, column, na):
        times = clock.read(column)
        times = times[np.isfinite(times)]
        # A few cells that fit no clock get a message of their own when the column is read.
        if 2 * len(times) > len(column.drop_null()):
            is_misordered = isinstance(clock, _Numbers) and _end_in_a_year(times)
            return None if is_misordered else TimeColumn(index, name, clock, na)
    return None


def unreadable_error(cells: pa.RecordBatch, index: int) -> DataError:
    """Return the error for a column that `find_time_column` cannot read."""
    name, column = quoted(cells.schema.names[index]), _decoded(cells.column(index))
    if is_text(column.type) and len(likely_spellings(column)) > 1:
        return DataError(
            f"--time cannot tell the day from the month in column {name}. "
            "Write its dates like 2024-01-31."
        )
    return DataError(
        f"--time needs dates, or numbers that rise with time, and column {name} holds neither. "
        "Dates like 2024-01-31 or 2024-01-31 17:30 are always read."
    )


def _clocks(name: str, cells: Array, na: tuple[str, ...]) -> Iterator[_Clock]:
    """Yield the ways in which the cells might be read, likeliest first."""
    if pa.types.is_temporal(cells.type) and not pa.types.is_interval(cells.type):
        yield _Ticks()
    elif is_numeric(cells.type):
        yield _Numbers(Notation(na=na))
    elif is_text(cells.type):
        yield from map(_Periods, _PERIOD_PATTERNS)  # first, because 03.2024 is a number too
        yield from sorted(
            (_Numbers(Notation(mark, na)) for mark in ".,"),
            key=lambda clock: np.isnan(clock.read(cells)).sum(),
        )
        if (date_format := find_date_format(name, cells)) and date_format.spelling:
            yield _Dates(date_format)
        has_named_months = matches(cells, _NAMED_MONTH).any()
        if has_named_months and (date_format := find_date_format(name, _first_days(cells))):
            yield _NamedMonths(date_format)


class _Ticks:
    """Arrow's own dates and times. One with a time zone is stored in UTC."""

    def read(self, cells: Array) -> FloatArray:
        ticks = cells.view(pa.int32() if cells.type.bit_width == 32 else pa.int64())
        return _as_floats(ticks)


@dataclass(frozen=True)
class _Numbers:
    """Years, steps, Unix time, or dates like 20240131."""

    notation: Notation

    def read(self, cells: Array) -> FloatArray:
        return self.notation.read(cells).values


@dataclass(frozen=True)
class _Dates:
    """Dates as text. Where they give an offset from UTC, the order is that of UTC."""

    date_format: DateFormat

    def read(self, cells: Array) -> FloatArray:
        local = _as_floats(self.date_format.parse(cells).view(pa.int64()))
        if not pc.match_substring_regex(cells, _ENDS_IN_AN_OFFSET).true_count:
            return local
        assert self.date_format.spelling is not None
        codes, distinct = factorize(cells)
        offset_codes, offsets = factorize(iso_offsets(self.date_format.spelling.split(distinct)))
        minutes = np.array([_offset_minutes(offset) for offset in text_list(offsets)])
        return np.asarray(local - _MICROSECONDS_PER_MINUTE * minutes[offset_codes][codes])


@dataclass(frozen=True)
class _Periods:
    pattern: str

    def read(self, cells: Array) -> FloatArray:
        fields = pc.extract_regex(cells, self.pattern)
        by_name = dict(zip(fields.type.names, fields.flatten(), strict=True))
        return _MAX_PARTS_OF_A_YEAR * _as_floats(by_name["year"]) + _as_floats(by_name["part"])


@dataclass(frozen=True)
class _NamedMonths:
    """Months like Mar-2024, read as their first day."""

    date_format: DateFormat

    def read(self, cells: Array) -> FloatArray:
        return _as_floats(self.date_format.parse(_first_days(cells)).view(pa.int64()))


def _end_in_a_year(numbers: FloatArray) -> bool:
    """Return whether all numbers read as DDMMYYYY, MMDDYYYY or MMYYYY, which do not rise."""
    digits = pa.array(numbers).cast(pa.string())
    return bool(matches(digits, _DIGITS_BEFORE_A_YEAR).all())


def _first_days(months: Array) -> Array:
    return concatenate_text("1 ", months)


def _offset_minutes(offset: str) -> int:
    """Return the minutes of an offset such as +05:30, -0800 or +01. Z and no offset have none."""
    digits = offset[1:].replace(":", "")
    minutes = _MINUTES_PER_HOUR * int(digits[:2] or 0) + int(digits[2:] or 0)
    return -minutes if offset.startswith("-") else minutes


def _is_missing(text: Array, na: tuple[str, ...]) -> BoolArray:
    markers = grammar.MISSING | _NO_TIME | set(map(grammar.marker_form, na))
    codes, distinct = factorize(text)
    is_marker = [grammar.marker_form(cell) in markers for cell in text_list(distinct)]
    return np.asarray(np.array(is_marker, bool)[codes])


def _as_floats(cells: Array) -> FloatArray:
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _decoded(cells: Array) -> Array:
    """Return `cells` without dictionary encoding, and text in the usual type."""
    if isinstance(cells, pa.DictionaryArray):
        cells = cells.dictionary_decode()
    return cells.cast(pa.string()) if is_text(cells.type) else cells
