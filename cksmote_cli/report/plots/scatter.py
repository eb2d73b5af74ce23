"""Two number columns before and after: a panel of the real rows, and one for each method."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.plots import style
from cksmote_cli.report.plots.scatter_data import NewPoints, ScatterData, scatter_data

_CLASS_COLOURS = (
    style.BLUE,
    style.VERMILION,
    style.GREEN,
    style.PURPLE,
    style.ORANGE,
    style.SKY_BLUE,
)
_PANEL_WIDTH_INCHES = 4.4
_AXIS_LABEL_INCHES = 0.4
_HEIGHT_INCHES = 4.6
# The markers of the growing classes share this area, in square points, within these limits.
_TOTAL_MARKER_AREA = 3000
_MARKER_AREA_LIMITS = (5, 18)
_OUTLINE_WIDTH = 0.7
# The axes span these quantiles and a margin, so that outliers do not squeeze the rest together.
_SHOWN_QUANTILES = (0.004, 0.996)
_AXIS_MARGIN = 0.1
# Widths in characters, which decide how many columns the legend has.
_PANEL_CHARACTERS = 45
_LEGEND_MARKER_CHARACTERS = 8


def draw_scatter(plans: list[SamplingPlan], suffix: str) -> bytes:
    """Return a picture of one table before and after each of the `plans`."""
    data = scatter_data(plans)
    n_panels = 1 + len(data.new_by_method)
    width = _PANEL_WIDTH_INCHES * n_panels + _AXIS_LABEL_INCHES
    with style.plot_style():
        figure = Figure(figsize=(width, _HEIGHT_INCHES), layout="constrained")
        panels = figure.subplots(1, n_panels, sharex=True, sharey=True, squeeze=False)[0]
        for panel, new in zip(panels, [None, *data.new_by_method], strict=True):
            _draw_panel(panel, data, new)
        panels[0].set_ylabel(style.short_name(data.axis_titles[1]))
        _set_limits(panels[0], data)
        _add_legend(figure, _legend_entries(data), n_panels)
        style.add_caption(figure, data.caption)
        return style.as_bytes(figure, suffix)


def _class_colours(growing: list[int], classes: IntArray, *, are_new: bool = False) -> list[str]:
    """Return a colour for each row. If one class grows, its new rows have a colour of their own."""
    first = 1 if are_new and len(growing) == 1 else 0
    colours = {
        class_index: _CLASS_COLOURS[position % len(_CLASS_COLOURS)]
        for position, class_index in enumerate(growing, first)
    }
    return [colours[class_index] for class_index in classes.tolist()]


def _draw_panel(panel: Axes, data: ScatterData, new: NewPoints | None) -> None:
    """Draw the other classes at the back, then the new rows, then the growing classes."""
    is_growing = np.isin(data.classes, data.growing)
    x, y = data.points[~is_growing].T
    panel.scatter(x, y, s=7, c=style.LIGHT_GREY, linewidths=0)
    if new is not None:
        _draw_new_points(panel, new, data.growing)
    x, y = data.points[is_growing].T
    area = float(np.clip(_TOTAL_MARKER_AREA / max(len(x), 1), *_MARKER_AREA_LIMITS))
    colours = _class_colours(data.growing, data.classes[is_growing])
    panel.scatter(x, y, s=area, c=colours, edgecolors="white", linewidths=0.3, zorder=2)
    panel.set_title("Before" if new is None else f"After {new.method_title}")
    panel.set_xlabel(style.short_name(data.axis_titles[0]))


def _draw_new_points(panel: Axes, new: NewPoints, growing: list[int]) -> None:
    x, y = new.points.T
    colours = _class_colours(growing, new.classes, are_new=True)
    panel.scatter(x, y, s=9, c=colours, marker="+", linewidths=0.6, alpha=0.55)
    for points in new.busiest_clusters:
        hull = _convex_hull(points)
        panel.add_patch(
            Polygon(hull, fill=False, edgecolor=style.DARK_GREY, linewidth=_OUTLINE_WIDTH, zorder=3)
        )


def _convex_hull(points: FloatArray) -> FloatArray:
    from scipy.spatial import ConvexHull, QhullError

    try:
        return points[ConvexHull(points).vertices]
    except QhullError:  # fewer than three rows, or all in a line
        return points


def _set_limits(panel: Axes, data: ScatterData) -> None:
    """Fit the axes to nearly all rows, and to nearly all rows of the growing classes."""
    growing_points = data.points[np.isin(data.classes, data.growing)]
    bounds = [
        np.quantile(points, _SHOWN_QUANTILES, axis=0)
        for points in (data.points, growing_points)
        if len(points)
    ]
    low, high = np.min(bounds, axis=(0, 1)), np.max(bounds, axis=(0, 1))
    margin = np.where(high > low, _AXIS_MARGIN * (high - low), 1)
    x_limits, y_limits = zip(low - margin, high + margin, strict=True)
    panel.set(xlim=x_limits, ylim=y_limits)


def _legend_entries(data: ScatterData) -> list[Line2D]:
    def entry(name: str, colour: str, marker: str = "o") -> Line2D:
        # The space is there because Matplotlib hides a label that starts with an underscore.
        label = f" {style.short_name(name)}"
        return Line2D([], [], color=colour, marker=marker, linestyle="", label=label)

    entries = []
    others = [name for index, name in enumerate(data.class_names) if index not in data.growing]
    if others:
        entries.append(entry(others[0] if len(others) == 1 else "other classes", style.LIGHT_GREY))
    for class_index, colour in zip(data.growing, _CLASS_COLOURS, strict=False):
        entries.append(entry(data.class_names[class_index], colour))
    if data.growing:
        new_colour = _CLASS_COLOURS[1] if len(data.growing) == 1 else style.DARK_GREY
        entries.append(entry("new rows", new_colour, marker="+"))
        entries.append(
            Line2D(
                [], [], color=style.DARK_GREY, linewidth=_OUTLINE_WIDTH, label=" busiest clusters"
            )
        )
    return entries


def _add_legend(figure: Figure, entries: list[Line2D], n_panels: int) -> None:
    longest = max((len(str(entry.get_label())) for entry in entries), default=0)
    figure.legend(
        handles=entries,
        loc="outside lower center",
        ncols=_PANEL_CHARACTERS * n_panels // (_LEGEND_MARKER_CHARACTERS + longest),
        handletextpad=0.2,
        columnspacing=1.2,
    )
