"""Put number columns on one scale for distances, whatever their units, tails and missing cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.columns.numbers.precision import probe_values

# A column's body reaches this many typical deviations from its median. In a normal column that is
# two standard deviations.
BODY_DEVIATIONS = 3
# A tail is long if compressing it takes away more than this share of the column's variance. It
# would take little from a normal column, and most from a log-normal one.
LONG_TAIL_VARIANCE = 0.5
# A value this many half-widths from the middle keeps three quarters of its distance. A column with
# none farther, as a few of its values estimate the body, has no long tail.
_SHORT_TAIL_HALF_WIDTHS = 2.5
# A missing cell lies this far from a cell with the mean value. At 2, a group of rows that lack a
# cell can still be taken for mislabelled average rows, and passed over.
MISSING_DISTANCE = 3.0
# These keep a wild value that the sample missed from overflowing when distances square it.
_FARTHEST_SINGLE = 1e9
_FARTHEST_DOUBLE = 1e144


@dataclass(frozen=True)
class ScalingOptions:
    """Without `standardize`, columns are only centred, and the other two have no effect."""

    standardize: bool
    compress_long_tails: bool = False
    mark_missing_cells: bool = False


@dataclass(frozen=True)
class LongTail:
    """A column whose values beyond its body count by their logarithm.

    The body runs from -1 to 1. `mean` and `deviation` are those of the compressed values.
    """

    mean: float
    deviation: float

    def standardize(self, values: FloatArray) -> FloatArray:
        """Return the compressed values, in their own standard deviations."""
        return (_compress(values) - self.mean) / self.deviation

    def restore(self, standardized: FloatArray) -> FloatArray:
        """Undo `standardize`."""
        compressed = standardized * self.deviation + self.mean
        body = compressed.clip(-1, 1)
        return np.asarray(body * np.exp(np.abs(compressed - body)))


@dataclass(frozen=True)
class Scaling:
    """Turns (m, n) values of m number columns into (n_dimensions, n) coordinates.

    Each column has a dimension, an `origin` and a `unit`. A missing cell lies at its column's
    mean, and each of the `incomplete` columns has a further dimension that marks such cells.
    """

    origin: FloatArray
    unit: FloatArray
    long_tails: dict[int, LongTail]
    incomplete: IntArray
    standardized: bool

    @classmethod
    def fit(cls, numbers: FloatArray, options: ScalingOptions) -> "Scaling":
        """Fit on the (m, n) values of a sample."""
        standardize = options.standardize
        lowest = np.fmin.reduce(numbers, axis=1, initial=np.inf)
        highest = np.fmax.reduce(numbers, axis=1, initial=-np.inf)
        size = np.maximum(highest, -lowest)
        size[size <= 0] = 1
        values = numbers / size[:, None]  # keeps squares from overflowing
        is_filled = ~np.isnan(values)
        centre, deviation = _means_and_deviations(values, is_filled)

        long_tails = {}
        if standardize and options.compress_long_tails:
            middle, half_width = _find_bodies(probe_values(values))
            reach = np.maximum(highest / size - middle, middle - lowest / size)
            is_short = (reach <= _SHORT_TAIL_HALF_WIDTHS * half_width) | ~(lowest < highest)
            for column in np.flatnonzero(~is_short).tolist():
                if found := _find_long_tail(values[column][is_filled[column]]):
                    centre[column], deviation[column], long_tails[column] = found
        origin, unit = size * centre, size * deviation if standardize else np.ones(len(numbers))

        incomplete = np.zeros(0, np.intp)
        if standardize and options.mark_missing_cells:
            incomplete = np.flatnonzero(is_filled.any(axis=1) & ~is_filled.all(axis=1))
        return cls(origin, unit, long_tails, incomplete, standardize)

    @property
    def n_dimensions(self) -> int:
        return len(self.origin) + len(self.incomplete)

    def transform(self, cells: pa.RecordBatch, numbers: FloatArray, out: FloatArray) -> None:
        """Write the coordinates of `numbers` to `out`, which is single precision if standardized.

        Rounding to single precision removes the last-bit differences that a change of unit
        leaves, which would otherwise break ties another way.
        """
        measured, marks = out[: len(numbers)], out[len(numbers) :]
        with np.errstate(over="ignore"):
            np.divide(numbers - self.origin[:, None], self.unit[:, None], out=measured)
        farthest = _FARTHEST_SINGLE if self.standardized else _FARTHEST_DOUBLE
        measured.clip(-farthest, farthest, out=measured)
        for column, tail in self.long_tails.items():
            measured[column] = tail.standardize(measured[column])
        is_missing = np.isnan(measured)
        np.copyto(measured, 0, where=is_missing)
        marks[:] = is_missing[self.incomplete]
        marks *= MISSING_DISTANCE

    def restore(self, points: FloatArray) -> FloatArray:
        """Return the (n, m) values of (n, n_dimensions) points, in the columns' own units."""
        values = points[:, : len(self.origin)].astype(float)
        for column, tail in self.long_tails.items():
            values[:, column] = tail.restore(values[:, column])
        return np.asarray(values * self.unit + self.origin)


def _means_and_deviations(
    values: FloatArray, is_filled: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Return those of each of (m, n) columns. One that does not vary has the deviation 1."""
    n_filled = np.maximum(np.count_nonzero(is_filled, axis=1), 1)
    centred = np.where(is_filled, values, 0)
    means = centred.sum(axis=1) / n_filled
    centred -= means[:, None]
    centred *= is_filled
    deviations = np.sqrt(np.einsum("ij,ij->i", centred, centred) / n_filled)
    return means, np.where(deviations > 0, deviations, 1)


def _find_long_tail(values: FloatArray) -> tuple[float, float, LongTail] | None:
    """Return the middle and the half-width of the body, and the tail, if the column has one."""
    (middle,), (half_width,) = _find_bodies(values[None])
    with np.errstate(over="ignore"):
        relative = ((values - middle) / half_width).clip(-_FARTHEST_SINGLE, _FARTHEST_SINGLE)
    compressed = _compress(relative)
    if not compressed.var() < (1 - LONG_TAIL_VARIANCE) * relative.var():
        return None
    return middle, half_width, LongTail(float(compressed.mean()), float(compressed.std()))


def _find_bodies(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the middle and the half-width of each of (m, n) columns, or NaN if it has none."""
    middles = _middle_values(values)
    deviations = np.abs(values - middles[:, None])
    # Cells at the median do not count, or a column that is mostly 0 would have no body.
    np.copyto(deviations, np.nan, where=deviations == 0)
    return middles, BODY_DEVIATIONS * _middle_values(deviations)


def _middle_values(values: FloatArray) -> FloatArray:
    """Return each column's median, or the lower of two middle values, so that a cell holds it."""
    ranks = (np.count_nonzero(~np.isnan(values), axis=1) - 1) // 2
    # NaN goes last. Partitioning is quicker, but takes one rank for all columns.
    ordered = np.partition(values, ranks[0]) if len(values) == 1 else np.sort(values)
    return np.asarray(ordered[np.arange(len(values)), ranks])


def _compress(values: FloatArray) -> FloatArray:
    """Keep values from -1 to 1 as they are, and continue smoothly with the logarithm beyond."""
    body = values.clip(-1, 1)
    return np.asarray(body + body * np.log(np.maximum(np.abs(values), 1)))
