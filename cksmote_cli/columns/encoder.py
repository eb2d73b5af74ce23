"""Turn rows into points, so that the distance between two says how unlike they are."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.roles.protocol import EncoderSample, Features
from cksmote_cli.columns.roles.registry import ROLE_MODULES
from cksmote_cli.columns.scaling import Scaling, ScalingOptions
from cksmote_cli.options.roles import Role


@dataclass(frozen=True)
class Encoder:
    """Sets the `features` of each role side by side. `columns` are those that add to distances."""

    columns: list[Column]
    features: dict[Role, Features]
    standardize: bool

    @classmethod
    def fit(
        cls,
        columns: list[Column],
        cells: pa.RecordBatch,
        numbers: FloatArray,
        scaling: ScalingOptions,
    ) -> "Encoder":
        """Fit on a sample's `cells` and its (number columns, n) `numbers`."""
        sample = EncoderSample(cells, numbers, scaling)
        encoded_columns, features = [], {}
        for role, module in ROLE_MODULES.items():
            role_columns = [column for column in columns if column.role is role]
            fitted = module.fit_features(role_columns, sample)
            if fitted is not None:
                features[role] = fitted
                encoded_columns += role_columns
        return cls(encoded_columns, features, scaling.standardize)

    @property
    def n_features(self) -> int:
        """The number of columns that add to distances. A category counts once."""
        return len(self.columns)

    @property
    def number_columns(self) -> list[Column]:
        """The columns of the first coordinates, which have one each."""
        return [column for column in self.columns if column.role is Role.NUMBER]

    @property
    def scaling(self) -> Scaling:
        """What turns the number columns into coordinates."""
        scaling = self.features[Role.NUMBER]
        assert isinstance(scaling, Scaling)
        return scaling

    def transform(self, cells: pa.RecordBatch, numbers: FloatArray) -> FloatArray:
        """Return (n, d) points, stored column by column."""
        n_dimensions = sum(features.n_dimensions for features in self.features.values())
        float_type = np.float32 if self.standardize else np.float64
        points: FloatArray = np.zeros((max(n_dimensions, 1), len(cells)), float_type)
        start = 0
        for features in self.features.values():
            stop = start + features.n_dimensions
            features.transform(cells, numbers, points[start:stop])
            start = stop
        return points.T
