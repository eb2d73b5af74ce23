"""What interpolating a number column is given, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.array_types import FloatArray, IntArray


@dataclass(frozen=True)
class Steps:
    """New rows of the class `class_index`, each `fraction` of the way from `parent` to `other`.

    `other` is a row or, counting on from the last row, a cluster's centre. A centre is off the
    column's grid, so rounding to nearest would favour common values; `dither` rounds at random.
    """

    class_index: int
    parent: IntArray
    other: IntArray
    fraction: FloatArray
    dither: FloatArray | None


class Measure(Protocol):
    """Interpolates one number column."""

    @property
    def keys(self) -> NDArray[np.int64]:
        """An integer for each real row, which is equal for equal values of a class."""

    def between(self, steps: Steps) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.bool_]]:
        """Return the new cells, their keys, and which of them must copy the parent's instead."""
