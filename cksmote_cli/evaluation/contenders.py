"""The ways of training that `evaluate` compares, and how each is scored on a fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.cross_validation import FoldScorer, FoldScores
from cksmote_cli.evaluation.ratio import choose_inside_fold
from cksmote_cli.options.methods import KMeansOptions, MethodOptions
from cksmote_cli.options.scoring import Metric
from cksmote_cli.options.settings import Settings
from cksmote_cli.options.value_types import AUTO
from cksmote_cli.report.evaluation_model import (
    CLASS_WEIGHTS,
    DUPLICATES,
    NO_RESAMPLING,
    SHRINKING,
    SMOTE,
    TUNED_THRESHOLD,
)

# Among equals the first is preferred: the simplest, or shrinking because it was asked for.
_TITLES = {
    NO_RESAMPLING: "no resampling",
    SHRINKING: "shrinking only",
    TUNED_THRESHOLD: "tuned threshold",
    CLASS_WEIGHTS: "class weights",
    DUPLICATES: "duplicated rows",
    SMOTE: "SMOTE",
}

# What one task gives on a fold: for each of its contenders the scores, or why there are none.
Outcomes = dict[str, FoldScores | DataError]


@dataclass(frozen=True)
class Lineup:
    """The contenders' `titles`, simplest first, and the `tasks` that score them all on a fold.

    `commands` has the method and the settings of those that one of our commands carries out.
    """

    titles: dict[str, str]
    tasks: list[Callable[[FoldScorer], Outcomes]]
    commands: dict[str, tuple[MethodOptions, Settings]]


def line_up(
    given: Sequence[MethodOptions], settings: Settings, metric: Metric, *, shrinks: bool
) -> Lineup:
    """Return the baselines, and each of the `given` methods unless the settings add no rows."""
    names = [NO_RESAMPLING, TUNED_THRESHOLD, CLASS_WEIGHTS]
    tasks: list[Callable[[FoldScorer], Outcomes]] = [
        partial(_score_unchanged, metric),
        _score_class_weights,
    ]
    commands = {}
    if shrinks:
        names.append(SHRINKING)
        tasks.append(_score_shrunk)
        commands[SHRINKING] = type(given[0])(), replace(settings, ratio=0, counts=None)
    if settings.growth_ratio or settings.counts:
        methods = {SMOTE: _plain_smote(given)} | {method.command: method for method in given}
        choosing_metric = metric if settings.ratio == AUTO else None
        for name in (DUPLICATES, *methods):
            names.append(name)
            tasks.append(partial(_score_grown, name, methods.get(name), choosing_metric))
        commands |= {name: (method, settings) for name, method in methods.items()}
    titles = _TITLES | {method.command: method.title for method in given}
    return Lineup({name: titles[name] for name in titles if name in names}, tasks, commands)


def _plain_smote(methods: Sequence[MethodOptions]) -> MethodOptions:
    """Return SMOTE, which is K-means SMOTE with one cluster. It keeps the given neighbours."""
    (given,) = (method for method in methods if isinstance(method, KMeansOptions))
    return KMeansOptions(clusters=1, threshold=0, neighbors=given.neighbors)


def _score_unchanged(metric: Metric, scorer: FoldScorer) -> Outcomes:
    untuned, tuned = scorer.without_resampling(metric)
    return {NO_RESAMPLING: untuned, TUNED_THRESHOLD: tuned}


def _score_class_weights(scorer: FoldScorer) -> Outcomes:
    return {CLASS_WEIGHTS: scorer.with_class_weights()}


def _score_shrunk(scorer: FoldScorer) -> Outcomes:
    return {SHRINKING: scorer.with_resampling(None, scorer.data.targets.without_growth())}


def _score_grown(
    name: str, method: MethodOptions | None, choosing_metric: Metric | None, scorer: FoldScorer
) -> Outcomes:
    """`choosing_metric` is given under `--ratio auto`."""
    try:
        if choosing_metric is None:
            return {name: scorer.with_resampling(method)}
        ratio = choose_inside_fold(scorer, method, choosing_metric)
        scores = scorer.with_resampling(method, scorer.data.targets.at_ratio(ratio))
        return {name: replace(scores, ratio=ratio)}
    except DataError as error:
        return {name: error}
