"""Put number columns on one scale for distances, whatever their units, tails and missing cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.numbers.precision import probe_rows

# A column's body reaches this many typical deviations from its median. In a normal column that is
# two standard deviations.
BODY_DEVIATIONS = 3
# A tail is long if compressing it takes away more than this share of the column's variance. It
# would take little from a normal column, and most from a log-normal one.
LONG_TAIL_VARIANCE = 0.5
# With this many values, a body is first estimated from a few. If compressing beyond it keeps over
# this share of the variance, the tail is short.
_MIN_VALUES_TO_ESTIMATE = 2000
_SURELY_SHORT_TAIL_VARIANCE = 0.9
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
        origin, unit = np.zeros(len(numbers)), np.ones(len(numbers))
        long_tails = {}
        for column, cells in enumerate(numbers):
            values = cells[np.isfinite(cells)]
            if not len(values):
                continue
            size = float(np.abs(values).max()) or 1.0
            values = values / size  # keeps squares from overflowing
            centre, deviation = values.mean(), values.std() or 1.0
            if standardize and options.compress_long_tails and (found := _find_long_tail(values)):
                centre, deviation, long_tails[column] = found
            origin[column] = size * centre
            if standardize:
                unit[column] = size * deviation

        incomplete = np.zeros(0, np.intp)
        if standardize and options.mark_missing_cells:
            is_missing = np.isnan(numbers)
            incomplete = np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1))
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


def _find_long_tail(values: FloatArray) -> tuple[float, float, LongTail] | None:
    """Return the middle and the half-width of the body, and the tail, if the column has one."""
    if len(values) >= _MIN_VALUES_TO_ESTIMATE:
        # Medians take most of the time, and rough ones show that most columns have no long tail.
        rough_body = _find_body(values[probe_rows(len(values))])
        if rough_body and _compress_around(values, *rough_body)[1] > _SURELY_SHORT_TAIL_VARIANCE:
            return None
    if not (body := _find_body(values)):
        return None
    compressed, kept_variance = _compress_around(values, *body)
    if kept_variance >= 1 - LONG_TAIL_VARIANCE:
        return None
    return *body, LongTail(float(compressed.mean()), float(compressed.std()))


def _find_body(values: FloatArray) -> tuple[float, float] | None:
    """Return the middle and the half-width of the body, unless the values are all the same."""
    median = _middle_value(values)
    deviations = np.abs(values - median)
    # Cells at the median do not count, or a column that is mostly 0 would have no body.
    deviations = deviations[deviations > 0]
    return (median, BODY_DEVIATIONS * _middle_value(deviations)) if len(deviations) else None


def _compress_around(
    values: FloatArray, middle: float, half_width: float
) -> tuple[FloatArray, float]:
    """Return the compressed values, and the share of the variance that they keep."""
    with np.errstate(over="ignore"):
        relative = ((values - middle) / half_width).clip(-_FARTHEST_SINGLE, _FARTHEST_SINGLE)
    compressed = _compress(relative)
    return compressed, float(compressed.var() / relative.var())


def _middle_value(values: FloatArray) -> float:
    """Return the median, or the lower of the two middle values, so that a cell holds it."""
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle])


def _compress(values: FloatArray) -> FloatArray:
    """Keep values from -1 to 1 as they are, and continue smoothly with the logarithm beyond."""
    body = values.clip(-1, 1)
    return np.asarray(body + body * np.log(np.maximum(np.abs(values), 1)))
