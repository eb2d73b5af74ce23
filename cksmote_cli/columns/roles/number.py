"""A number column is one coordinate of a row, and is interpolated in new rows."""

import numpy as np

from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.floats import make_interpolator
from cksmote_cli.columns.new_cells.protocol import Interpolator
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows
from cksmote_cli.columns.scaling import Scaling
from cksmote_cli.messages import quoted


def why_unfit(evidence: Evidence) -> str | None:
    if evidence.notation:
        return None
    if evidence.reading is None:
        return f"its type is {evidence.cells.type}"
    stray = evidence.cells[int(evidence.reading.strays[0])].as_py()
    return f"it holds text such as {quoted(stray)}"


def reads_numbers(evidence: Evidence) -> bool:
    return True


def fit_features(columns: list[Column], sample: EncoderSample) -> Scaling:
    return Scaling.fit(sample.numbers, sample.scaling)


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
        centres=source.centres,
    )
