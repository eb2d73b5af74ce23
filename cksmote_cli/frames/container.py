"""What each kind of array or data frame has to provide."""

from dataclasses import dataclass
from typing import Any, Protocol

import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array, ChunkedArray


@dataclass(frozen=True)
class Resampling:
    """The rows of a result: `n_kept` of the given rows, in order, and then the new ones.

    `sources` has the position of each kept row and then of each new row's parent. `new_rows` are
    needed only in their `changed` columns: numbers and ids. Every other cell is the parent's.
    """

    sources: IntArray
    n_kept: int
    new_rows: pa.Table
    changed: frozenset[int]

    def new_cells(self, index: int) -> ChunkedArray | None:
        """Return the new cells of a column, or None if they are copies."""
        return self.new_rows.column(index) if index in self.changed else None

    @property
    def kept(self) -> IntArray:
        return self.sources[: self.n_kept]

    @property
    def parents(self) -> IntArray:
        return self.sources[self.n_kept :]


class Container(Protocol):
    """The caller's X or y. A series or a one-dimensional array has one column."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def names(self) -> list[Any]:
        """The columns' names, or their positions if they have none."""

    def cells(self) -> list[Array]:
        """Return each column in Arrow."""

    def labels(self) -> Any:
        """Return the first column's own values, in a form that `pandas.factorize` takes."""

    def resampled(self, resampling: Resampling) -> Any:
        """Return the result in the kind of container that was given, with its names and types."""
