"""`evaluate`: score each way of training on the same folds, and report which to use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.classifiers import TITLES
from cksmote_cli.evaluation.cross_validation import FoldScorer
from cksmote_cli.evaluation.data import ScoringData, prepare_for_folds, scoring_data
from cksmote_cli.evaluation.folds import Fold, scorable_folds
from cksmote_cli.evaluation.metrics import Scores
from cksmote_cli.evaluation.verdict import NO_RESAMPLING, TUNED_THRESHOLD, recommend
from cksmote_cli.options.methods import KMeansOptions, MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.report.build import kept_together
from cksmote_cli.report.evaluation_model import SCORE_TITLES, Contender, EvaluationReport, Score
from cksmote_cli.report.next_command import NextCommand

_SMOTE = "smote"
_BASELINE_TITLES = {
    NO_RESAMPLING: "no resampling",
    TUNED_THRESHOLD: "tuned threshold",
    _SMOTE: "SMOTE",
}


@dataclass(frozen=True)
class _FoldResult:
    """The scores of each contender on one fold, and the errors of those that have none."""

    scores: dict[str, Scores]
    errors: dict[str, str]


def evaluate(
    dataset: Dataset,
    methods: Sequence[MethodOptions],
    settings: Settings,
    options: CrossValidationOptions,
    next_command: NextCommand,
) -> EvaluationReport:
    """Cross-validate the baselines and each of the `methods`, and return the report."""
    prepared = prepare_for_folds(dataset, settings, options)
    data = scoring_data(prepared, options.folds)
    folds, fold_warnings = scorable_folds(data, options.folds, options.repeats)
    samplers = {_SMOTE: _plain_smote(methods)} | {method.command: method for method in methods}
    titles = _BASELINE_TITLES | {method.command: method.title for method in methods}

    scoring = dataset.executor.map_here(partial(_score_fold, data, samplers, options), folds)
    by_fold = list(dataset.executor.watch(scoring, "Scoring folds", len(folds)))
    contenders = [_summarize(name, title, by_fold) for name, title in titles.items()]

    deciding_scores = {
        each.method: np.array([fold.scores[each.method][options.metric.key] for fold in by_fold])
        for each in contenders
        if each.error is None
    }
    scored_samplers = [name for name in samplers if name in deciding_scores]
    best_sampler = max(scored_samplers, key=lambda name: deciding_scores[name].mean(), default=None)
    recommendation = recommend(
        deciding_scores,
        best_sampler,
        titles=titles,
        metric_title=SCORE_TITLES[options.metric.key],
        n_folds=options.folds,
    )

    table, label = dataset.table, prepared.classes.label
    return EvaluationReport(
        input=table.name,
        label=label.name,
        classes=prepared.classes.sizes_by_name,
        positive_class=data.class_names[1] if len(data.class_names) == 2 else None,
        rows_used=len(data.classes),
        classifier=TITLES[options.classifier],
        metric=options.metric.key,
        folds=options.folds,
        repeats=options.repeats,
        results=contenders,
        best=recommendation.winner,
        verdict=recommendation.sentence,
        command=next_command.balance(samplers[best_sampler], label.index) if best_sampler else None,
        notes=[*table.notes, *data.notes, *prepared.grouping.notes],
        warnings=[*prepared.warnings, *data.warnings, *fold_warnings],
        kept_together=kept_together(prepared.grouping, table.schema.names),
    )


def _plain_smote(methods: Sequence[MethodOptions]) -> MethodOptions:
    """Return SMOTE, which is K-means SMOTE with one cluster. It keeps the given neighbours."""
    (given,) = (method for method in methods if isinstance(method, KMeansOptions))
    return KMeansOptions(clusters=1, threshold=0, neighbors=given.neighbors)


def _score_fold(
    data: ScoringData,
    samplers: Mapping[str, MethodOptions],
    options: CrossValidationOptions,
    fold: Fold,
) -> _FoldResult:
    scorer = FoldScorer(data, fold, options.classifier)
    untuned, tuned = scorer.without_resampling(options.metric)
    scores, errors = {NO_RESAMPLING: untuned, TUNED_THRESHOLD: tuned}, {}
    for name, sampler in samplers.items():
        try:
            scores[name] = scorer.with_resampling(sampler)
        except DataError as error:
            errors[name] = str(error)
    return _FoldResult(scores, errors)


def _summarize(name: str, title: str, by_fold: list[_FoldResult]) -> Contender:
    """Return a contender's scores over all folds, or its first error."""
    for fold in by_fold:
        if name in fold.errors:
            return Contender(name, title, scores={}, error=fold.errors[name])
    scores = {}
    for key in SCORE_TITLES:
        values = np.array([fold.scores[name][key] for fold in by_fold])
        scores[key] = Score(mean=float(values.mean()), sd=float(values.std(ddof=1)))
    return Contender(name, title, scores)
