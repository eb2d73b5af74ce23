"""How far to shrink and grow the classes of a training fold, so that it mirrors the whole table."""

from dataclasses import dataclass, replace

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray


@dataclass(frozen=True)
class ClassTargets:
    """`--shrink`, `--ratio` and `--count` as proportions, which hold for any part of the table.

    `kept_share` is the most rows that a class keeps, as a share of the largest class. `multiples`
    has how many times larger each class with a `--count` becomes.
    """

    kept_share: float
    ratio: float
    multiples: dict[int, float]

    def at_ratio(self, ratio: float) -> "ClassTargets":
        return replace(self, ratio=ratio)

    def without_growth(self) -> "ClassTargets":
        return replace(self, ratio=0, multiples={})

    def row_limit(self, table_sizes: FloatArray) -> int:
        """Return the most rows that a class keeps in a table with classes of these sizes."""
        return max(round(self.kept_share * table_sizes.max()), 1)

    def final_sizes(
        self, fold_sizes: IntArray, table_sizes: FloatArray
    ) -> tuple[IntArray, FloatArray]:
        """Return the sizes after resampling: in a fold, and in the table that the fold stands for.

        The two differ only in a sampled table. A rare class then has more of its rows in the fold
        than the large one, so it grows as it would in the table, but not past the largest.
        """
        limit = self.row_limit(table_sizes)
        kept, table_kept = np.minimum(fold_sizes, limit), np.minimum(table_sizes, limit)
        wanted = np.full(len(kept), self.ratio * table_kept.max())
        for class_index, multiple in self.multiples.items():
            wanted[class_index] = multiple * table_kept[class_index]
        wanted = np.maximum(np.floor(wanted + 0.5), table_kept)
        table_final = np.where(kept > 1, wanted, table_kept)  # one row cannot be interpolated

        grown = kept * table_final / table_kept.clip(min=1)
        largest = kept.max() * table_final.max() / table_kept.max()
        return np.maximum(np.rint(np.minimum(grown, largest)), kept).astype(np.int64), table_final
