"""The two ways in which a column's new cells are made, and what both are given."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrow_types import Array

# A cell's key is an integer that is equal for equal cells of one column and class.
Keys: TypeAlias = NDArray[np.int64]
# The (m, n) new values of m number columns, each in its own unit.
# NaN stands for a copy of the parent's cell.
Values: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Steps:
    """New rows of one class, each `fraction` of the way from its `parent` to its `far_end`.

    A far end is a real row or, counting on from the last row, a cluster's centre.
    `rounding_offset` is uniform in [0, 1), for rounding at random.
    `first_new_row` is the number of the first of these rows among all new rows.
    """

    class_index: int
    parent: IntArray
    far_end: IntArray
    fraction: FloatArray
    rounding_offset: FloatArray
    first_new_row: int = 0


class CellMaker(Protocol):
    """Makes cells that never set a new row apart from its parent: copies, labels and ids."""

    @property
    def column(self) -> int:
        """The position of its column in the table."""

    def real_keys(self) -> Keys | None:
        """Return the keys of the real cells, or None if the column cannot tell rows apart."""

    def make(self, steps: Steps) -> Array:
        """Return the new rows' cells."""


@runtime_checkable
class Interpolator(Protocol):
    """Makes the cells of m number columns in two stages, between which values may be changed."""

    @property
    def columns(self) -> list[int]:
        """The positions of its columns in the table."""

    def real_keys(self, members: int | slice, rows: IntArray) -> Keys:
        """Return the keys of the real cells in these rows, for one or several of the m columns."""

    def interpolate(self, steps: Steps, rounding_offsets: FloatArray) -> Values:
        """Return the new rows' values, rounded to the precision of their class.

        They are rounded at random, by adding the uniform (m, n) `rounding_offsets` and rounding
        down. Rounding to nearest would undo most short steps in a column of small whole numbers.
        """

    def to_cells(self, steps: Steps, values: Values) -> tuple[list[Array], Keys]:
        """Return `values` as cells, and their keys. Where a value is NaN, both are arbitrary.

        A value that was changed is rounded to its class's precision, but not held to its range.
        """
