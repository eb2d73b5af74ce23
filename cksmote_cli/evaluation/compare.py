"""`evaluate`: score each way of training on the same folds, and report which to use."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.classifiers import TITLES
from cksmote_cli.evaluation.contenders import line_up
from cksmote_cli.evaluation.cross_validation import FoldScores, run_on_folds
from cksmote_cli.evaluation.data import prepare_for_folds, scoring_data
from cksmote_cli.evaluation.folds import outer_folds
from cksmote_cli.evaluation.metrics import POSITIVE_CLASS
from cksmote_cli.evaluation.next_step import next_step
from cksmote_cli.evaluation.threshold import typical_rule
from cksmote_cli.evaluation.verdict import Comparison, cost_of_shrinking, decide
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions, ModelOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.report.build import kept_together
from cksmote_cli.report.evaluation_model import (
    CLASS_SCORES,
    SCORE_TITLES,
    TUNED_THRESHOLD,
    Contender,
    EvaluationReport,
    Finding,
    Score,
)
from cksmote_cli.report.next_command import NextCommand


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
    outer = outer_folds(data, options)
    lineup = line_up(methods, settings, options.metric, shrinks=data.targets.kept_share < 1)
    by_task = run_on_folds(
        lineup.tasks,
        data,
        outer.folds,
        classifier=options.classifier,
        executor=dataset.executor,
        title="Training models",
    )
    results, errors = _by_contender([outcomes for by_fold in by_task for outcomes in by_fold])

    comparison = Comparison(
        scores={name: _as_arrays(results[name]) for name in lineup.titles if name in results},
        titles=lineup.titles,
        metric=options.metric.key,
        test=outer.paired_test,
        n_rarest_rows=int(np.bincount(data.classes).min()),
        shrinks_scored_rows=data.shrinks_scored_rows,
    )
    verdict = decide(comparison)
    multipliers = [each.multipliers for each in results[TUNED_THRESHOLD]]
    rule = typical_rule(np.array(multipliers), data.class_names)
    table, label = dataset.table, prepared.classes.label
    command = None
    if verdict.choice in lineup.commands:
        method, chosen_settings = lineup.commands[verdict.choice]
        model = ModelOptions(classifier=options.classifier, metric=options.metric)
        chosen = replace(next_command, settings=chosen_settings)
        command = chosen.balance(method, label.index, model=model)
    return EvaluationReport(
        input=table.name,
        label=label.name,
        classes=prepared.classes.sizes_by_name,
        positive_class=data.class_names[POSITIVE_CLASS] if data.n_classes == 2 else None,
        rows_used=len(data.classes),
        classifier=TITLES[options.classifier],
        metric=options.metric.key,
        folds=options.folds,
        repeats=outer.n_repeats,
        time=settings.time,
        results=[
            _summarize(name, title, results[name], data.class_names)
            if name in results
            else Contender(name, title, scores={}, error=errors[name])
            for name, title in lineup.titles.items()
        ],
        decision_threshold=rule.threshold,
        class_multipliers=rule.multipliers,
        finding=verdict.finding,
        best=verdict.choice if verdict.finding is Finding.GAIN else None,
        verdict=" ".join([verdict.sentence, *cost_of_shrinking(comparison)]),
        next_step=next_step(verdict, comparison, rule, label.name),
        command=command,
        notes=[*table.notes, *data.notes, *prepared.grouping.notes],
        warnings=[*prepared.warnings, *data.warnings, *outer.warnings],
        kept_together=kept_together(prepared.grouping, table.schema.names),
    )


def _by_contender(
    all_outcomes: Sequence[Mapping[str, FoldScores | DataError]],
) -> tuple[dict[str, list[FoldScores]], dict[str, str]]:
    """Return the results of the contenders that ran on every fold, and the others' first errors."""
    results: dict[str, list[FoldScores]] = {}
    errors: dict[str, str] = {}
    for outcomes in all_outcomes:
        for name, outcome in outcomes.items():
            if isinstance(outcome, DataError):
                errors.setdefault(name, str(outcome))
            else:
                results.setdefault(name, []).append(outcome)
    return {name: by_fold for name, by_fold in results.items() if name not in errors}, errors


def _as_arrays(by_fold: Sequence[FoldScores]) -> dict[str, FloatArray]:
    return {key: np.array([fold.overall[key] for fold in by_fold]) for key in SCORE_TITLES}


def _summarize(
    name: str, title: str, by_fold: Sequence[FoldScores], class_names: Sequence[str]
) -> Contender:
    class_scores = {}
    for index, class_name in enumerate(class_names):
        if tested := [fold for fold in by_fold if not np.isnan(fold.by_class["tpr"][index])]:
            class_scores[class_name] = {
                key: float(np.mean([fold.by_class[key][index] for fold in tested]))
                for key in CLASS_SCORES
            }
    return Contender(
        name,
        title,
        scores={
            key: Score(mean=float(values.mean()), sd=float(values.std(ddof=1)))
            for key, values in _as_arrays(by_fold).items()
        },
        class_scores=class_scores,
        ratios=[fold.ratio for fold in by_fold if fold.ratio is not None],
    )
