"""`evaluate`: score each way of training on the same folds, and say which to use."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.classifiers import TITLES
from cksmote_cli.evaluation.folds import Bench, Fold, Scores
from cksmote_cli.evaluation.metrics import beats
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.study import choose_label
from cksmote_cli.report.model import SCORE_TITLES, Contender, EvaluationReport, Score
from cksmote_cli.settings import CanopyOptions, KMeansOptions, MethodOptions, Settings, Trial

_TITLES = {
    "none": "no resampling",
    "threshold": "tuned threshold",
    "smote": "SMOTE",
    KMeansOptions.command: KMeansOptions.title,
    CanopyOptions.command: CanopyOptions.title,
}


def _score_fold(samplers: dict[str, MethodOptions], fold: Fold) -> dict[str, Scores | str]:
    """The scores of each contender, or why it failed."""
    found: dict[str, Scores | str] = dict(zip(("none", "threshold"), fold.untouched(), strict=True))
    for name, options in samplers.items():
        try:
            found[name] = fold.resampled(options)
        except DataError as error:
            found[name] = str(error)
    return found


def evaluate(
    dataset: Dataset,
    methods: tuple[KMeansOptions, CanopyOptions],
    settings: Settings,
    trial: Trial,
    suggest: Callable[[MethodOptions, str], str],
) -> EvaluationReport:
    label = choose_label(dataset, settings)
    bench, studied = Bench.of(dataset, label, settings, trial)
    smote = KMeansOptions(clusters=1, threshold=0, neighbors=methods[0].neighbors)
    samplers: dict[str, MethodOptions] = {"smote": smote} | {
        options.command: options for options in methods
    }
    folds, warnings = bench.folds()
    executor = dataset.executor
    by_fold = list(
        executor.watch(
            executor.map_here(partial(_score_fold, samplers), folds), "Scoring folds", len(folds)
        )
    )

    results, deciding = [], {}
    for name, title in _TITLES.items():
        scored = [found for fold in by_fold if isinstance(found := fold[name], dict)]
        if len(scored) < len(by_fold):
            error = next(found for fold in by_fold if isinstance(found := fold[name], str))
            results.append(Contender(name, title, {}, bench.with_names(error)))
            continue
        values = {score: np.array([found[score] for found in scored]) for score in SCORE_TITLES}
        results.append(
            Contender(
                name,
                title,
                {k: Score(float(v.mean()), float(v.std(ddof=1))) for k, v in values.items()},
            )
        )
        deciding[name] = values[trial.metric.key]

    sampler = max(
        (name for name in samplers if name in deciding),
        key=lambda n: deciding[n].mean(),
        default=None,
    )
    best, verdict = reach_verdict(deciding, sampler, trial)
    return EvaluationReport(
        input=dataset.table.name,
        label=label.name,
        classes=dict(zip(studied.classes.names, studied.classes.sizes.tolist(), strict=True)),
        positive_class=bench.names[1] if len(bench.names) == 2 else None,
        rows_used=len(bench.classes),
        classifier=TITLES[trial.classifier],
        metric=trial.metric.key,
        folds=trial.folds,
        repeats=trial.repeats,
        results=results,
        best=best,
        verdict=verdict,
        command=sampler and suggest(samplers[sampler], dataset.argument_for(label.index)),
        notes=[*dataset.notes, *bench.notes, *bench.grouping.notes],
        warnings=studied.warnings + dataset.warnings + warnings,
        kept_together=bench.grouping.report,
    )


def reach_verdict(
    scores: dict[str, np.ndarray], sampler: str | None, trial: Trial
) -> tuple[str | None, str]:
    """The winner, if there is one beyond noise, and a sentence. `sampler` is the best sampler."""
    metric = SCORE_TITLES[trial.metric.key]

    def wins(first: str, second: str) -> bool:
        return beats(scores[first], scores[second], trial.folds)

    def gain(name: str) -> str:
        return f"{metric} {scores[name].mean():.3f} against {scores['none'].mean():.3f}"

    anyway = " To balance all the same:" if sampler else ""
    if sampler and wins(sampler, "none"):
        title = _TITLES[sampler]
        if wins(sampler, "threshold"):
            return (
                sampler,
                f"Balancing helps: {title} gives {gain(sampler)}, and beats a tuned threshold. "
                "Run:",
            )
        if scores[sampler].mean() >= scores["threshold"].mean() or not wins("threshold", "none"):
            return (
                sampler,
                f"{title} helps ({gain(sampler)}), "
                "but no more than a tuned decision threshold would. To balance:",
            )
    if wins("threshold", "none"):
        return (
            "threshold",
            f"Tune the decision threshold instead of balancing: {gain('threshold')}.{anyway}",
        )
    return (
        None,
        f"No method is better beyond noise than leaving the table as it is, by {metric}.{anyway}",
    )
