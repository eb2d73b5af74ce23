"""Convert between the caller's arrays or DataFrames and Arrow, keeping containers and dtypes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.options.roles import Role
from cksmote_cli.tables.table import unique_names


def as_frame(X: Any) -> pd.DataFrame:
    """Return the features as a DataFrame, without copying them."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "toarray"):
        raise DataError("Sparse matrices are not supported. Pass X.toarray().")
    array = np.asarray(X)
    if array.ndim != 2:
        raise DataError(f"X must have two dimensions, not the shape {array.shape}.")
    # pandas would otherwise infer a type for each column of objects.
    return pd.DataFrame(array, dtype=object if array.dtype == object else None, copy=False)


def as_series(y: Any) -> pd.Series:
    """Return the labels, which may be given as a single column, as a Series."""
    if np.ndim(y) != 1 and np.shape(y)[1:] != (1,):
        raise DataError(f"y must have one column, not the shape {np.shape(y)}.")
    if isinstance(y, pd.DataFrame):
        return y.iloc[:, 0]
    return y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))


def as_class_names(labels: pd.Series) -> tuple[Array, dict[Any, str]]:
    """Return a name for each row's class, and the name of each label.

    Equal labels such as 1 and 1.0 get one name, and unequal ones such as 1 and "1" get two.
    """
    codes, values = pd.factorize(labels)
    names = unique_names([str(value) for value in values])
    indices = pa.array(codes, pa.int64(), mask=codes < 0)
    cells = pa.array(names, pa.string()).take(indices)
    return cells, dict(zip(values, names, strict=True))


def column_positions(columns: list[Any], given: Any) -> list[int]:
    """Return the positions of columns that are given by name, by position or as a mask."""
    if given is None:
        return []
    wanted: list[Any] = [given] if np.isscalar(given) else list(given)
    if wanted and all(isinstance(each, bool | np.bool_) for each in wanted):
        wanted = [name for name, is_wanted in zip(columns, wanted, strict=True) if is_wanted]
    positions = []
    for name in wanted:
        if name in columns:
            positions.append(columns.index(name))
        elif name in range(len(columns)):
            positions.append(range(len(columns)).index(name))
        else:
            raise UsageError(f"X has no column {name!r}.")
    return positions


def to_arrow(column: pd.Series) -> Array:
    """Return a column in Arrow, as text if its cells have no common type."""
    try:
        array = pa.array(column)
    except (pa.ArrowException, TypeError, OverflowError):  # objects of several types
        array = pa.array(list(map(str, column)), pa.string(), mask=column.isna().to_numpy())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def extended(column: pd.Series, new: Array, role: Role, parents: IntArray) -> pd.Series:
    """Return `column` and then its new cells. Copied cells are the caller's own objects."""
    if role not in (Role.NUMBER, Role.ID):
        added = column.take(parents)
    elif new.null_count and pa.types.is_integer(new.type):
        # `to_pandas` would turn these into floats, which round large integers.
        added = pd.Series(pd.arrays.ArrowExtensionArray(new)).astype(column.dtype)
    else:
        added = pd.Series(new.to_pandas()).astype(column.dtype)
    whole = pd.concat([column, added], ignore_index=True)
    whole.name = column.name
    return whole


def like(given: Any, frame: pd.DataFrame) -> Any:
    """Return `frame` in the kind of container that was `given`."""
    if isinstance(given, pd.DataFrame):
        return frame.set_axis(given.columns, axis=1)
    if isinstance(given, pd.Series):
        series = frame.iloc[:, 0]
        series.name = given.name
        return series
    array = np.asarray(given)
    resampled = frame.to_numpy(array.dtype).reshape(-1, *array.shape[1:])
    return np.require(resampled, requirements="W")  # pandas may hand out a read-only view
