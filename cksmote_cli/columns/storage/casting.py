"""Try Arrow's own casts on the text of a CSV column."""

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_empty_text
from cksmote_cli.arrow_types import Array

# A cast that fails pays for every bad cell, so it is tried on this many first.
_PROBE_CELLS = 20


def try_cast(text: Array, data_type: pa.DataType) -> Array | None:
    """Return `text` cast to `data_type`, or None if any cell cannot be."""
    try:
        text.slice(0, _PROBE_CELLS).cast(data_type)
        return text.cast(data_type)
    except pa.ArrowInvalid:
        return None


def casts(text: Array, data_type: pa.DataType) -> bool:
    """Return whether every cell can be cast to `data_type`."""
    return try_cast(text, data_type) is not None


def without_empty(text: Array) -> Array:
    """Return the cells that are neither null nor empty."""
    return text.filter(pc.invert(is_empty_text(text)))
