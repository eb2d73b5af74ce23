"""Turn rows into what a classifier reads. All that this needs is learned from training rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.columns.cell_counts import read_cells
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.columns.roles.category import level_keys
from cksmote_cli.columns.scaling import Scaling, ScalingOptions
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.plan import PreparedTable

# scikit-learn's boosting takes 255 levels in a column, and the rarer ones share the last.
_MAX_LEVELS = 254
# A classifier always gets standardised numbers, whatever the method's distances use.
_SCALING = ScalingOptions(standardize=True)


@dataclass(frozen=True)
class DenseFeatures:
    """Standardised numbers with missing cells at the mean, and several columns for a category."""

    columns: list[Column]
    encoder: Encoder
    is_categorical: None = None

    @classmethod
    def fit(cls, training: PreparedTable) -> "DenseFeatures":
        profile = training.profile
        encoder = Encoder.fit(profile.columns, training.sample.cells, profile.numbers, _SCALING)
        return cls(profile.columns, encoder)

    def transform(self, cells: pa.RecordBatch) -> FloatArray:
        return self.encoder.transform(cells, read_cells(self.columns, cells)[1])


@dataclass(frozen=True)
class BoostingFeatures:
    """One feature for each column: a number, which may be NaN, or the code of a category's level.

    Boosting splits on levels directly, and its time goes with the number of features.
    """

    columns: list[Column]
    scaling: Scaling
    codes_by_column: dict[int, dict[str, int]]

    @classmethod
    def fit(cls, training: PreparedTable) -> "BoostingFeatures":
        profile, cells = training.profile, training.sample.cells
        codes_by_column = {
            column.index: _commonest_levels(column, cells)
            for column in profile.columns
            if column.role is Role.CATEGORY
        }
        return cls(profile.columns, Scaling.fit(profile.numbers, _SCALING), codes_by_column)

    @property
    def is_categorical(self) -> BoolArray:
        """Which features have levels in no order. Two levels can count as numbers."""
        is_unordered = [len(codes) > 2 for codes in self.codes_by_column.values()]
        return np.array([False] * self.scaling.n_dimensions + is_unordered)

    def transform(self, cells: pa.RecordBatch) -> FloatArray:
        _, numbers = read_cells(self.columns, cells)
        features = np.empty((len(numbers) + len(self.codes_by_column), len(cells)), np.float32)
        scaled, coded = features[: len(numbers)], features[len(numbers) :]
        self.scaling.transform(cells, numbers, scaled)
        scaled[np.isnan(numbers)] = np.nan
        for feature, (index, codes) in zip(coded, self.codes_by_column.items(), strict=True):
            levels, keys = level_keys(self.columns[index], cells.column(index))
            feature[:] = np.array([codes.get(key, len(codes)) for key in keys])[levels]
        return features.T


def _commonest_levels(column: Column, cells: pa.RecordBatch) -> dict[str, int]:
    """Return a code for each of the commonest levels. A missing cell is a level too."""
    levels, keys = level_keys(column, cells.column(column.index))
    counts: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(levels, minlength=len(keys)).tolist(), strict=True):
        counts[key] += count
    return {key: code for code, (key, _) in enumerate((+counts).most_common(_MAX_LEVELS))}
