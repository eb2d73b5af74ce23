"""The old path of these names, until their importers move."""

from cksmote_cli.columns.labels.warnings import label_warnings

__all__ = ["label_warnings"]
