"""A category adds a fixed distance between different levels. New rows take their parent's."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import is_nested
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.copies import CopiedCells
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows
from cksmote_cli.columns.values import factorize, level_key, spellings

# Two different levels lie this far apart, as do the two values of an even split once standardised.
LEVEL_DISTANCE = 2.0
# More levels than this get random directions in this many dimensions, which are nearly as
# evenly spaced as a one-hot encoding.
MAX_DIMENSIONS = 16
# The directions are part of the definition of distance, so they do not vary with the run's seed.
_DIRECTIONS_SEED = 0
_MISSING_KEY = ""


def why_unfit(evidence: Evidence) -> str | None:
    data_type = evidence.cells.type
    return f"its type is {data_type}" if is_nested(data_type) else None


def reads_numbers(evidence: Evidence) -> bool:
    """Return True for a flag such as 0 and 1. Codes such as 007 and 7 go by their spelling."""
    return 0 < evidence.n_values <= 2 and not evidence.has_two_spellings_of_a_number


def fit_features(columns: list[Column], sample: EncoderSample) -> "LevelEncoder":
    return LevelEncoder([_Levels.fit(each, sample.cells.column(each.index)) for each in columns])


def cell_makers(columns: list[Column], source: SourceRows) -> list[CopiedCells]:
    return [CopiedCells(each.index, source.cells.column(each.index)) for each in columns]


@dataclass(frozen=True)
class _Levels:
    """The levels of one column, and the coordinates of each.

    `coordinates` is (dimensions, levels + 1). The last entry is the column's mean, which missing
    cells and unseen levels take.
    """

    column: Column
    level_of_key: dict[str, int]
    coordinates: FloatArray

    @classmethod
    def fit(cls, column: Column, cells: Array) -> "_Levels":
        codes, keys = level_keys(column, cells)
        distinct = dict.fromkeys(key for key in keys if key != _MISSING_KEY)
        level_of_key = {key: level for level, key in enumerate(distinct)}
        n_levels = len(level_of_key)
        levels = np.array([level_of_key.get(key, n_levels) for key in keys], np.intp)[codes]
        counts = np.bincount(levels, minlength=n_levels + 1)[:n_levels]
        coordinates = _equidistant_points(n_levels) * LEVEL_DISTANCE
        mean = coordinates @ counts / max(counts.sum(), 1)
        return cls(column, level_of_key, np.column_stack([coordinates, mean]) - mean[:, None])

    def transform(self, cells: Array, out: FloatArray) -> None:
        codes, keys = level_keys(self.column, cells)
        by_key = self.coordinates[:, [self.level_of_key.get(key, -1) for key in keys]]
        by_key.astype(out.dtype).take(codes, axis=1, out=out, mode="clip")


@dataclass(frozen=True)
class LevelEncoder:
    """Gives the coordinates of the category columns, one column after another."""

    categories: list[_Levels]

    @property
    def n_dimensions(self) -> int:
        return sum(len(levels.coordinates) for levels in self.categories)

    def transform(self, cells: pa.RecordBatch, numbers: FloatArray, out: FloatArray) -> None:
        start = 0
        for levels in self.categories:
            stop = start + len(levels.coordinates)
            levels.transform(cells.column(levels.column.index), out[start:stop])
            start = stop


def level_keys(column: Column, cells: Array) -> tuple[IntArray, list[str]]:
    """Return each cell's index among the distinct cells, and the key of each one's level."""
    codes, distinct = factorize(cells)
    if column.notation is None:
        return codes, [level_key(spelling) for spelling in spellings(distinct)]
    numbers = column.notation.read(distinct).values + 0.0  # adding zero turns -0 into 0
    return codes, [_MISSING_KEY if np.isnan(number) else str(number) for number in numbers]


def _equidistant_points(n_levels: int) -> FloatArray:
    """Return (dimensions, levels) coordinates of points that lie one unit apart."""
    if n_levels <= 2:
        return np.arange(n_levels, dtype=float)[None, :]
    if n_levels <= MAX_DIMENSIONS:
        return np.asarray(np.eye(n_levels) / 2**0.5)
    rng = np.random.default_rng(_DIRECTIONS_SEED)
    directions = rng.normal(size=(n_levels, MAX_DIMENSIONS)).T
    return np.asarray(directions / np.linalg.norm(directions, axis=0) / 2**0.5)
