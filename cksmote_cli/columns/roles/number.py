"""A number column is one coordinate of a row, and is interpolated in new rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.floats import make_interpolator
from cksmote_cli.columns.new_cells.protocol import Interpolator
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows
from cksmote_cli.messages import quoted

# Coordinates are clipped, so that a wild value which the sample missed cannot overflow a squared
# distance. Standardised ones have single precision, and the others double.
_MAX_STANDARDIZED = 1e9
_MAX_UNSTANDARDIZED = _MAX_STANDARDIZED**16


def why_unfit(evidence: Evidence) -> str | None:
    if evidence.notation:
        return None
    if evidence.reading is None:
        return f"its type is {evidence.cells.type}"
    stray = evidence.cells[int(evidence.reading.strays[0])].as_py()
    return f"it holds text such as {quoted(stray)}"


def reads_numbers(evidence: Evidence) -> bool:
    return True


def fit_features(columns: list[Column], sample: EncoderSample) -> "Scaler":
    return Scaler.fit(sample.numbers, standardize=sample.standardize)


def cell_maker(column: Column, source: SourceRows) -> Interpolator:
    assert column.notation is not None
    cells = source.cells.column(column.index)
    values = column.notation.read(cells).values
    sample_values = source.sample_values[column.index]
    return make_interpolator(
        cells,
        values,
        decimal_mark=column.notation.decimal,
        special_values=source.special_values.get(column.index, np.zeros(0)),
        sample_values=sample_values,
        class_rows=source.class_rows,
        cluster=source.cluster,
    )


@dataclass(frozen=True)
class Scaler:
    """Subtracts each number column's `mean` and divides by its `scale`. A missing cell gives 0."""

    mean: FloatArray
    scale: FloatArray
    max_coordinate: float

    @classmethod
    def fit(cls, numbers: FloatArray, *, standardize: bool) -> "Scaler":
        """Fit on (number columns, n) values. Without `standardize`, every scale is 1."""
        mean, scale = np.zeros(len(numbers)), np.ones(len(numbers))
        for index, values in enumerate(numbers):
            finite = values[np.isfinite(values)]
            if not len(finite):
                continue
            # Dividing by the largest value first keeps the squares from overflowing.
            magnitude = float(np.abs(finite).max()) or 1.0
            relative = finite / magnitude
            mean[index] = magnitude * relative.mean()
            if standardize:
                scale[index] = magnitude * relative.std() or magnitude
        return cls(mean, scale, _MAX_STANDARDIZED if standardize else _MAX_UNSTANDARDIZED)

    @property
    def n_dimensions(self) -> int:
        return len(self.mean)

    def transform(self, cells: pa.RecordBatch, numbers: FloatArray, out: FloatArray) -> None:
        with np.errstate(over="ignore"):
            np.divide(numbers - self.mean[:, None], self.scale[:, None], out=out)
        np.copyto(out, 0, where=np.isnan(out))
        out.clip(-self.max_coordinate, self.max_coordinate, out=out)
