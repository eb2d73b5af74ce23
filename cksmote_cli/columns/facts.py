"""The old path of these names, until their importers move."""

from cksmote_cli.columns.cell_counts import CellCounts as Facts
from cksmote_cli.columns.cell_counts import read_cells as examine

__all__ = ["Facts", "examine"]
