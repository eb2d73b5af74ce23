"""The picture of `evaluate`: G-mean bars, and the true against the false positive rate."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cksmote_cli.report.evaluation_model import Contender, EvaluationReport
from cksmote_cli.report.plots import style

_FIGURE_INCHES = (10.4, 3.8)
# A bar's value is written inside it if this much of the axis is free there, and else beside it.
_VALUE_WIDTH = 0.12
_VALUE_MARGIN = 0.02


def draw_scores(report: EvaluationReport, suffix: str) -> bytes:
    """Return a picture of the contenders that have scores."""
    results = [result for result in report.results if not result.error]
    with style.plot_style():
        figure = Figure(figsize=_FIGURE_INCHES, layout="constrained")
        bars, rates = figure.subplots(1, 2)
        _draw_g_means(bars, results)
        _draw_rates(rates, results)
        figure.legend(loc="outside right center")
        style.add_caption(
            figure,
            f"{style.short_name(report.label)}: {report.classifier}, "
            f"{report.repeats} x {report.folds} folds; lines are one standard deviation",
        )
        return style.as_bytes(figure, suffix)


def _draw_g_means(panel: Axes, results: list[Contender]) -> None:
    colours = style.method_colours()
    for y, result in enumerate(results):
        score = result.scores["g_mean"]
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
        panel.text(x, y, f"{score.mean:.3f}", va="center", color=text_colour)
    panel.set_yticks(range(len(results)), [result.title for result in results])
    panel.invert_yaxis()
    panel.set(xlim=(0, 1), title="G-mean")


def _draw_rates(panel: Axes, results: list[Contender]) -> None:
    colours = style.method_colours()
    for result in results:
        tpr, fpr, colour = result.scores["tpr"], result.scores["fpr"], colours[result.method]
        panel.errorbar(
            fpr.mean, tpr.mean, yerr=tpr.sd, xerr=fpr.sd, color=colour, linewidth=0.8, alpha=0.5
        )
        panel.scatter(fpr.mean, tpr.mean, color=colour, s=45, zorder=3, label=result.title)
    panel.set(
        xlabel="false-positive rate",
        ylabel="true-positive rate",
        title="Up and to the left is better",
    )
    panel.set_xlim(left=0)
