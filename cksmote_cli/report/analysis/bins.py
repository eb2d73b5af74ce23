"""Put the cells of some rows into bins, so that all columns can be compared by counting.

A column of numbers or dates has ordered bins of about equally many rows. A category has a bin for
each of its commonest levels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.arrays import joined
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.cell_counts import read_cells
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.values import factorize, level_key, spellings
from cksmote_cli.messages import in_a_sentence
from cksmote_cli.options.roles import Role
from cksmote_cli.report.analysis.scales import Levels, NumberScale, fit_edges
from cksmote_cli.rules.date_parts import whole_days

N_VALUE_BINS = 32
RARE_LEVELS = N_VALUE_BINS
MISSING = N_VALUE_BINS + 1
N_BINS = N_VALUE_BINS + 2


@dataclass(frozen=True)
class BinnedRows:
    """The (m, n) `codes` say which bin each cell of n rows is in. `scales` name the bins."""

    columns: list[Column]
    scales: list[NumberScale | Levels]
    codes: NDArray[np.uint8]

    @classmethod
    def of(
        cls, columns: list[Column], batches: Sequence[pa.RecordBatch], fit_rows: IntArray
    ) -> "BinnedRows":
        """Bin the rows of `batches`, one after another. The bins are made to suit `fit_rows`."""
        cells = joined([batch.select([column.index for column in columns]) for batch in batches])
        codes = np.empty((len(columns), len(cells)), np.uint8)
        scales: dict[int, NumberScale | Levels] = {}

        ordered, values = _ordered_values(columns, cells)
        edges, number_scales = fit_edges(values[:, fit_rows], N_VALUE_BINS)
        codes[ordered] = _ordered_codes(values, edges)
        for position, scale in zip(ordered, number_scales, strict=True):
            scales[position] = replace(scale, is_date=columns[position].date_format is not None)
        for position, column in enumerate(columns):
            if column.role is Role.CATEGORY:
                codes[position], scales[position] = _level_codes(cells.column(position), fit_rows)
        return cls(columns, [scales[position] for position in range(len(columns))], codes)

    @property
    def is_ordered(self) -> BoolArray:
        return np.array([column.role is not Role.CATEGORY for column in self.columns], bool)

    def counts(self, rows: IntArray) -> IntArray:
        """Return the (m, N_BINS) numbers of `rows` in each bin of each column."""
        n_columns = len(self.columns)
        cells = self.codes[:, rows] + N_BINS * np.arange(n_columns)[:, None]
        return np.bincount(cells.ravel(), minlength=n_columns * N_BINS).reshape(n_columns, N_BINS)

    def shares(self, rows: IntArray) -> FloatArray:
        return self.counts(rows) / max(len(rows), 1)

    def describe(self, position: int, first: int, last: int) -> str:
        """Return the condition that a column lies in some bins, such as `tenure under 6`."""
        name, scale = in_a_sentence(self.columns[position].name), self.scales[position]
        return f"{name} {'is missing' if first == MISSING else scale.name(first, last)}"


def can_be_binned(column: Column) -> bool:
    return column.role in (Role.NUMBER, Role.CATEGORY) or column.date_format is not None


def _ordered_values(columns: list[Column], cells: pa.RecordBatch) -> tuple[list[int], FloatArray]:
    """Return the positions of the columns of numbers and dates, and their (columns, n) values."""
    positions = [index for index, column in enumerate(columns) if column.role is Role.NUMBER]
    renumbered = [replace(columns[old], index=new) for new, old in enumerate(positions)]
    values = [read_cells(renumbered, cells.select(positions))[1]]
    for position, column in enumerate(columns):
        if column.role is Role.CARRY and column.date_format is not None:
            positions.append(position)
            values.append(whole_days(column.date_format.parse(cells.column(position)))[None])
    return positions, np.vstack(values)


def _ordered_codes(values: FloatArray, edges: FloatArray) -> NDArray[np.uint8]:
    """Return how many of its column's edges each value has reached."""
    codes = np.zeros(values.shape, np.uint8)
    for edge in edges.T:
        codes += values >= edge[:, None]
    codes[np.isnan(values)] = MISSING
    return codes


def _level_codes(cells: Array, fit_rows: IntArray) -> tuple[IntArray, Levels]:
    codes, distinct = factorize(cells)
    keys, key_of_distinct = np.unique(
        np.array([level_key(text) for text in spellings(distinct)], object), return_inverse=True
    )
    key_codes = key_of_distinct[codes]
    counts = np.bincount(key_codes[fit_rows], minlength=len(keys))
    commonest = np.argsort(-counts, kind="stable")
    commonest = commonest[keys[commonest] != ""][:N_VALUE_BINS]
    bin_of_key = np.where(keys == "", MISSING, RARE_LEVELS)
    bin_of_key[commonest] = np.arange(len(commonest))
    return bin_of_key[key_codes], Levels(keys[commonest].tolist())
