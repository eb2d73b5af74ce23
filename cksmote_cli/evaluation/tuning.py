"""`--tune`: choose a method's settings by cross-validation on the training rows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.evaluation.cross_validation import FoldScorer
from cksmote_cli.evaluation.data import ScoringData, prepare_for_folds, scoring_data
from cksmote_cli.evaluation.folds import Fold, scorable_folds
from cksmote_cli.evaluation.metrics import standard_error
from cksmote_cli.options.declaration import given_values
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.pipeline.split.holdout import refuse_own_output


@dataclass(frozen=True)
class Tuned:
    """The best plan, and the rows that were kept together. Its options, as flags, make it again."""

    plan: SamplingPlan
    grouping: Grouping


def tune(plan: SamplingPlan, options: CrossValidationOptions) -> Tuned:
    """Try settings around those of `plan`, and return it unless one of them is surely better."""
    prepared = plan.prepared
    dataset, label = prepared.dataset, prepared.classes.label
    settings = replace(prepared.settings, label=label.index)
    if not plan.class_plans:
        # There is nothing to tune, perhaps because the table is an output of ours.
        warnings = refuse_own_output(dataset, label, settings)
        return Tuned(_with_warnings(plan, warnings), prepared.grouping)

    for_folds = prepare_for_folds(dataset, settings, options)
    data = scoring_data(for_folds, options.folds)
    folds, fold_warnings = scorable_folds(data, options.folds, options.repeats)
    candidates = _candidates(plan)
    scoring = dataset.executor.map_here(partial(_score_fold, data, candidates, options), folds)
    scores = np.array(list(dataset.executor.watch(scoring, "Tuning", len(folds)))).T

    best = plan
    for index in _better_than_first(scores, options.folds):
        with suppress(DataError):  # it may work on every fold, but not on the whole table
            best = api.plan_new_rows(prepared, candidates[index])
            break
    warnings = [
        f"--tune: {warning}"
        for warning in (*for_folds.grouping.warnings, *data.warnings, *fold_warnings)
        if warning not in plan.warnings
    ]
    # A split's grouping covers the whole table, and that of the folds only the training rows.
    grouping = prepared.grouping if prepared.n_held_out else for_folds.grouping
    return Tuned(_with_warnings(best, warnings), grouping)


def _candidates(plan: SamplingPlan) -> list[MethodOptions]:
    """Return the plan's options, and then others around those chosen for the rarest class.

    What the user has given stays as it is.
    """
    rarest_class = max(plan.class_plans)  # classes are numbered largest first
    given = given_values(plan.options)
    tried, candidates = [given], [plan.options]
    for change in plan.options.tuning_grid(plan.class_plans[rarest_class].settings):
        values = change | given
        if values not in tried:
            tried.append(values)
            with suppress(UsageError):  # the change contradicts a given value
                candidates.append(plan.options.from_values(values))
    return candidates


def _score_fold(
    data: ScoringData, candidates: list[MethodOptions], options: CrossValidationOptions, fold: Fold
) -> list[float]:
    """Return the score of each candidate, which is NaN if it fails."""
    scorer, scores = FoldScorer(data, fold, options.classifier), []
    for candidate in candidates:
        try:
            scores.append(scorer.with_resampling(candidate)[options.metric.key])
        except DataError:
            scores.append(np.nan)
    return scores


def _better_than_first(scores: FloatArray, n_folds: int) -> list[int]:
    """Return the rows of (candidates, folds) `scores` that surely beat the first, best first.

    The best of many noisy scores flatters itself, so a gain counts less its standard error.
    """
    gains = scores - np.nan_to_num(scores[0])
    sure_gains = np.array([gain.mean() - standard_error(gain, n_folds) for gain in gains])
    ranking: list[int] = np.argsort(-np.nan_to_num(sure_gains, nan=-np.inf), kind="stable").tolist()
    return ranking[: ranking.index(0)]


def _with_warnings(plan: SamplingPlan, warnings: list[str]) -> SamplingPlan:
    return replace(plan, warnings=tuple(dict.fromkeys([*plan.warnings, *warnings])))
