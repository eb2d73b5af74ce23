"""The ways in which people write dates, and how to rewrite each in ISO 8601.

Arrow's ISO parser is strict. Its `strptime` is the platform's: it takes `1/2/24` for the year 24,
may roll 31 February over, and reads month names in the process's locale. So a pattern splits each
cell into fields here, and Arrow parses only their ISO form.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias, cast

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import BoolArray
from cksmote_cli.arrays import as_mask, concatenate_text, is_empty_text
from cksmote_cli.arrow_types import Array

# Text by the name of a pattern's group. A group that is absent from a cell is empty.
Fields: TypeAlias = Mapping[str, Array]

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {"sept": "09"} | {
    spelling: f"{number:02}"
    for number, name in enumerate(_MONTHS, start=1)
    for spelling in (name, name[:3], str(number), f"{number:02}")
}
# The hour of the day for 17, and for 05 followed by the first letter of AM or PM.
_HOURS = (
    {f"{hour:02}": f"{hour:02}" for hour in range(24)}
    | {f"{hour:02}a": f"{hour % 12:02}" for hour in range(1, 13)}
    | {f"{hour:02}p": f"{hour % 12 + 12:02}" for hour in range(1, 13)}
)

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? +)?"
_DAY = r"(?P<day>\d\d?)"
_ORDINAL_DAY = rf"{_DAY}(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>\d\d?)"
_MONTH_NAME = r"(?P<month>[a-z]{3,9})\.?"
_LONG_YEAR = r"(?P<year>\d{4})"
_SHORT_YEAR = r"(?P<year>\d\d)"
_HALF_OF_DAY_AND_OFFSET = (
    r"(?:[ \x{a0}\x{202f}]?(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<offset>z|utc|gmt|[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?"
)
# SAS and web servers put a colon between the date and the time.
_TIME = (
    r"(?:(?:t|:|,? +(?:at )?)(?P<hour>[01]?\d|2[0-3])"
    r"(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?"
    rf"{_HALF_OF_DAY_AND_OFFSET})?"
)
_COMPACT_TIME = (
    r"(?:[t ]?(?P<hour>[01]\d|2[0-3]):?"
    r"(?:(?P<minute>[0-5]\d):?(?:(?P<second>[0-5]\d)(?:\.(?P<fraction>\d{1,9}))?)?)?"
    rf"{_HALF_OF_DAY_AND_OFFSET})?"
)


@dataclass(frozen=True)
class Spelling:
    """One way to write a date: a pattern that names its fields, and whether years are like 24."""

    pattern: str
    has_short_year: bool = False

    def matches(self, text: Array) -> BoolArray:
        """Return which cells have this spelling's shape, whether or not their day exists."""
        return as_mask(pc.match_substring_regex(text, self._whole_cell))

    def split(self, text: Array) -> Fields:
        """Return the fields of each cell, which are null where it has another shape."""
        fields = pc.extract_regex(text, self._whole_cell)
        return dict(zip(fields.type.names, fields.flatten(), strict=True))

    @property
    def _whole_cell(self) -> str:
        return rf"(?i)^\s*{_WEEKDAY}{self.pattern}\s*$"


def _in_numbers(mark: str) -> list[list[Spelling]]:
    """Return the spellings whose three numbers are separated by `mark`, in groups of rivals."""

    def spelling(*fields: str) -> Spelling:
        return Spelling(mark.join(fields) + _TIME, has_short_year=_SHORT_YEAR in fields)

    return [
        [spelling(_LONG_YEAR, _MONTH, _DAY)],
        [spelling(_DAY, _MONTH, _LONG_YEAR), spelling(_MONTH, _DAY, _LONG_YEAR)],
        [
            spelling(_DAY, _MONTH, _SHORT_YEAR),
            spelling(_MONTH, _DAY, _SHORT_YEAR),
            spelling(_SHORT_YEAR, _MONTH, _DAY),
        ],
    ]


def _with_month_names(year: str) -> list[list[Spelling]]:
    """Return the spellings like 31-Jan-2024 and Jan 31, 2024, each in a group of its own."""
    patterns = [
        rf"{_ORDINAL_DAY}\.?[-/ ]?{_MONTH_NAME},?[-/ ]?{year}",
        rf"{_MONTH_NAME}(?:[-/]| +){_ORDINAL_DAY}(?:[-/ ]|, ?){year}",
    ]
    return [[Spelling(each + _TIME, has_short_year=year == _SHORT_YEAR)] for each in patterns]


ISO = _in_numbers("-")[0][0]
# Any eight digits could be something else, so these are only the years 1900 to 2199.
COMPACT = Spelling(rf"(?P<year>(?:19|20|21)\d\d)(?P<month>\d\d)(?P<day>\d\d){_COMPACT_TIME}")
# The spellings in a group are rivals: they can read one cell as different days.
RIVAL_GROUPS = [
    *_in_numbers("-"),
    *_in_numbers("/"),
    *_in_numbers(r"\. ?"),
    *_with_month_names(_LONG_YEAR),
    *_with_month_names(_SHORT_YEAR),
    [Spelling(rf"{_LONG_YEAR}[-/ ]{_MONTH_NAME}[-/ ]{_DAY}{_TIME}")],
    [Spelling(rf"{_LONG_YEAR}年{_MONTH}月{_DAY}日{_TIME}")],
    [COMPACT],
]


def iso_days(fields: Fields, first_year: int | None = None) -> Array:
    """Return each cell's day as 2024-01-31, or null if the calendar has no such day.

    With `first_year`, years have two digits and lie in the hundred years that start with it.
    """
    years = fields["year"]
    if first_year is not None:
        century = range(first_year, first_year + 100)
        years = _translate(years, {f"{year % 100:02}": str(year) for year in century})
    months = _translate(pc.ascii_lower(fields["month"]), _MONTH_NUMBERS)
    text = concatenate_text(years, "-", months, "-", _two_digits(fields["day"]))
    # A cast would fail for the whole array, whereas `strptime` fails or rolls over cell by cell.
    parsed = pc.strptime(text, format="%Y-%m-%d", unit="s", error_is_null=True)
    exists = pc.equal(pc.day(parsed), fields["day"].cast(pa.int64()))
    return cast(Array, pc.if_else(exists, text, None))


def iso_times(fields: Fields) -> Array:
    """Return each cell's time as T17:30:00.25, empty if it has none, or null for one like 13 AM."""
    hours = concatenate_text(_two_digits(fields["hour"]), pc.ascii_lower(fields["half"]))
    minutes, seconds = _two_digits(fields["minute"]), _two_digits(fields["second"])
    clock = concatenate_text("T", _translate(hours, _HOURS), ":", minutes, ":", seconds)
    times = pc.ascii_rtrim(concatenate_text(clock, ".", fields["fraction"]), ".")
    return cast(Array, pc.if_else(is_empty_text(fields["hour"]), "", times))


def iso_offsets(fields: Fields) -> Array:
    """Return each cell's offset from UTC as +05:30, +0530, +05 or Z, or empty if it has none."""
    return cast(Array, pc.if_else(pc.ascii_is_alpha(fields["offset"]), "Z", fields["offset"]))


def _two_digits(digits: Array) -> Array:
    return pc.ascii_lpad(digits, width=2, padding="0")


def _translate(text: Array, translations: Mapping[str, str]) -> Array:
    """Return the translation of each cell, or null where there is none."""
    places = pc.index_in(text, value_set=pa.array(list(translations)))
    return pa.array(list(translations.values())).take(places)
