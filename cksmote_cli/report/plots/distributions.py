"""Real against new values, in the columns that matter most for each class that grows."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import PercentFormatter

from cksmote_cli.report import sentences
from cksmote_cli.report.charts import columns_that_matter
from cksmote_cli.report.model import ClassReport, Distribution
from cksmote_cli.report.plots import style

_PANELS_PER_ROW = 3
_PANEL_INCHES = (3.9, 2.5)
_MARGIN_INCHES = 0.8
# One growing class gets two rows of panels. Of several, those that grow most get a row each.
_MAX_CLASSES = 3
_ROWS_FOR_ONE_CLASS = 2
_NEW_COLOURS = (style.VERMILION, style.GREEN, style.PURPLE, style.ORANGE)
# The bars of one bin take this share of the room between two bins.
_BARS_HEIGHT = 0.8


def draw_distributions(
    classes_by_method: Mapping[str, list[ClassReport]], label: str, suffix: str
) -> bytes:
    """Return a picture of the classes that grow most. The keys are the methods' titles."""
    first_method = next(iter(classes_by_method.values()))
    grown = [each for each in sentences.by_growth(first_method) if each.comparison][:_MAX_CLASSES]
    n_panels = _PANELS_PER_ROW * (_ROWS_FOR_ONE_CLASS if len(grown) == 1 else 1)
    if grown and grown[0].comparison:
        n_panels = min(n_panels, len(grown[0].comparison.columns))
    n_rows = math.ceil(n_panels / _PANELS_PER_ROW)
    width, height = _PANEL_INCHES
    size = (width * _PANELS_PER_ROW, height * n_rows * len(grown) + _MARGIN_INCHES)
    with style.plot_style():
        figure = Figure(figsize=size, layout="constrained")
        if not grown:
            style.add_caption(figure, "No class gets new rows.")
            return style.as_bytes(figure, suffix)
        parts = figure.subfigures(len(grown), 1, squeeze=False).ravel()
        for part, each in zip(parts, grown, strict=True):
            part.suptitle(style.short_name(sentences.class_title(label, each.name)), weight="bold")
            _draw_class(part, each, classes_by_method, n_panels)
        handles, names = parts[0].axes[0].get_legend_handles_labels()
        figure.legend(handles, names, loc="outside lower center", ncols=len(names))
        style.add_caption(
            figure, "The share of rows in each range. The new rows should match the real ones."
        )
        return style.as_bytes(figure, suffix)


def _draw_class(
    figure: SubFigure,
    grown: ClassReport,
    classes_by_method: Mapping[str, list[ClassReport]],
    n_panels: int,
) -> None:
    assert grown.comparison is not None
    n_rows = math.ceil(n_panels / _PANELS_PER_ROW)
    for place, column in enumerate(columns_that_matter(grown.comparison, n_panels), 1):
        panel = figure.add_subplot(n_rows, _PANELS_PER_ROW, place)
        panel.set_title(
            style.short_name(column.name) + (" (moved far)" if column.moved_far else "")
        )
        by_method = {
            title: _distribution(classes, grown.name, column.name)
            for title, classes in classes_by_method.items()
        }
        _draw_column(panel, by_method)


def _distribution(classes: list[ClassReport], class_name: str, column_name: str) -> Distribution:
    comparison = next(each.comparison for each in classes if each.name == class_name)
    assert comparison is not None
    distribution = next(
        each.distribution for each in comparison.columns if each.name == column_name
    )
    assert distribution is not None
    return distribution


def _draw_column(panel: Axes, by_method: Mapping[str, Distribution]) -> None:
    """Draw the real rows, each method's new rows and the other classes."""
    first = next(iter(by_method.values()))
    series = [("real rows", style.BLUE, first.real)]
    for (title, distribution), colour in zip(by_method.items(), _NEW_COLOURS, strict=False):
        by_bin = dict(zip(distribution.bins, distribution.new, strict=True))
        series.append(
            (f"new rows of {title}", colour, [by_bin.get(name, 0) for name in first.bins])
        )
    series.append(("other classes", style.LIGHT_GREY, first.other))
    bins, bar_height = np.arange(len(first.bins)), _BARS_HEIGHT / len(series)
    for place, (name, colour, shares) in enumerate(series):
        offset = (place - (len(series) - 1) / 2) * bar_height
        panel.barh(bins + offset, shares, bar_height, color=colour, label=name)
    panel.set_yticks(bins, [style.short_name(name) for name in first.bins])
    panel.invert_yaxis()
    panel.xaxis.set_major_formatter(PercentFormatter(xmax=1, decimals=0))
