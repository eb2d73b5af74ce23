"""Guess a column's role by a list of tests, of which the first that applies decides."""

from collections.abc import Callable
from typing import TypeAlias, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_nested, is_numeric, is_text, text_bytes
from cksmote_cli.columns import names
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.columns.inference import codes, ids
from cksmote_cli.columns.inference.dates import holds_dates
from cksmote_cli.columns.inference.evidence import MAX_LEVELS, Evidence
from cksmote_cli.columns.inference.written_numbers import has_mixed_units
from cksmote_cli.columns.values import factorize
from cksmote_cli.options.roles import Role

# A role, and the reason that the report gives for it.
Guess: TypeAlias = tuple[Role, str]

# Cells that are longer than this on average are sentences, not the names of levels.
_FREE_TEXT_BYTES = 80
# With more values than this, 2.5 beside 2.50 is more likely loose typing than two codes.
_FEW_CODES = 20
# A category's levels occur twice each on average, but a tiny table may always have this many.
_LEVELS_ALWAYS_ALLOWED = 3
# With fewer rows for each of its values, a feature may match the classes by chance.
_MIN_ROWS_PER_CLASS_VALUE = 10
# 37.5 kg, USD 37.50 or '37.5. The report says why a column that is mostly such cells is carried.
_NUMBER_WITH_TEXT = r"""^\s*(?:[A-Z$]{2,3} |['="(<>]+)?[-+]?[0-9][0-9.,]* ?[^\s0-9]*\s*$"""
_MIN_NUMBER_WITH_TEXT_SHARE = 0.5


def guess_role(column: Evidence) -> Guess:
    """Return the likeliest role of a column, and the reason for it."""
    tests: list[Callable[[Evidence], Guess | None]] = [
        _nested,
        _typed_uuid,
        _typed_date,
        _binary,
        _declared,
        _weights,
        _copy_of_the_label,
        _lookalike_codes,
        _constant,
        _written_date,
        _postcode,
        _id,
        _pandas_index,
        _running_count,
        _two_values,
        _mixed_units,
        _numbers,
        _free_text,
    ]
    for test in tests:
        if guess := test(column):
            return guess
    return _by_number_of_levels(column)


def _nested(column: Evidence) -> Guess | None:
    return (Role.CARRY, "nested") if is_nested(column.cells.type) else None


def _typed_uuid(column: Evidence) -> Guess | None:
    if column.value_type == pa.uuid() and names.named_like_id(column.name) and column.is_distinct:
        return Role.ID, ids.NAMED_LIKE_AN_ID
    return None


def _typed_date(column: Evidence) -> Guess | None:
    return (Role.CARRY, "date or time") if pa.types.is_temporal(column.value_type) else None


def _binary(column: Evidence) -> Guess | None:
    readable_types = (is_text, is_numeric, pa.types.is_boolean, pa.types.is_null)
    if any(is_type(column.value_type) for is_type in readable_types):
        return None
    return Role.CARRY, "binary"


def _declared(column: Evidence) -> Guess | None:
    if column.declared_type is DeclaredType.UNUSED:
        return Role.CARRY, "not a declared input"
    if column.declared_type is DeclaredType.DATE:
        return Role.CARRY, "date or time"
    if column.declared_type is DeclaredType.NOMINAL:
        return _constant(column) or _by_number_of_levels(column)
    return None


def _weights(column: Evidence) -> Guess | None:
    return (Role.CARRY, "sample weights") if column.holds_weights else None


def _copy_of_the_label(column: Evidence) -> Guess | None:
    """Test for a last column with one value for each class, such as a class's code or weight."""
    classes = column.hints.classes
    if classes is None or column.index not in column.hints.appended:
        return None
    codes, values = factorize(column.cells)
    n_pairs = len(np.unique(np.int64(len(values)) * classes + codes))
    is_one_to_one = 1 < n_pairs == len(values) == len(np.unique(classes))
    if is_one_to_one and len(classes) >= _MIN_ROWS_PER_CLASS_VALUE * n_pairs:
        return Role.CARRY, "repeats the label"
    return None


def _lookalike_codes(column: Evidence) -> Guess | None:
    """Test for cells such as 250.1 and 250.10 that are different codes, not one number."""
    if not (column.is_text and column.notation) or names.named_like_id(column.name):
        return None
    has_few_values = not column.has_more_values_than(min(_FEW_CODES, column.n_filled // 2))
    could_be_codes = has_few_values or names.named_like_code_system(column.name)
    if could_be_codes and column.has_two_spellings_of_a_number:
        return _by_number_of_levels(column)
    return None


def _constant(column: Evidence) -> Guess | None:
    if column.has_more_values_than(1):
        return None
    return Role.CARRY, "constant" if column.n_values else "empty"


def _written_date(column: Evidence) -> Guess | None:
    return (Role.CARRY, "date or time") if holds_dates(column) else None


def _postcode(column: Evidence) -> Guess | None:
    return (Role.CARRY, "postcode") if names.named_like_postcode(column.name) else None


def _id(column: Evidence) -> Guess | None:
    if not ids.has_id_cells(column):
        return None
    if reason := ids.why_id(column):
        if column.declared_type is DeclaredType.BOUNDED_NUMBER:
            return Role.CARRY, "id with a declared range"  # fresh ids would lie outside it
        return Role.ID, reason
    if ids.has_id_name(column) and column.n_values > 2:
        return Role.CARRY, "id or code that repeats"
    return None


def _pandas_index(column: Evidence) -> Guess | None:
    return (Role.CARRY, "pandas index") if column.is_pandas_index else None


def _running_count(column: Evidence) -> Guess | None:
    """Test for 1, 2, 3, which may number the rows or measure something. A copy suits both."""
    if ids.is_running_count(column) and not names.named_like_quantity(column.name):
        return Role.CARRY, "running count"
    return None


def _two_values(column: Evidence) -> Guess | None:
    return None if column.has_more_values_than(2) else (Role.CATEGORY, "two values")


def _mixed_units(column: Evidence) -> Guess | None:
    if column.notation and column.reading and has_mixed_units(column.cells, column.reading):
        return Role.CARRY, "numbers in different units"
    return None


def _numbers(column: Evidence) -> Guess | None:
    return (Role.NUMBER, "numbers") if column.notation and not codes.holds_codes(column) else None


def _free_text(column: Evidence) -> Guess | None:
    cells = column.cells
    if column.is_text:
        is_long = len(text_bytes(cells)) > _FREE_TEXT_BYTES * column.n_filled
    elif isinstance(cells, pa.DictionaryArray) and is_text(column.value_type):
        lengths = pc.binary_length(cast("pa.StringArray", cells.dictionary)).take(cells.indices)
        is_long = lengths.drop_null().to_numpy().mean() > _FREE_TEXT_BYTES
    else:
        return None
    return (Role.CARRY, "free text") if is_long else None


def _by_number_of_levels(column: Evidence) -> Guess:
    if column.n_values > min(MAX_LEVELS, max(column.n_filled // 2, _LEVELS_ALWAYS_ALLOWED)):
        if column.notation:
            return Role.CARRY, "many different codes"
        if column.share_matching(_NUMBER_WITH_TEXT) > _MIN_NUMBER_WITH_TEXT_SHARE:
            return Role.CARRY, "numbers mixed with text"
        return Role.CARRY, "many different values"
    return Role.CATEGORY, "codes" if column.notation else "few values"
