"""The old path of these names, until their importers move."""

from cksmote_cli.columns.encoder import Encoder as Space

__all__ = ["Space"]
