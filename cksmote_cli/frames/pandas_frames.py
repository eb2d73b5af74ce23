"""pandas frames and series. Their copied cells are the caller's own objects."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cksmote_cli.arrow_types import Array, ChunkedArray
from cksmote_cli.frames.container import Resampling
from cksmote_cli.frames.numpy_arrays import NumpyArray
from cksmote_cli.frames.objects import like_parents, to_arrow


class PandasFrame:
    """A `Container`. Its result has a fresh index."""

    def __init__(self, given: "pd.DataFrame | pd.Series[Any]") -> None:
        self._given = given
        self._frame = given.to_frame() if isinstance(given, pd.Series) else given
        # One array spares a wide frame of numbers the cost of a series for each column.
        dtypes = set(self._frame.dtypes)
        is_one_array = len(dtypes) == 1 and all(map(_is_plain_number, dtypes))
        self._array = NumpyArray(self._frame.to_numpy()) if is_one_array else None

    @property
    def shape(self) -> tuple[int, ...]:
        return self._given.shape

    @property
    def names(self) -> list[Any]:
        return list(self._frame.columns)

    def cells(self) -> list[Array]:
        if self._array:
            return self._array.cells()
        return [to_arrow(_dense(column)) for _, column in self._frame.items()]

    def labels(self) -> Any:
        return self._frame.iloc[:, 0]

    def resampled(self, resampling: Resampling) -> Any:
        if self._array:
            frame = pd.DataFrame(self._array.resampled(resampling), copy=False)
        else:
            new = resampling.new_columns()
            columns = [
                _resampled_column(column, resampling, new.pop(index, None))
                for index, (_, column) in enumerate(self._frame.items())
            ]
            frame = pd.concat(columns, axis=1, ignore_index=True)
        if isinstance(self._given, pd.Series):
            series = frame.iloc[:, 0]
            series.name = self._given.name
            return series
        frame.columns = self._given.columns
        return frame


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _dense(column: "pd.Series[Any]") -> Any:
    return np.asarray(column) if isinstance(column.dtype, pd.SparseDtype) else column


def _resampled_column(
    column: "pd.Series[Any]", resampling: Resampling, new: ChunkedArray | None
) -> "pd.Series[Any]":
    if new is None:
        return pd.Series(column.array.take(resampling.sources), dtype=column.dtype, copy=False)
    added: pd.Series[Any]
    if column.dtype == object:
        added = pd.Series(like_parents(new, column.to_numpy()[resampling.parents]), dtype=object)
    elif new.null_count and pa.types.is_integer(new.type):
        # `to_pandas` would turn these into floats, which round large integers.
        added = pd.Series(pd.arrays.ArrowExtensionArray(new)).astype(column.dtype)
    else:
        added = pd.Series(new.to_pandas()).astype(column.dtype)
    kept = column if resampling.n_kept == len(column) else column.iloc[resampling.kept]
    return pd.concat([kept, added], ignore_index=True)
