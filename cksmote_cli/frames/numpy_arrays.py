"""NumPy arrays, masked or not, and whatever NumPy can turn into one."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.arrays import as_mask, null_where
from cksmote_cli.arrow_types import Array
from cksmote_cli.errors import DataError
from cksmote_cli.frames.container import Resampling
from cksmote_cli.frames.objects import like_parents, to_arrow

# Rows are turned into columns and back in slices of this size, which stay in the processor's cache.
_SLICE_BYTES = 256 << 10


class NumpyArray:
    """A `Container`. A masked cell is a missing one."""

    def __init__(self, given: Any) -> None:
        self._masked = given if isinstance(given, np.ma.MaskedArray) else None
        self._array = _as_array(given)
        if self._array.dtype.kind == "c":
            raise DataError("Complex data not supported. Give the two parts a column each.")

    @property
    def shape(self) -> tuple[int, ...]:
        return self._array.shape

    @property
    def names(self) -> list[Any]:
        return list(range(_as_table(self._array).shape[1]))

    def cells(self) -> list[Array]:
        table = _as_table(self._array)
        columns = list(map(to_arrow, _transposed(table, table.dtype.newbyteorder("="))))
        if self._masked is not None:
            masks = _mask_of(self._masked).T
            return [
                null_where(column, pa.array(mask))
                for column, mask in zip(columns, masks, strict=True)
            ]
        return columns

    def labels(self) -> Any:
        labels = _as_table(self._array)[:, 0]
        if self._masked is not None:
            return np.where(_mask_of(self._masked)[:, 0], np.array(None), labels)
        return labels.astype(labels.dtype.newbyteorder("="), copy=False)

    def resampled(self, resampling: Resampling) -> Any:
        shape = (len(resampling.sources), *self.shape[1:])
        table = _as_table(self._array)
        if self._masked is None:
            return _resampled_table(table, resampling).reshape(shape)
        resampling = replace(resampling, blocks=list(resampling.blocks))  # to be read twice
        mask = _mask_of(self._masked)[resampling.sources]
        for index, new in resampling.new_columns().items():
            mask[resampling.n_kept :, index] &= new.is_null().to_numpy()
        result = _resampled_table(table, resampling).reshape(shape)
        return np.ma.MaskedArray(result, mask.reshape(shape), fill_value=self._masked.fill_value)


def _resampled_table(table: NDArray[Any], resampling: Resampling) -> NDArray[Any]:
    """Return the result for an (n, d) array."""
    holds_numbers = table.dtype.kind in "iuf" and table.dtype.itemsize <= np.dtype(float).itemsize
    if holds_numbers and resampling.changed:
        return _resampled_numbers(table, resampling)
    # As objects, because a new number or id may be longer than an array of text allows.
    is_text = table.dtype.kind == "U" and bool(resampling.changed)
    result = table[resampling.sources].astype(object if is_text else table.dtype, copy=False)
    added = result[resampling.n_kept :]
    for index, new in resampling.new_columns().items():
        added[:, index] = like_parents(new, added[:, index])
    if is_text:
        result = result.astype(str)
        return result.astype(np.promote_types(result.dtype, table.dtype), copy=False)
    return result


def _resampled_numbers(table: NDArray[Any], resampling: Resampling) -> NDArray[Any]:
    """Write each block of new rows into the result as it comes, so that none is held twice."""
    result = np.empty_like(table, shape=(len(resampling.sources), table.shape[1]))
    n_kept = resampling.n_kept
    result[:n_kept] = table if n_kept == len(table) else table[resampling.kept]
    start = n_kept
    for block in resampling.blocks:
        rows = slice(start, start + len(block))
        columns = np.empty((table.shape[1], len(block)), table.dtype)
        for index, column in enumerate(columns):
            cells = block.column(index) if index in resampling.changed else None
            if cells is not None and not cells.null_count:
                column[:] = cells.to_numpy()
                continue
            column[:] = table[resampling.sources[rows], index]
            if cells is not None:
                column[as_mask(cells.is_valid())] = cells.drop_null().to_numpy()
        _copy_in_slices(columns.T, result[rows])
        start = rows.stop
    return result


def _as_array(given: Any) -> NDArray[Any]:
    array = np.asarray(given)
    if array.dtype.kind == "U" and not isinstance(given, np.ndarray):
        objects = np.asarray(given, object)
        if not all(isinstance(cell, str) for cell in objects.flat):
            return objects  # NumPy has turned the other cells of a list into text
    return array


def _as_table(array: NDArray[Any]) -> NDArray[Any]:
    return array[:, np.newaxis] if array.ndim == 1 else array


def _mask_of(masked: "np.ma.MaskedArray[Any, Any]") -> NDArray[Any]:
    return _as_table(np.ma.getmaskarray(masked))


def _transposed(table: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return the (d, n) columns of an (n, d) array, each in one piece of memory."""
    if table.flags.f_contiguous:
        return table.T.astype(dtype, copy=False)
    columns = np.empty(table.shape[::-1], dtype)
    _copy_in_slices(table, columns.T)
    return columns


def _copy_in_slices(source: NDArray[Any], target: NDArray[Any]) -> None:
    n_rows = max(_SLICE_BYTES // max(source[:1].nbytes, 1), 1)
    for start in range(0, len(source), n_rows):
        target[start : start + n_rows] = source[start : start + n_rows]
