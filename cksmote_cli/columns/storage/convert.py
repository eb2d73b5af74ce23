"""Convert the text of a CSV column to the type that was chosen for it."""

from dataclasses import replace
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import is_empty_text, null_where, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.numbers.notation import Notation, Numbers, with_decimal_point
from cksmote_cli.columns.storage import dates
from cksmote_cli.columns.storage.decimals import ANY_DECIMAL, without_exponents
from cksmote_cli.columns.values import EXACT_INTEGERS, factorize

INTEGER_TYPES: list[pa.DataType] = [pa.int64(), pa.uint64()]
NUMBER_TYPES: list[pa.DataType] = [*INTEGER_TYPES, pa.float64(), ANY_DECIMAL]


def stored_as(column: Column, text: Array, data_type: pa.DataType) -> Array:
    """Return `text` in the type that was chosen for its column."""
    if data_type == text.type:
        return text
    if pa.types.is_decimal(data_type):
        return written_out(column, text).cast(data_type)
    if data_type not in NUMBER_TYPES:
        text = cast(Array, pc.if_else(is_empty_text(text), None, text))
        if pa.types.is_temporal(data_type):
            return dates.stored_as(column, text, data_type)
        return text.cast(data_type)

    numbers = storage_notation(column).read(text)
    values = numbers.values
    missing = np.isnan(values)
    if data_type == pa.float64():
        if not missing.any():
            return pa.array(values)
        infinities = spelled_infinities(text, values)
        values = values.copy()
        values[missing] = np.where(infinities == 0, np.nan, infinities)
        return pa.array(values, mask=np.isnan(values))
    if (np.abs(values) >= EXACT_INTEGERS).any():
        return without_plus(bare_text(column, text, numbers)).cast(data_type)
    return pa.array(np.where(missing, 0, values).astype(np.int64), mask=missing).cast(data_type)


def storage_notation(column: Column) -> Notation:
    """Return how to read a column for storing. A sentinel such as `--na -999` is still a value."""
    notation = column.notation or Notation(column.decimal_mark)
    words = tuple(marker for marker in notation.na if not grammar.is_number(marker))
    return replace(notation, na=words)


def written_out(column: Column, text: Array) -> Array:
    """Return the numbers of a column as bare text without exponents, to be stored as decimals."""
    return without_exponents(storage_notation(column).bare_numbers(text))


def bare_text(column: Column, text: Array, numbers: Numbers) -> Array:
    """Return the numbers of a column without strays as bare text, with null where missing."""
    if not numbers.is_plain:
        return storage_notation(column).bare_numbers(text)
    pointed = with_decimal_point(text, column.decimal_mark)
    missing = np.isnan(numbers.values)
    if missing.sum() == text.null_count:
        return pointed
    return null_where(pointed, pa.array(missing))


def spelled_infinities(text: Array, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return, for each cell that has no value, the infinity that it spells, or else 0."""
    missing = np.isnan(values)
    if missing.sum() == text.null_count:
        return np.zeros(text.null_count)
    codes, spelled = factorize(text.filter(missing))
    infinities = np.zeros(len(spelled))
    for index, cell in enumerate(text_list(spelled)):
        if (marker := grammar.marker_form(cell)) in grammar.INFINITIES:
            infinities[index] = -np.inf if marker.startswith("-") else np.inf
    return np.asarray(infinities[codes])


def without_plus(bare: Array) -> Array:
    return pc.ascii_ltrim(bare, "+")
