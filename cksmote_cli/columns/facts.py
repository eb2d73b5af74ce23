"""What must be known of every row, not just of a sample. Facts of two chunks add up."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_text
from cksmote_cli.columns.roles import Column


@dataclass(frozen=True)
class Facts:
    n_missing: int = 0
    n_strays: int = 0
    first_stray: str | None = None

    def __add__(self, later: "Facts") -> "Facts":
        return Facts(
            self.n_missing + later.n_missing,
            self.n_strays + later.n_strays,
            self.first_stray or later.first_stray,
        )


def examine(
    columns: list[Column], cells: pa.RecordBatch
) -> tuple[list[Facts], dict[int, np.ndarray]]:
    """The facts of each column, and the values of those that hold numbers."""
    facts, numbers = [], {}
    for column, array in zip(columns, cells.columns, strict=True):
        if column.notation is not None:
            read = column.notation.read(array)
            numbers[column.index] = read.values
            facts.append(Facts(int(np.isnan(read.values).sum()), read.n_strays, read.first_stray))
        elif is_text(array.type):
            facts.append(Facts(array.null_count + pc.equal(array.cast(pa.string()), "").true_count))
        else:
            facts.append(Facts(array.null_count))
    return facts, numbers
