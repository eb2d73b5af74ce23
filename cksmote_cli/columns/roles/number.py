"""A number column is one coordinate of a row, and is interpolated in new rows."""

from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from cksmote_cli.columns.cell_counts import columns_read_alike
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.number_columns import NumberColumns
from cksmote_cli.columns.new_cells.protocol import Interpolator
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows
from cksmote_cli.columns.scaling import Scaling
from cksmote_cli.messages import quoted

# Columns are interpolated a few at a time: so many that their cells in a block of new rows fit the
# processor's cache, and their real cells take little memory while they are prepared.
_BUILT_CELLS = 50_000
_PREPARED_CELLS = 500_000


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


def cell_makers(columns: list[Column], source: SourceRows) -> list[Interpolator]:
    max_columns = min(
        _BUILT_CELLS // max(source.block_rows, 1), _PREPARED_CELLS // max(len(source.cells), 1)
    )
    groups = [
        (notation, indices[start : start + max(max_columns, 1)])
        for notation, indices in columns_read_alike(columns, source.cells.schema)
        for start in range(0, len(indices), max(max_columns, 1))
    ]
    # Each thread would keep the memory that it has needed for a very long column.
    mapper = source.mapper if len(source.cells) <= _PREPARED_CELLS else map
    return list(chain.from_iterable(mapper(partial(_interpolators, source), groups)))


def _interpolators(source: SourceRows, group: tuple[Notation, list[int]]) -> list[Interpolator]:
    notation, indices = group
    cells = [source.cells.column(index) for index in indices]
    values = notation.read(pa.chunked_array(cells)).values
    return NumberColumns(
        columns=indices,
        cells=cells,
        values=values.reshape(len(indices), len(source.cells)),
        notation=notation,
        special_values=[source.special_values.get(index, np.zeros(0)) for index in indices],
        sample_values=np.array([source.sample_values[index] for index in indices]),
        class_rows=source.class_rows,
        centres=source.centres,
    ).interpolators()
