"""What each kind of array or data frame has to provide."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array, ChunkedArray


@dataclass(frozen=True)
class Resampling:
    """The rows of a result: `n_kept` of the given rows, in order, and then the new ones.

    `sources` has the position of each kept row and then of each new row's parent. The `blocks` of
    new rows are built as they are read, and can be read only once. Only their `changed` columns
    are needed, which hold numbers and ids. Every other new cell is a copy of the parent's.
    """

    sources: IntArray
    n_kept: int
    blocks: Iterable[pa.RecordBatch]
    changed: frozenset[int]

    def new_columns(self) -> dict[int, ChunkedArray]:
        """Read all the blocks, and return the changed columns by position."""
        chunks: defaultdict[int, list[Array]] = defaultdict(list)
        for block in self.blocks:
            for index in self.changed:
                chunks[index].append(block.column(index))
        return {index: pa.chunked_array(arrays) for index, arrays in chunks.items()}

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
