"""Sample weights under which each class weighs as many rows as it had before it was resampled."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns.inference.weights import WEIGHT_DIGITS
from cksmote_cli.columns.labels.classes import Classes
from cksmote_cli.options.rounding import to_significant_digits
from cksmote_cli.pipeline.dataset import Chunk
from cksmote_cli.pipeline.plan import SamplingPlan


@dataclass(frozen=True)
class RowWeights:
    """The weights of a plan's rows. Arrays have an entry for each class.

    A real row weighs the rows that it stands for after thinning, times its class's `real_share`:
    the part of the class's final rows that is real. A new row has the class's mean weight.
    """

    classes: Classes
    real_share: FloatArray
    of_new_rows: FloatArray

    @classmethod
    def of(cls, plan: SamplingPlan) -> "RowWeights":
        kept_sizes = plan.prepared.kept_sizes
        real_share = kept_sizes / (kept_sizes + plan.n_new_rows)
        return cls(plan.prepared.classes, real_share, _rounded(plan.class_weights))

    def of_training_rows(self, chunk: Chunk) -> FloatArray:
        """Return the weights of the chunk's rows that go to the training table."""
        # The last entry is for the unlabelled rows, whose class is -1.
        weights = np.append(self.real_share, 1)[self.classes.of_rows(chunk.training_cells())]
        return _rounded(weights if chunk.weights is None else weights * chunk.weights)


def _rounded(weights: FloatArray) -> FloatArray:
    distinct, codes = np.unique(weights, return_inverse=True)
    return np.array([to_significant_digits(each, WEIGHT_DIGITS) for each in distinct])[codes]
