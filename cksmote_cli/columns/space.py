"""Turn rows into points, so that the distance between two says how unlike they are."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.columns.roles import Column
from cksmote_cli.columns.values import encode, level_key, spellings
from cksmote_cli.options.roles import Role

# Two different levels lie this far apart, as do the two values of an even split once standardised.
LEVEL_DISTANCE = 2.0
# More levels than this get random directions in this many dimensions, which are nearly as
# evenly spaced as a one-hot.
MOST_DIMENSIONS = 16
# Keeps a wild value that the sample missed from overflowing single precision.
_FARTHEST = 1e9


@dataclass(frozen=True)
class _Levels:
    """`places` is (dimensions, levels + 1); missing and unseen take the last, the centre."""

    column: Column
    level_of: dict[str, int]
    places: np.ndarray

    @classmethod
    def fit(cls, column: Column, cells: pa.Array) -> "_Levels":
        codes, keys = _level_keys(column, cells)
        level_of = {key: at for at, key in enumerate(dict.fromkeys(filter(None, keys)))}
        places = _level_places(len(level_of)) * LEVEL_DISTANCE
        levels = np.array([level_of.get(key, len(level_of)) for key in keys], np.intp)[codes]
        counts = np.bincount(levels, minlength=len(level_of) + 1)[:-1]
        centre = places @ counts / max(counts.sum(), 1)
        return cls(column, level_of, np.column_stack([places, centre]) - centre[:, None])

    def place(self, cells: pa.Array, out: np.ndarray) -> None:
        codes, keys = _level_keys(self.column, cells)
        places = self.places[:, [self.level_of.get(key, -1) for key in keys]]
        places.astype(out.dtype).take(codes, axis=1, out=out, mode="clip")


def _level_keys(column: Column, cells: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among some keys, where the empty key is a missing cell."""
    codes, values = encode(cells)
    if column.notation is None:
        return codes, [level_key(spelling) for spelling in spellings(values)]
    numbers = column.notation.read(values).values + 0.0
    return codes, ["" if np.isnan(number) else str(number) for number in numbers]


def _level_places(n_levels: int) -> np.ndarray:
    """(dimensions, levels) places that lie one unit apart."""
    if n_levels <= 2:
        return np.arange(n_levels, dtype=float)[None, :]
    if n_levels <= MOST_DIMENSIONS:
        return np.asarray(np.eye(n_levels) / 2**0.5)
    directions = np.random.default_rng(0).normal(size=(n_levels, MOST_DIMENSIONS)).T
    return np.asarray(directions / np.linalg.norm(directions, axis=0) / 2**0.5)


@dataclass(frozen=True)
class Space:
    """`axes` are the number columns, each with a `centre` and a `unit`. Categories follow them."""

    axes: list[Column]
    centre: np.ndarray
    unit: np.ndarray
    categories: list[_Levels]
    scaled: bool

    @classmethod
    def fit(
        cls, columns: list[Column], sample: pa.RecordBatch, numbers: np.ndarray, scaled: bool
    ) -> "Space":
        centre, unit = np.zeros((2, len(numbers)))
        for at, values in enumerate(numbers):
            values = values[np.isfinite(values)]
            size = float(np.abs(values).max(initial=0)) or 1.0  # keeps squares from overflowing
            values = values / size if len(values) else np.zeros(1)
            centre[at] = size * values.mean()
            unit[at] = (size * values.std() or size) if scaled else 1
        categories = [
            _Levels.fit(column, sample.column(column.index))
            for column in columns
            if column.role is Role.CATEGORY
        ]
        axes = [column for column in columns if column.role is Role.NUMBER]
        return cls(axes, centre, unit, categories, scaled)

    @property
    def n_features(self) -> int:
        return len(self.axes) + len(self.categories)

    def points(self, cells: pa.RecordBatch, numbers: np.ndarray) -> np.ndarray:
        """(n, d) points, stored column by column. A missing cell lies at its column's centre.

        Rounding standardised values to single precision also removes the last-bit differences
        that a change of unit leaves, which would otherwise break ties another way.
        """
        start = len(self.axes)
        n_dimensions = start + sum(len(levels.places) for levels in self.categories)
        points = np.zeros((max(n_dimensions, 1), len(cells)), "f4" if self.scaled else "f8")
        measured = points[:start]
        with np.errstate(over="ignore"):
            np.divide(numbers - self.centre[:, None], self.unit[:, None], out=measured)
        np.copyto(measured, 0, where=np.isnan(measured))
        farthest = _FARTHEST if self.scaled else _FARTHEST**16
        measured.clip(-farthest, farthest, out=measured)
        for levels in self.categories:
            stop = start + len(levels.places)
            levels.place(cells.column(levels.column.index), points[start:stop])
            start = stop
        return points.T
