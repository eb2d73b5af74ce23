"""The label adds nothing to distances. New rows take their class's commonest spelling."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.new_cells.protocol import Keys, Steps
from cksmote_cli.columns.roles.protocol import EncoderSample, SourceRows
from cksmote_cli.columns.values import factorize


def why_unfit(evidence: Evidence) -> None:
    return None


def reads_numbers(evidence: Evidence) -> bool:
    return evidence.n_values > 0


def fit_features(columns: list[Column], sample: EncoderSample) -> None:
    return None


def cell_makers(columns: list[Column], source: SourceRows) -> list["ClassCells"]:
    (column,) = columns
    cells = source.cells.column(column.index)
    codes, _ = factorize(cells)
    example_rows = {}
    for class_index, rows in source.class_rows.items():
        commonest = np.bincount(codes[rows]).argmax()
        example_rows[class_index] = int(rows[(codes[rows] == commonest).argmax()])
    return [ClassCells(column.index, cells, source.classes, example_rows)]


@dataclass(frozen=True)
class ClassCells:
    """Gives every new row of a class the label of that class's example row."""

    column: int
    real: Array
    classes: IntArray
    example_rows: dict[int, int]

    def real_keys(self) -> Keys:
        return self.classes.astype(np.int64)

    def make(self, steps: Steps) -> Array:
        return self.real.take(np.full(len(steps.parent), self.example_rows[steps.class_index]))
