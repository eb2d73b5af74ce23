"""Choose a Parquet type for a text column of a CSV file.

A type is chosen only if it keeps every value and keeps different codes different. Any cell may be
the odd one, so each chunk gives a `Fit`, and the fits of all chunks are combined.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import (
    text_buffers,
    text_bytes,
)
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.numbers.doubles import kept_by_floats
from cksmote_cli.columns.numbers.notation import (
    Numbers,
    matches,
)
from cksmote_cli.columns.storage import dates
from cksmote_cli.columns.storage.casting import casts, without_empty
from cksmote_cli.columns.storage.codes import CodeSpellings
from cksmote_cli.columns.storage.convert import (
    INTEGER_TYPES,
    NUMBER_TYPES,
    bare_text,
    spelled_infinities,
    storage_notation,
    without_plus,
)
from cksmote_cli.columns.storage.decimals import ANY_DECIMAL
from cksmote_cli.columns.values import EXACT_INTEGERS
from cksmote_cli.options.roles import Role


@dataclass(frozen=True)
class Fit:
    """The types that hold some cells of a column, best first, and how those cells spell codes."""

    types: list[pa.DataType]
    codes: CodeSpellings = CodeSpellings()  # noqa: RUF009 (it is frozen)

    def __and__(self, other: "Fit") -> "Fit":
        return Fit(
            [data_type for data_type in self.types if data_type in other.types],
            self.codes | other.codes,
        )

    @property
    def best_type(self) -> pa.DataType:
        """The first type that fits, or text, which always does."""
        return self.types[0] if self.types and not self.codes.could_merge else pa.string()


def candidate_types(column: Column, text: Array) -> list[pa.DataType]:
    """Return the types worth trying for a column that starts with `text`, best first."""
    if column.holds_quantities:
        return NUMBER_TYPES
    return [*INTEGER_TYPES, pa.float64(), pa.bool_(), *dates.candidate_types(column, text)]


def find_fit(column: Column, text: Array, candidates: list[pa.DataType]) -> Fit:
    """Return those of `candidates` that hold every cell of `text`."""
    if not candidates:
        return Fit([])
    if not column.holds_quantities and column.role is not Role.ID:
        text = pc.unique(text)
    fitting, codes = [], CodeSpellings()
    if any(data_type in NUMBER_TYPES for data_type in candidates):
        numbers = storage_notation(column).read(text)
        if not len(numbers.strays) and not _has_words(column, text, numbers):
            fitting += _number_types(column, text, numbers)
        if fitting and not column.holds_quantities:
            codes = CodeSpellings.of_numbers(column, text.filter(np.isfinite(numbers.values)))
    if pa.bool_() in candidates and _are_booleans(filled := without_empty(text)):
        fitting.append(pa.bool_())
        codes |= CodeSpellings.of_booleans(column, filled)
    if date_types := [each for each in candidates if each not in [*NUMBER_TYPES, pa.bool_()]]:
        fitting += dates.fitting_types(column, text, date_types)
    return Fit([data_type for data_type in candidates if data_type in fitting], codes)


def _has_words(column: Column, text: Array, numbers: Numbers) -> bool:
    """Return whether a column of text or codes has a cell that is no number there.

    `NA` may be North America, and `101,102` a list.
    """
    if column.notation is not None or column.role is Role.LABEL:
        return False
    if not numbers.is_plain and matches(text, r"(?s).*[0-9][, ][0-9]{3}.*").any():
        return True
    return not matches(text.filter(np.isnan(numbers.values)).drop_null(), r"\s*").all()


def _number_types(column: Column, text: Array, numbers: Numbers) -> list[pa.DataType]:
    values, bare = numbers.values, bare_text(column, text, numbers)
    if _has_leading_zero(bare) or (not numbers.is_plain and _has_unit(text)):
        return []  # 007 is a code, and $5 would lose its unit
    if spelled_infinities(text, values).any():
        return [pa.float64()] if kept_by_floats(bare, values).all() else []

    types: list[pa.DataType] = [ANY_DECIMAL]
    is_large = bool((np.abs(values) >= EXACT_INTEGERS).any())
    content = text_bytes(bare).to_pybytes()
    if not any(character in content for character in (b".", b"e", b"E")):
        negative = np.signbit(values) & ~np.isnan(values)
        if is_large:
            types += [
                data_type for data_type in INTEGER_TYPES if casts(without_plus(bare), data_type)
            ]
        elif not negative.any():
            types += INTEGER_TYPES
        elif (values[negative] != 0).all():  # only a float has -0
            types.append(pa.int64())
        if is_large and not column.holds_quantities:
            return types  # a long code is no float, even if one happens to equal it
    if kept_by_floats(bare, values).all():
        types.append(pa.float64())
    return types


def _has_leading_zero(bare: Array) -> bool:
    offsets, data = text_buffers(bare)
    starts = offsets[:-1][np.diff(offsets) > 1]
    second = data.take(starts[data.take(starts) == ord("0")] + 1)
    return bool(((second >= ord("0")) & (second <= ord("9"))).any())


def _has_unit(text: Array) -> bool:
    content = text_bytes(text).to_pybytes()
    forms = [form for form, plain in grammar.PLAIN_FORMS.items() if plain in grammar.UNITS]
    return any(unit.encode() in content for unit in [*grammar.UNITS, *forms])


def _are_booleans(filled: Array) -> bool:
    return casts(filled, pa.bool_()) and not matches(filled, "[01]").any()
