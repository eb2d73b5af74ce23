"""Choose the date or timestamp type that keeps a column's text dates, and convert them to it."""

import re

import pyarrow as pa

from cksmote_cli.arrays import text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.date_formats import DateFormat
from cksmote_cli.columns.date_spellings import ISO
from cksmote_cli.columns.numbers.notation import matches
from cksmote_cli.columns.storage.casting import casts, try_cast, without_empty
from cksmote_cli.options.roles import Role

_UTC = r"Z|[-+]00(?::?00)?"
_OFFSET = re.compile(r"[T ].*([-+][0-9]{2}):?([0-9]{2})?$")
# Nanoseconds since 1970 overflow outside the years 1677 to 2262.
_YEAR_WITH_NANOSECONDS = r"(?:1[7-9]|2[01])[0-9]{2}-.*"


def candidate_types(column: Column, text: Array) -> list[pa.DataType]:
    """Return the date types worth trying for a column that starts with `text`, best first."""
    if column.role is not Role.CARRY:
        return [pa.date32()]  # two spellings of one time are two codes here
    first = without_empty(text).slice(0, 1)
    if date_format := _storable_format(column):
        first = date_format.as_iso(first)
    zones = [None, "UTC"]
    if offset := _OFFSET.search("".join(text_list(first))):
        zones.append(f"{offset[1]}:{offset[2] or '00'}")
    return [pa.date32(), *(pa.timestamp(unit, zone) for zone in zones for unit in ("us", "ns"))]


def fitting_types(column: Column, text: Array, candidates: list[pa.DataType]) -> list[pa.DataType]:
    """Return those of the date types `candidates` that keep every cell of `text`."""
    filled, date_format = without_empty(text), _storable_format(column)
    if date_format is None or date_format.spelling == ISO:
        fitting = [data_type for data_type in candidates if _keeps(data_type, filled)]
        if fitting or date_format is None:
            return fitting
    rewritten = date_format.as_iso(filled)
    if rewritten.null_count:
        return []
    return [data_type for data_type in candidates if _keeps(data_type, rewritten)]


def stored_as(column: Column, text: Array, data_type: pa.DataType) -> Array:
    """Return `text`, whose missing cells are null, in a type that `fitting_types` gave."""
    date_format = _storable_format(column)
    if date_format is None:
        return text.cast(data_type)
    if date_format.spelling == ISO and (stored := try_cast(text, data_type)) is not None:
        return stored
    return date_format.as_iso(text).cast(data_type)


def _storable_format(column: Column) -> DateFormat | None:
    """Return the column's date format, unless its cells are numbers or leave out the century."""
    date_format = column.date_format
    if date_format is None or date_format.spelling is None or column.notation is not None:
        return None
    return None if date_format.spelling.has_short_year else date_format


def _keeps(data_type: pa.DataType, iso: Array) -> bool:
    """Return whether a date or timestamp type keeps every cell of ISO 8601 text."""
    if not casts(iso, data_type):
        return False
    if not isinstance(data_type, pa.TimestampType):
        return True
    if data_type.unit == "ns" and not matches(iso, _YEAR_WITH_NANOSECONDS).all():
        return False
    if data_type.tz is None:
        return True
    # A column has one time zone, so a cell with another offset would lose its local time.
    offset = _UTC
    if data_type.tz != "UTC":
        hours, minutes = data_type.tz.split(":")
        offset = f"{re.escape(hours)}(?::?{minutes})"
        if minutes == "00":  # which may be left out
            offset += "?"
    return bool(matches(iso, f".*(?:{offset})").all())
