"""The pictures of `--plot`, one module for each. Needs the `plot` extra."""

from collections.abc import Mapping

import numpy as np

from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.model import ClassReport
from cksmote_cli.report.plots.distributions import draw_distributions
from cksmote_cli.report.plots.scatter import draw_scatter
from cksmote_cli.report.plots.scores import draw_scores

__all__ = ["draw_new_rows", "draw_scores"]

# Beyond this, the span of an axis overflows.
_MAX_SCATTER_VALUE = 1e150


def draw_new_rows(
    plans: list[SamplingPlan], classes_by_method: Mapping[str, list[ClassReport]], suffix: str
) -> bytes:
    """Return a scatter plot for a table of two number columns, and bar charts for any other."""
    prepared = plans[0].prepared
    encoder = prepared.profile.encoder
    is_drawable = not (np.abs(prepared.profile.numbers) > _MAX_SCATTER_VALUE).any()
    if len(encoder.number_columns) == encoder.n_features == 2 and is_drawable:
        return draw_scatter(plans, suffix)
    return draw_distributions(classes_by_method, prepared.classes.label.name, suffix)
