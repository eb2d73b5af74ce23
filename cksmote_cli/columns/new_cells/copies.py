"""Give new rows their parent's cell."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.arrays import is_nested
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.new_cells.protocol import Keys, Steps
from cksmote_cli.columns.values import factorize


@dataclass(frozen=True)
class CopiedCells:
    """Makes a column's new cells by copying its `real` ones."""

    column: int
    real: Array

    def real_keys(self) -> Keys:
        if is_nested(self.real.type):  # Arrow cannot compare these, so each counts as different
            return np.arange(len(self.real), dtype=np.int64)
        codes, _ = factorize(self.real)
        return codes.astype(np.int64)

    def make(self, steps: Steps) -> Array:
        return self.real.take(steps.parent)
