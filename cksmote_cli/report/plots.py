"""Pictures of what balancing does and of how it scores. Needs the `plot` extra."""

import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from cksmote_cli.messages import printable
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.report.model import Contender, EvaluationReport
from cksmote_cli.report.scatter_data import Outcome, Scene, scene_of

# The Okabe-Ito colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_OTHERS, _OUTLINE = "#BFC3C7", "#333333"
METHOD_COLOURS = {
    "none": "#8A8F94",
    "threshold": "#E69F00",
    "smote": "#CC79A7",
    "kmeans-smote": "#0072B2",
    "ck-smote": "#009E73",
}
# A name such as $x$ stays text, and the same run gives the same SVG.
STYLE = {
    "text.parse_math": False,
    "svg.hashsalt": "cksmote",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "legend.frameon": False,
}


def as_bytes(figure: Figure, suffix: str) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        metadata = {"Date": None} if suffix == ".svg" else None
        figure.savefig(picture, format=suffix.lstrip("."), dpi=130, metadata=metadata)
    return picture.getvalue()


def _short(name: str) -> str:
    return printable(name if len(name) <= 30 else f"{name[:16]}...{name[-11:]}")


def draw_new_rows(plans: list[SamplingPlan], suffix: str) -> bytes:
    scene = scene_of(plans)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        n_panels = 1 + len(scene.outcomes)
        figure = Figure(figsize=(4.4 * n_panels + 0.4, 4.6), layout="constrained")
        panels = figure.subplots(1, n_panels, sharex=True, sharey=True, squeeze=False)[0]
        for panel, outcome in zip(panels, [None, *scene.outcomes], strict=True):
            _draw_panel(panel, scene, outcome)
        panels[0].set_ylabel(_short(scene.axes[1]))
        _frame(panels[0], scene)
        entries = _legend(scene)
        n_columns = (
            45
            * n_panels
            // (8 + max((len(str(entry.get_label())) for entry in entries), default=0))
        )
        figure.legend(
            handles=entries,
            loc="outside lower center",
            ncols=n_columns,
            handletextpad=0.2,
            columnspacing=1.2,
        )
        figure.suptitle(scene.caption, fontsize=9, color="#555555")
        return as_bytes(figure, suffix)


def _colours(scene: Scene, classes: np.ndarray, *, new: bool = False) -> list[str]:
    """With one class to grow, its new rows get a colour of their own."""
    shift = new and len(scene.grown) == 1
    colour = {which: _COLOURS[(at + shift) % len(_COLOURS)] for at, which in enumerate(scene.grown)}
    return [colour[which] for which in classes.tolist()]


def _draw_panel(panel: Axes, scene: Scene, outcome: Outcome | None) -> None:
    is_grown = np.isin(scene.classes, scene.grown)
    size = float(np.clip(3000 / max(is_grown.sum(), 1), 5, 18))
    _scatter(panel, scene.points[~is_grown], s=7, c=_OTHERS, linewidths=0)
    if outcome is not None:
        colours = _colours(scene, outcome.classes, new=True)
        _scatter(panel, outcome.points, s=9, c=colours, marker="+", linewidths=0.6, alpha=0.55)
        for rows in outcome.clusters:
            panel.add_patch(
                Polygon(_outline(rows), fill=False, edgecolor=_OUTLINE, linewidth=0.7, zorder=3)
            )
    colours = _colours(scene, scene.classes[is_grown])
    _scatter(
        panel,
        scene.points[is_grown],
        s=size,
        c=colours,
        edgecolors="white",
        linewidths=0.3,
        zorder=2,
    )
    panel.set_title("Before" if outcome is None else f"After {outcome.title}")
    panel.set_xlabel(_short(scene.axes[0]))


def _scatter(panel: Axes, points: np.ndarray, **style: Any) -> None:
    panel.scatter(points[:, 0], points[:, 1], **style)


def _outline(points: np.ndarray) -> np.ndarray:
    from scipy.spatial import ConvexHull, QhullError

    try:
        return np.asarray(points[ConvexHull(points).vertices])
    except QhullError:  # fewer than three rows, or all in a line
        return points


def _frame(panel: Axes, scene: Scene) -> None:
    """A few far-out rows do not get to squeeze the rest into a corner."""
    grown = scene.points[np.isin(scene.classes, scene.grown)]
    groups = [
        np.quantile(points, [0.004, 0.996], axis=0)
        for points in (scene.points, grown)
        if len(points)
    ]
    low, high = np.min(groups, axis=(0, 1)), np.max(groups, axis=(0, 1))
    margin = np.where(high > low, 0.1 * (high - low), 1)
    panel.set(
        xlim=(low[0] - margin[0], high[0] + margin[0]),
        ylim=(low[1] - margin[1], high[1] + margin[1]),
    )


def _legend(scene: Scene) -> list[Line2D]:
    def entry(name: str, colour: str, marker: str = "o") -> Line2D:
        # Matplotlib hides a label that starts with an underscore.
        return Line2D([], [], color=colour, marker=marker, linestyle="", label=f" {_short(name)}")

    others = [name for which, name in enumerate(scene.names) if which not in scene.grown]
    shown = scene.grown[: len(_COLOURS)]
    entries = [entry(others[0] if len(others) == 1 else "other classes", _OTHERS)] if others else []
    entries += [
        entry(scene.names[which], colour) for which, colour in zip(shown, _COLOURS, strict=False)
    ]
    if scene.grown:
        entries.append(entry("new rows", _COLOURS[1] if len(shown) == 1 else _OUTLINE, "+"))
        entries.append(Line2D([], [], color=_OUTLINE, linewidth=0.7, label=" busiest clusters"))
    return entries


def draw_scores(report: EvaluationReport, suffix: str) -> bytes:
    """G-mean bars, and true against false positives."""
    results = [result for result in report.results if not result.error]
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(10.4, 3.8), layout="constrained")
        bars, rates = figure.subplots(1, 2)
        for place, result in enumerate(results):
            _draw_contender(bars, rates, place, result)
        bars.set_yticks(range(len(results)), [result.title for result in results])
        bars.invert_yaxis()
        bars.set(xlim=(0, 1), title="G-mean")
        rates.set(
            xlabel="false-positive rate",
            ylabel="true-positive rate",
            title="Up and to the left is better",
        )
        rates.set_xlim(left=0)
        figure.legend(loc="outside right center")
        caption = (
            f"{_short(report.label)}: {report.classifier}, "
            f"{report.repeats} x {report.folds} folds; lines are one standard deviation"
        )
        figure.suptitle(caption, fontsize=9, color="#555555")
        return as_bytes(figure, suffix)


def _draw_contender(bars: Axes, rates: Axes, place: int, result: Contender) -> None:
    colour = METHOD_COLOURS[result.method]
    g_mean, tpr, fpr = (result.scores[name] for name in ("g_mean", "tpr", "fpr"))
    bars.barh(
        place, g_mean.mean, xerr=g_mean.sd, color=colour, height=0.65, error_kw={"elinewidth": 0.8}
    )
    is_short = g_mean.mean - g_mean.sd < 0.12
    at = g_mean.mean + g_mean.sd + 0.02 if is_short else 0.02
    bars.text(at, place, f"{g_mean.mean:.3f}", va="center", color=_OUTLINE if is_short else "white")
    rates.errorbar(fpr.mean, tpr.mean, tpr.sd, fpr.sd, color=colour, linewidth=0.8, alpha=0.5)
    rates.scatter(fpr.mean, tpr.mean, color=colour, s=45, zorder=3, label=result.title)
