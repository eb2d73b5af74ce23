"""Take the caller's X and y, whatever their kind, as one table."""

from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import issparse

from cksmote_cli.array_types import IntArray
from cksmote_cli.errors import DataError
from cksmote_cli.frames.arrow_tables import ArrowTable, NarwhalsFrame
from cksmote_cli.frames.container import Container, Resampling
from cksmote_cli.frames.numpy_arrays import NumpyArray
from cksmote_cli.frames.pandas_frames import PandasFrame
from cksmote_cli.tables.table import unique_names


@dataclass(frozen=True)
class Inputs:
    """X and y. `codes` has each row's index among the distinct labels, or -1 for a missing one.

    `class_names` gives each label its name in the table. Equal labels such as 1 and 1.0 have one
    name, and unequal ones such as 1 and "1" have two.
    """

    X: Container
    y: Container
    codes: IntArray
    class_names: dict[Any, str]

    @classmethod
    def of(cls, X: Any, y: Any) -> "Inputs":
        """Raise `DataError` unless X is a table, and y has a class for each of its rows."""
        if y is None:
            raise DataError("Resampling requires y to be passed, but the target y is None.")
        features, target = _container(X, "X"), _container(y, "y")
        _check_shapes(features.shape, target.shape)
        codes, labels = _factorize(target)
        names = unique_names([str(label) for label in labels])
        own_labels = labels.tolist() if labels.dtype.kind in "biufU" else list(labels)
        return cls(features, target, codes, dict(zip(own_labels, names, strict=True)))

    def cells(self) -> pa.RecordBatch:
        """Return the columns of X and then the classes, under distinct names."""
        classes = pa.DictionaryArray.from_arrays(
            pa.array(self.codes, pa.int32(), mask=self.codes < 0),
            pa.array(self.class_names.values(), pa.string()),
        )
        names = unique_names([*map(str, self.X.names), "y"])
        return pa.record_batch([*self.X.cells(), classes], names=names)

    def class_sizes(self) -> dict[Any, int]:
        """Return the number of rows that have each label."""
        sizes = np.bincount(self.codes[self.codes >= 0]).tolist()
        return dict(zip(self.class_names, sizes, strict=True))

    def resampled(self, resampling: Resampling) -> tuple[Any, Any]:
        """Return the new X and y. A new row's label is its parent's."""
        copying = replace(resampling, blocks=(), changed=frozenset())
        return self.X.resampled(resampling), self.y.resampled(copying)


def _container(given: Any, name: str) -> Container:
    if issparse(given):
        raise DataError(
            f"{name} is a sparse matrix, and only dense data is supported. Give the encoder that "
            f"made it sparse_output=False, resample before encoding, or pass {name}.toarray()."
        )
    if isinstance(given, pd.DataFrame | pd.Series):
        return PandasFrame(given)
    if isinstance(given, pa.Table | pa.Array | pa.ChunkedArray):
        return ArrowTable(given)
    wrapped = nw.from_native(given, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.DataFrame | nw.Series):
        return NarwhalsFrame(wrapped)
    if hasattr(given, "__arrow_c_stream__"):
        return ArrowTable(given)
    if isinstance(wrapped, nw.LazyFrame):
        raise DataError(f"{name} is a lazy frame. Collect its rows first.")
    return NumpyArray(given)


def _check_shapes(X: tuple[int, ...], y: tuple[int, ...]) -> None:
    if len(X) != 2:
        raise DataError(f"X must have two dimensions, not the shape {X}.")
    if not X[1]:
        raise DataError(f"X has 0 feature(s) (shape={X}) while a minimum of 1 is required.")
    if len(y) not in (1, 2) or y[1:] == (0,):
        raise DataError(f"y must have one column, not the shape {y}.")
    if X[0] != y[0]:
        raise DataError(f"X has {X[0]:,} rows and y has {y[0]:,}.")


def _factorize(target: Container) -> tuple[IntArray, Any]:
    """Return each row's index among the distinct labels, and those labels."""
    if len(target.names) > 1:
        return pd.factorize(_hot(target))
    try:
        return pd.factorize(target.labels())
    except (TypeError, pa.ArrowNotImplementedError):
        raise DataError("y must have one class for each row, not a list or a dict.") from None


def _hot(target: Container) -> IntArray:
    """Return the position of the 1 in each row of one-hot labels."""
    flags = np.column_stack([cells.to_numpy(zero_copy_only=False) for cells in target.cells()])
    is_hot = flags == 1
    if not ((is_hot | (flags == 0)).all() and (is_hot.sum(axis=1) == 1).all()):
        raise DataError(
            f"y must have one column, or exactly one 1 among the 0s of each row. Its shape is "
            f"{target.shape}. Multilabel and multioutput targets are not supported."
        )
    return np.asarray(is_hot.argmax(axis=1))
