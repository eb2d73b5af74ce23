"""Find how a column stores its dates, and read them.

A date is read only when the column leaves no doubt about it. `03/04/2024` is read if another cell
has a day over 12 and none has it in the other place. Otherwise the column has no format.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import BoolArray
from cksmote_cli.arrays import as_flags, as_mask, concatenate_text, if_else, is_numeric, is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns import date_spellings, names
from cksmote_cli.columns.date_spellings import Fields, Spelling
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.numbers.notation import Notation, matches, probe
from cksmote_cli.columns.values import EXACT_INTEGERS, factorize

# 1 January 1900 as YYYYMMDD. Unix times are larger still.
SMALLEST_NUMERIC_DATE = 19000101
TIMESTAMP = pa.timestamp("us")
_MICROSECONDS_PER_SECOND = 10**6
_LENGTH_TO_MICROSECONDS = len("T17:30:00.000000")
# No spelling of a date is this long.
_MAX_DATE_CHARACTERS = 100
# Some cells of a date column say "unknown", or hold a slip of the hand.
_READABLE_SHARE = 0.8
# Numbers pass for dates by chance more easily than text does.
_READABLE_SHARE_OF_NUMBERS = 0.95
# Enough cells to judge those shares by.
_MIN_PROBE_CELLS = 50
_NO_DATE = sorted(grammar.MISSING | {"nat", "0", "0.0", "0000-00-00", "0000-00-00 00:00:00"})
# Every spelling has three digits or more, and starts with a digit or with a name and a number.
_COULD_BE_A_DATE = r"(?i)\s*(?:[a-z.,]+[-/ ]+){0,2}\d.*\d.*\d.*"
# Unix time is recognised from 1979 to 2103, in seconds or down to nanoseconds.
_FIRST_SECOND, _LAST_SECOND = 3e8, 4.2e9
_TICKS_PER_SECOND = (1, 10**3, 10**6, 10**9)
# A field that takes this many of the values 1 to 31 is the day, and not a two-digit year.
_DAYS_IN_EVERY_MONTH = 28
# Tables are mostly about the past, so one whose last year is 50 ends in 1950.
_LATEST_SHORT_YEAR = 2049


@dataclass(frozen=True)
class DateFormat:
    """How a column stores dates: in a `spelling`, as Unix time, or else in one of Arrow's types.

    `first_year` starts the hundred years in which two-digit years lie. `ticks_per_second` is the
    unit of Unix time. `has_time` says that some cell of the sample is not at midnight.
    """

    spelling: Spelling | None = None
    first_year: int | None = None
    ticks_per_second: int | None = None
    has_time: bool = False

    def parse(self, cells: Array) -> Array:
        """Return `cells` as timestamps in microseconds, with null where missing or unreadable.

        They have no time zone. Each is the day and the hour that its cell shows, so an offset from
        UTC is not applied, and a zoned Arrow timestamp gives its local time.
        """
        cells = _plain(cells)
        if _is_typed(cells):  # as text dates are once they have been converted for Parquet
            return _from_arrow_type(cells)
        if self.ticks_per_second:
            return _from_unix_time(cells, self.ticks_per_second)
        assert self.spelling is not None
        if self.spelling == date_spellings.ISO and is_text(cells.type):
            with suppress(pa.ArrowInvalid):
                probe(cells).cast(TIMESTAMP)  # a cast that fails pays for every bad cell
                return cells.cast(TIMESTAMP)
        codes, distinct = factorize(cells)
        fields = self.spelling.split(_as_text(distinct))
        days = date_spellings.iso_days(fields, self.first_year)
        times = pc.utf8_slice_codeunits(
            date_spellings.iso_times(fields), 0, _LENGTH_TO_MICROSECONDS
        )
        return concatenate_text(days, times).cast(TIMESTAMP).take(codes)

    def as_iso(self, text: Array) -> Array:
        """Return `text` in ISO 8601 with every digit and offset, and null where unreadable."""
        assert self.spelling is not None
        codes, distinct = factorize(text)
        fields = self.spelling.split(distinct)
        rewritten = concatenate_text(
            date_spellings.iso_days(fields, self.first_year),
            date_spellings.iso_times(fields),
            date_spellings.iso_offsets(fields),
        )
        return rewritten.take(codes)


def find_date_format(name: str, cells: Array) -> DateFormat | None:
    """Return the format of a sample of the column `name`, or None unless it clearly holds dates."""
    cells = _plain(cells)
    found = None
    if _is_typed(cells):
        found = DateFormat()
    elif is_text(cells.type) or is_numeric(cells.type):
        found = _find_spelled_format(cells) or _find_unix_format(name, cells)
    if found is None:
        return None
    return replace(found, has_time=_has_time(found, cells))


def likely_spellings(cells: Array) -> list[Spelling]:
    """Return the group of rival spellings whose shape most cells have, or an empty list."""
    text = _as_text(_probe_filled(cells))
    n_needed = max(_READABLE_SHARE * len(text), 1)
    if matches(text, _COULD_BE_A_DATE).sum() < n_needed:
        return []
    for rivals in date_spellings.RIVAL_GROUPS:
        if rivals[0].matches(text).sum() >= n_needed:
            return rivals
    return []


def _find_spelled_format(cells: Array) -> DateFormat | None:
    rivals = likely_spellings(cells)
    if not rivals:
        return None
    filled = _filled(cells)
    if rivals == [date_spellings.ISO]:  # it has no rival, and Arrow's own cast is quick
        found = DateFormat(date_spellings.ISO)
        is_date = as_mask(found.parse(filled).is_valid())
        return found if is_date.mean() >= _READABLE_SHARE else None

    codes, distinct = factorize(filled)
    text = _as_text(distinct)
    readings = [_Reading.of(spelling, text) for spelling in rivals]
    # A spelling is ruled out by any cell that only its rivals can read.
    is_date = np.logical_or.reduce([reading.is_date for reading in readings])
    readings = [reading for reading in readings if (reading.is_date == is_date).all()]
    if len(readings) > 1:  # 31/01/24 could be in 2031, unless the days are seen to vary
        readings = [reading for reading in readings if reading.n_days >= _DAYS_IN_EVERY_MONTH]
    share = _READABLE_SHARE_OF_NUMBERS if rivals == [date_spellings.COMPACT] else _READABLE_SHARE
    if len(readings) != 1 or is_date[codes].mean() < share:
        return None
    return readings[0].date_format


@dataclass(frozen=True)
class _Reading:
    """Some cells read in one spelling: which are dates, and how many days of the month occur."""

    date_format: DateFormat
    is_date: BoolArray
    n_days: int

    @classmethod
    def of(cls, spelling: Spelling, text: Array) -> "_Reading":
        fields = spelling.split(text)
        first_year = _first_year(fields) if spelling.has_short_year else None
        is_date = as_mask(date_spellings.iso_days(fields, first_year).is_valid())
        days = fields["day"].filter(as_flags(is_date)).cast(pa.int64())
        return cls(DateFormat(spelling, first_year), is_date, len(pc.unique(days)))


def _first_year(fields: Fields) -> int:
    """Return the start of the hundred years that keep a column's two-digit years closest together.

    Births from 35 to 99 and on to 05 then run from 1935 to 2005, which a fixed pivot would split.
    """
    years = np.sort(pc.unique(fields["year"]).drop_null().cast(pa.int64()).to_numpy())
    if not len(years):
        return _LATEST_SHORT_YEAR - 99
    gaps = np.diff(years, append=years[0] + 100)
    last_year = _LATEST_SHORT_YEAR - (_LATEST_SHORT_YEAR - years[gaps.argmax()]) % 100
    # Years that the sample missed go to the nearer end.
    return int(last_year + (gaps.max() + 1) // 2 - 100)


def _find_unix_format(name: str, cells: Array) -> DateFormat | None:
    if not names.named_like_time(name):
        return None
    some_cells = _probe_filled(cells)
    for ticks_per_second in _TICKS_PER_SECOND:
        n_read = _from_unix_time(some_cells, ticks_per_second).is_valid().true_count
        if n_read >= max(_READABLE_SHARE_OF_NUMBERS * len(some_cells), 1):
            return DateFormat(ticks_per_second=ticks_per_second)
    return None


def _has_time(date_format: DateFormat, cells: Array) -> bool:
    for some_cells in (probe(cells), cells):  # a few cells usually tell
        times = date_format.parse(some_cells)
        if pc.not_equal(times, pc.floor_temporal(times, unit="day")).true_count:
            return True
    return False


def _from_unix_time(cells: Array, ticks_per_second: int) -> Array:
    numbers = Notation().read(cells)
    ticks = numbers.values
    if len(numbers.strays):  # no number this large can be read with both decimal marks
        ticks = np.fmax(ticks, Notation(",").read(cells).values)
    seconds = ticks / ticks_per_second
    is_time = (seconds > _FIRST_SECOND) & (seconds < _LAST_SECOND)
    microseconds = np.where(is_time, ticks, 0) * (_MICROSECONDS_PER_SECOND / ticks_per_second)
    return pa.array(np.rint(microseconds).astype(np.int64), mask=~is_time).cast(TIMESTAMP)


def _is_typed(cells: Array) -> bool:
    return pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type)


def _from_arrow_type(cells: Array) -> Array:
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        try:
            cells = pc.local_timestamp(cast(Any, cells))
        except pa.ArrowInvalid:  # this machine's database lacks the zone
            return pa.nulls(len(cells), TIMESTAMP)
    options = pc.CastOptions(TIMESTAMP, allow_time_truncate=True)
    return cast(Array, pc.call_function("cast", [cells], options))


def _plain(cells: Array) -> Array:
    """Return cells that may be dates without dictionary encoding, and text in the usual type."""
    if isinstance(cells, pa.DictionaryArray):
        values = cells.dictionary
        if is_text(values.type):  # long text would take far more memory once it is repeated
            values = pc.utf8_slice_codeunits(values, 0, _MAX_DATE_CHARACTERS)
        elif not (is_numeric(values.type) or _is_typed(values)):
            return cells
        cells = values.take(cells.indices)
    return cells.cast(pa.string()) if is_text(cells.type) else cells


def _filled(cells: Array) -> Array:
    """Return the cells of text or numbers that do not stand for "no date", as `NA` and 0 do."""
    if not is_text(cells.type):
        return cells.filter(as_flags(np.abs(Notation().read(cells).values) > 0))
    markers = pc.ascii_lower(pc.ascii_trim_whitespace(cells))
    return cells.filter(pc.invert(pc.is_in(markers, value_set=pa.array(_NO_DATE)))).drop_null()


def _probe_filled(cells: Array) -> Array:
    """Return a few filled cells. Only a column that is mostly missing is searched whole."""
    some_cells = _filled(probe(cells))
    return some_cells if len(some_cells) >= _MIN_PROBE_CELLS else probe(_filled(cells))


def _as_text(cells: Array) -> Array:
    """Return `cells` as text, where a whole number has no decimals and any other is null.

    pandas stores 20240131 as the float 20240131.0 once a cell of the column is missing.
    """
    if is_text(cells.type):
        is_float = pc.and_(pc.ends_with(cells, ".0"), pc.invert(pc.match_substring(cells, ":")))
        shortened = pc.utf8_slice_codeunits(cells, 0, -len(".0"))
        return if_else(is_float, shortened, cells)
    values = Notation().read(cells).values
    is_whole = (values == np.rint(values)) & (np.abs(values) < EXACT_INTEGERS)
    whole = pa.array(np.where(is_whole, values, 0).astype(np.int64), mask=~is_whole)
    return whole.cast(pa.string())
