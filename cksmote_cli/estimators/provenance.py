"""Which real rows each new row came from, for the caller who asks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cksmote_cli.array_types import IntArray
from cksmote_cli.pipeline.new_rows import GrowingClass


@dataclass(frozen=True)
class Provenance:
    """The recipes of the new rows, which take far less room than their table and hold no cells.

    `classes` are the growing ones, by label, in the order of their new rows. `positions` are their
    real rows' in X. The new rows come after `n_kept` others.
    """

    classes: dict[Any, GrowingClass]
    positions: IntArray
    n_kept: int

    def table(self) -> pd.DataFrame:
        """Return the columns of `--provenance`, but with rows counted from 0."""
        parts = [self._class_table(label, growing) for label, growing in self.classes.items()]
        none = np.zeros(0, np.int64)
        table = pd.concat(parts or [_table(None, none, None, none, np.zeros(0))], ignore_index=True)
        table.insert(0, "row", self.n_kept + np.arange(len(table)))
        return table

    def _class_table(self, label: Any, growing: GrowingClass) -> pd.DataFrame:
        recipe = growing.interpolation.recipe(0, int(growing.interpolation.quotas.sum()))
        positions = self.positions[growing.rows]
        partner_rows = None if recipe.partner_row is None else positions[recipe.partner_row]
        return _table(label, positions[recipe.seed_row], partner_rows, recipe.cluster, recipe.gap)


def _table(
    label: Any, seed_rows: IntArray, partner_rows: IntArray | None, clusters: IntArray, gaps: Any
) -> pd.DataFrame:
    index = pd.RangeIndex(len(seed_rows))
    return pd.DataFrame(
        {
            "class": pd.Series([label]).repeat(len(index)).set_axis(index),
            "seed_row": seed_rows,
            "partner_row": pd.Series(partner_rows, index, "Int64"),
            "cluster": clusters + 1,  # as the report numbers them
            "gap": gaps,
        }
    )
