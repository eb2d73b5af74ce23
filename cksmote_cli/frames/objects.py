"""Columns of Python objects, whose cells need not have a common type."""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.arrays import as_array
from cksmote_cli.arrow_types import Array, ChunkedArray


def to_arrow(column: "pd.Series[Any] | NDArray[Any]") -> Array:
    """Return a column in Arrow, as text if its cells have no common type. NaN becomes null."""
    try:
        return as_array(pa.array(column, from_pandas=True))
    except (pa.ArrowException, TypeError, OverflowError):
        return pa.array(list(map(str, column)), pa.string(), mask=np.asarray(pd.isna(column)))


def like_parents(new: ChunkedArray, parents: NDArray[Any]) -> NDArray[Any]:
    """Return new cells as objects. A missing one is its parent's own None, NaN or NA."""
    cells = map(_like_parent, new.to_pylist(), parents)
    return np.fromiter(cells, object, len(parents))


def _like_parent(cell: Any, parent: Any) -> Any:
    if cell is None:
        return parent
    if not isinstance(cell, str) or isinstance(parent, str):
        return cell
    # The column was read as text, perhaps for one "?" among its numbers.
    if cell == str(parent):
        return parent
    if isinstance(parent, Real | Decimal):
        for number_type in (type(parent), float):
            try:
                return number_type(cell)  # type: ignore[call-arg]
            except (ValueError, ArithmeticError):
                continue
    return cell
