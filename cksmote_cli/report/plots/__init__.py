"""The pictures of `--plot`, one module for each. Needs the `plot` extra."""

from cksmote_cli.report.plots.new_rows import draw_new_rows
from cksmote_cli.report.plots.scores import draw_scores

__all__ = ["draw_new_rows", "draw_scores"]
