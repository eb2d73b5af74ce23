"""What must be known of every row, not just of a sample. Facts of two chunks add up."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_text
from cksmote_cli.columns.numbers import Notation
from cksmote_cli.columns.roles import Column
from cksmote_cli.options.roles import Role


@dataclass(frozen=True)
class Facts:
    """Counts by column, and the first stray of each column that has any."""

    n_missing: np.ndarray
    n_strays: np.ndarray
    first_stray: dict[int, str]

    @classmethod
    def of_nothing(cls, n_columns: int) -> "Facts":
        return cls(np.zeros(n_columns, np.int64), np.zeros(n_columns, np.int64), {})

    def __add__(self, later: "Facts") -> "Facts":
        return Facts(
            self.n_missing + later.n_missing,
            self.n_strays + later.n_strays,
            later.first_stray | self.first_stray,
        )


def examine(columns: list[Column], cells: pa.RecordBatch) -> tuple[Facts, np.ndarray]:
    """The facts of `cells`, and their (number columns, n) values."""
    facts, arrays, n_rows = Facts.of_nothing(len(columns)), cells.columns, len(cells)
    # Columns that read alike are read in one call, or a wide table would spend its time on calls.
    alike: dict[tuple[Notation, pa.DataType], list[int]] = defaultdict(list)
    for column, array in zip(columns, arrays, strict=True):
        if column.notation is not None:
            alike[column.notation, array.type].append(column.index)
        else:
            n_empty = pc.equal(array, "").true_count if is_text(array.type) else 0
            facts.n_missing[column.index] = array.null_count + n_empty

    values: dict[int, np.ndarray] = {}
    for (notation, _), indices in alike.items():
        read = notation.read(pa.chunked_array([arrays[index] for index in indices]))
        by_column = read.values.reshape(len(indices), n_rows)
        values |= zip(indices, by_column, strict=True)
        facts.n_missing[indices] = np.count_nonzero(np.isnan(by_column), axis=1)
        found = np.unique(read.strays // max(n_rows, 1), return_index=True, return_counts=True)
        for place, first, count in zip(*found, strict=True):
            index = indices[place]
            facts.n_strays[index] = count
            facts.first_stray[index] = arrays[index][int(read.strays[first] % n_rows)].as_py()
    numbers = [values[column.index] for column in columns if column.role is Role.NUMBER]
    return facts, np.array(numbers).reshape(len(numbers), n_rows)
