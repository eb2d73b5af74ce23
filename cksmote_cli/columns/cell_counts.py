"""Read the numbers of some rows, and count each column's missing cells and strays."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import is_empty_text, is_text
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.options.roles import Role


@dataclass(frozen=True)
class CellCounts:
    """Counts by column, and the first stray of each column that has any. Two add up with `+`."""

    n_missing: IntArray
    n_strays: IntArray
    first_stray: dict[int, str]

    def __add__(self, later: "CellCounts") -> "CellCounts":
        return CellCounts(
            self.n_missing + later.n_missing,
            self.n_strays + later.n_strays,
            later.first_stray | self.first_stray,
        )


def columns_read_alike(
    columns: list[Column], schema: pa.Schema
) -> list[tuple[Notation, list[int]]]:
    """Return each group of columns with the same type and notation, which one call can read.

    A wide table would otherwise spend its time on calls.
    """
    groups: dict[tuple[Notation, pa.DataType], list[int]] = defaultdict(list)
    types = schema.types
    for column in columns:
        if column.notation is not None:
            groups[column.notation, types[column.index]].append(column.index)
    return [(notation, indices) for (notation, _), indices in groups.items()]


def read_cells(columns: list[Column], cells: pa.RecordBatch) -> tuple[CellCounts, FloatArray]:
    """Return the counts of `cells`, and their values with shape (number columns, n)."""
    arrays, n_rows = cells.columns, len(cells)
    n_missing, n_strays = np.zeros(len(columns), np.int64), np.zeros(len(columns), np.int64)
    first_stray: dict[int, str] = {}
    for column, array in zip(columns, arrays, strict=True):
        if column.notation is None:
            n_empty = is_empty_text(array).true_count if is_text(array.type) else 0
            n_missing[column.index] = array.null_count + n_empty

    values: dict[int, FloatArray] = {}
    for notation, indices in columns_read_alike(columns, cells.schema):
        reading = notation.read(pa.chunked_array([arrays[index] for index in indices]))
        by_column = reading.values.reshape(len(indices), n_rows)
        values |= zip(indices, by_column, strict=True)
        n_missing[indices] = np.count_nonzero(np.isnan(by_column), axis=1)
        stray_members, stray_rows = np.divmod(reading.strays, max(n_rows, 1))
        members, firsts, counts = np.unique(stray_members, return_index=True, return_counts=True)
        for member, first, count in zip(members, firsts, counts, strict=True):
            index = indices[member]
            n_strays[index] = count
            first_stray[index] = arrays[index][int(stray_rows[first])].as_py()

    numbers = [values[column.index] for column in columns if column.role is Role.NUMBER]
    cell_counts = CellCounts(n_missing, n_strays, first_stray)
    return cell_counts, np.array(numbers).reshape(len(numbers), n_rows)
