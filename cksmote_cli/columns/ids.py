"""The old path of these names, until their importers move."""

from cksmote_cli.columns.new_cells.fresh_ids import TEXT_PREFIX

__all__ = ["TEXT_PREFIX"]
