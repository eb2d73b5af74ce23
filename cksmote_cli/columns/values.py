"""The distinct values of a column, and when two spellings are the same value."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array

# Below this, a float holds every whole number.
EXACT_INTEGERS = 2**53
# The spellings of one whole number: 1, +1, 1.0 and 1,00, but not 01 or 1,000.
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})(\.0*|,00?)?")


def factorize(column: Array) -> tuple[IntArray, Array]:
    """Return each cell's index among the distinct values, and those values.

    The values come in order of appearance, and null is one of them.
    """
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if isinstance(column, pa.DictionaryArray):
        codes, used = factorize(column.indices)
        return codes, column.dictionary.take(used)
    if pa.types.is_null(column.type):
        column = column.cast(pa.string())
    elif column.type == pa.float16():
        column = column.cast(pa.float32())
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    assert isinstance(encoded, pa.DictionaryArray)
    return encoded.indices.to_numpy(), encoded.dictionary


def spellings(values: Array) -> list[str]:
    """Return values of any type as text, where null is empty."""
    if pa.types.is_temporal(values.type) or values.type == pa.float32():
        values = values.cast(pa.string())
    return [_spell(value) for value in values.to_pylist()]


def _spell(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return "" if value is None else str(value)


def level_key(text: str) -> str:
    """Return what tells a category's levels apart: all but outer spaces and Unicode form."""
    return unicodedata.normalize("NFC", text).strip()


def class_key(text: str) -> str:
    """Return what tells the classes of a label apart.

    That ignores outer spaces, Unicode form, letter case and the `.0` of a whole number.
    Single letters keep their case, because `a` and `A` are often two classes.
    """
    text = unicodedata.normalize("NFKC", text).strip()
    if _WHOLE_NUMBER.fullmatch(text):
        return str(int(re.split("[.,]", text)[0]))
    return text.casefold() if len(text) > 1 else text
