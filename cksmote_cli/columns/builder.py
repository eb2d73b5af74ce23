"""Build the cells of new rows, column by column, from the real rows that they come from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_nested
from cksmote_cli.columns.ids import FreshIds
from cksmote_cli.columns.steps import Measure, Steps
from cksmote_cli.columns.values import encode

_FILTER_BITS = 20


def _weight(index: int) -> np.int64:
    """An arbitrary odd multiplier for each column's part in a row's fingerprint."""
    return np.int64(np.random.default_rng(index).integers(2**62) * 2 + 1)


@dataclass(frozen=True)
class Builder:
    """Columns that are not in `measures` or `ids` take the parent's cell.

    A row's fingerprint is a weighted sum of keys for its cells, ids aside. It tells when a new
    row merely repeats a real one.
    """

    real: pa.RecordBatch
    label: int
    measures: dict[int, Measure]
    ids: dict[int, FreshIds]
    weights: list[np.int64]
    copied_prints: np.ndarray
    real_prints: np.ndarray
    maybe_real: np.ndarray

    @classmethod
    def of(
        cls,
        real: pa.RecordBatch,
        label: int,
        classes: np.ndarray,
        measures: dict[int, Measure],
        ids: dict[int, FreshIds],
    ) -> "Builder":
        weights = [_weight(index) for index in range(real.num_columns)]
        copied = classes.astype(np.int64) * weights[label]
        for index, cells in enumerate(real.columns):
            if index != label and index not in measures and index not in ids:
                keys = np.arange(len(real)) if is_nested(cells.type) else encode(cells)[0]
                copied += keys * weights[index]
        prints = copied.copy()
        for index, column in measures.items():
            prints += column.keys * weights[index]
        maybe_real = np.zeros(1 << _FILTER_BITS, bool)
        maybe_real[prints >> (64 - _FILTER_BITS)] = True
        return cls(real, label, measures, ids, weights, copied, np.sort(prints), maybe_real)

    def build(self, steps: Steps, label_row: int, first_new_row: int) -> tuple[pa.RecordBatch, int]:
        """The new rows, labelled as `label_row` is, and how many of them repeat a real row."""
        n_rows = len(steps.parent)
        prints = self.copied_prints[steps.parent]
        columns = []
        for index, real in enumerate(self.real.columns):
            if index in self.measures:
                cells, keys, stands = self.measures[index].between(steps)
                if stands.any():
                    parents = steps.parent[stands]
                    keys[stands] = self.measures[index].keys[parents]
                    cells = _replaced(cells, stands, real.take(parents))
                prints += keys * self.weights[index]
            elif index in self.ids:
                cells = self.ids[index].make(first_new_row, first_new_row + n_rows, real.type)
            else:
                cells = real.take(
                    np.full(n_rows, label_row) if index == self.label else steps.parent
                )
            columns.append(cells)
        prints = prints[self.maybe_real[prints >> (64 - _FILTER_BITS)]]
        found = self.real_prints.take(np.searchsorted(self.real_prints, prints), mode="clip")
        return pa.RecordBatch.from_arrays(columns, schema=self.real.schema), int(
            (found == prints).sum()
        )


def _replaced(cells: pa.Array, where: np.ndarray, others: pa.Array) -> pa.Array:
    order = np.arange(len(cells))
    order[where] = len(cells) + np.arange(len(others))
    return pc.take(pa.concat_arrays([cells, others]), order)
