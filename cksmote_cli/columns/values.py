"""The distinct values of a column, and when two spellings are the same value."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Below this, a float holds every whole number.
EXACT_INTEGERS = 2**53
# The spellings of one whole number: 1, +1, 1.0 and 1,00, but not 01 or 1,000.
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})(\.0*|,00?)?")


def encode(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each cell's place among the distinct values, in order of appearance and null included."""
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if isinstance(column, pa.DictionaryArray):
        codes, used = encode(column.indices)
        return codes, column.dictionary.take(used)
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    elif column.type == pa.float16():
        column = column.cast(pa.float32())
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return encoded.indices.to_numpy(), encoded.dictionary


def spellings(values: pa.Array) -> list[str]:
    """Values as text, where null is empty."""

    def spell(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode("utf-8", "backslashreplace")
        return "" if value is None else str(value)

    if pa.types.is_temporal(values.type) or values.type == pa.float32():
        values = values.cast(pa.string())
    return [spell(value) for value in values.to_pylist()]


def level_key(text: str) -> str:
    """Return what tells a category's levels apart: all but outer spaces and Unicode form."""
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """Return what tells the classes of a label apart.

    That ignores outer spaces, Unicode form, letter case and the `.0` of a whole number.
    Single letters keep their case, because `a` and `A` are often two classes.
    """
    text = unicodedata.normalize("NFKC", text).strip()
    if _WHOLE_NUMBER.fullmatch(text):
        return str(int(re.split("[.,]", text)[0]))
    return text.casefold() if len(text) > 1 else text
