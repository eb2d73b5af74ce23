"""The picture of `evaluate`: the deciding score, G-mean, and true against false positives."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cksmote_cli.messages import printable
from cksmote_cli.report.evaluation_model import (
    CLASS_WEIGHTS,
    DUPLICATES,
    SCORE_TITLES,
    SHRINKING,
    Contender,
    EvaluationReport,
)
from cksmote_cli.report.plots import style

# The figure's height, the width of each panel, and the room for the contenders' names.
_HEIGHT_INCHES = 3.8
_PANEL_INCHES = 3.5
_NAMES_INCHES = 1.4
# A bar's value is written inside it if this much of the axis is free there, and else beside it.
_VALUE_WIDTH = 0.16
_VALUE_MARGIN = 0.02
# Points may lie close together, so each has a shape as well as a colour.
_MARKERS = "osD^vPX*<>"


def draw_scores(report: EvaluationReport, suffix: str) -> bytes:
    """Return a picture of the contenders that have scores."""
    keys = [key for key in report.shown_scores if key in (report.metric, "g_mean")]
    n_panels = len(keys) + 1
    with style.plot_style():
        size = (2 * _NAMES_INCHES + n_panels * _PANEL_INCHES, _HEIGHT_INCHES)
        figure = Figure(figsize=size, layout="constrained")
        *bar_panels, rates = figure.subplots(1, n_panels, squeeze=False)[0]
        for panel, key in zip(bar_panels, keys, strict=True):
            _draw_bars(panel, report, key, shows_names=key == keys[0])
        _draw_rates(rates, report.scored)
        figure.legend(loc="outside right center")
        scored = style.short_name(report.label)
        if report.positive_class is not None:
            scored += f" = {style.short_name(report.positive_class)}"
        style.add_caption(
            figure, f"{scored}: {printable(report.design)}; lines are one standard deviation"
        )
        return style.as_bytes(figure, suffix)


def contender_colours() -> dict[str, str]:
    others = {
        CLASS_WEIGHTS: style.VERMILION,
        SHRINKING: style.DARK_GREY,
        DUPLICATES: style.SKY_BLUE,
    }
    return others | style.method_colours()


def _draw_bars(panel: Axes, report: EvaluationReport, key: str, *, shows_names: bool) -> None:
    colours, results = contender_colours(), report.scored
    for y, result in enumerate(results):
        score = result.scores[key]
        panel.barh(
            y,
            score.mean,
            xerr=score.sd,
            color=colours[result.method],
            height=0.65,
            error_kw={"elinewidth": 0.8},
        )
        if score.mean - score.sd < _VALUE_WIDTH:
            x, text_colour = score.mean + score.sd + _VALUE_MARGIN, style.DARK_GREY
        else:
            x, text_colour = _VALUE_MARGIN, "white"
        panel.text(x, y, f"{score.mean:.3f}", va="center", color=text_colour, weight="bold")
    panel.set_yticks(range(len(results)), [each.title if shows_names else "" for each in results])
    for name, result in zip(panel.get_yticklabels(), results, strict=True):
        name.set_fontweight("bold" if result.method == report.best else "normal")
    panel.invert_yaxis()
    role = ", which decides" if key == report.metric else ""
    panel.set(xlim=(0, 1), title=SCORE_TITLES[key] + role)


def _draw_rates(panel: Axes, results: list[Contender]) -> None:
    colours = contender_colours()
    for result, marker in zip(results, cycle(_MARKERS)):
        tpr, fpr, colour = result.scores["tpr"], result.scores["fpr"], colours[result.method]
        panel.errorbar(
            fpr.mean, tpr.mean, yerr=tpr.sd, xerr=fpr.sd, color=colour, linewidth=0.8, alpha=0.5
        )
        panel.scatter(
            fpr.mean, tpr.mean, color=colour, marker=marker, s=45, zorder=3, label=result.title
        )
    panel.set(
        xlabel="false-positive rate",
        ylabel="true-positive rate (recall)",
        title="Up and to the left is better",
    )
    panel.set_xlim(left=0)
