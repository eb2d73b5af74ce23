"""Between the caller's arrays or DataFrames and Arrow, keeping containers and dtypes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cksmote_cli.errors import DataError
from cksmote_cli.settings import Role


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "toarray"):
        raise DataError("Sparse matrices are not supported. Pass X.toarray().")
    array = np.asarray(X)
    if array.ndim != 2:
        raise DataError(f"X must have two dimensions, not the shape {array.shape}.")
    return pd.DataFrame(array, dtype=array.dtype if array.dtype == object else None, copy=False)


def as_series(y: Any) -> pd.Series:
    if np.ndim(y) != 1 and np.shape(y)[1:] != (1,):
        raise DataError(f"y must have one column, not the shape {np.shape(y)}.")
    if isinstance(y, pd.DataFrame):
        return y.iloc[:, 0]
    return y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))


def to_arrow(column: pd.Series) -> pa.Array:
    try:
        array = pa.array(column)
    except (pa.ArrowException, TypeError, OverflowError):  # objects of several types
        array = pa.array(list(map(str, column)), pa.string(), mask=column.isna().to_numpy())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def extended(column: pd.Series, new: pa.Array, role: Role, parents: np.ndarray) -> pd.Series:
    """`column` and then its new cells. Copied ones come from the caller's own objects."""
    if role in (Role.NUMBER, Role.ID):
        exact = (
            pd.arrays.ArrowExtensionArray(new)
            if new.null_count and pa.types.is_integer(new.type)
            else new.to_pandas()
        )
        added = pd.Series(exact).astype(column.dtype)
    else:
        added = column.take(parents)
    return pd.concat([column, added], ignore_index=True).rename(column.name)


def like(given: Any, frame: pd.DataFrame) -> Any:
    """`frame` in the kind of container that was `given`."""
    if isinstance(given, pd.DataFrame):
        return frame.set_axis(given.columns, axis=1)
    if isinstance(given, pd.Series):
        return frame.iloc[:, 0].rename(given.name)
    array = np.asarray(given)
    return np.require(frame.to_numpy(array.dtype).reshape(-1, *array.shape[1:]), requirements="W")
