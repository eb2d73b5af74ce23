"""Score ratios and settings on folds of the training rows, and pick the best."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.evaluation.cross_validation import run_on_folds
from cksmote_cli.evaluation.data import prepare_for_folds, scoring_data
from cksmote_cli.evaluation.folds import outer_folds
from cksmote_cli.evaluation.ratio import DEFAULT_RATIO, best_ratio, candidate_ratios, try_resampling
from cksmote_cli.options.declaration import given_values
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan

_NO_SIGNAL = "The models are not surely better than guessing, so the defaults stay."


class Search:
    """Scores candidates on the same folds of a table's training rows, and gathers `warnings`."""

    def __init__(self, prepared: PreparedTable, options: CrossValidationOptions) -> None:
        settings = replace(prepared.settings, label=prepared.classes.label.index)
        for_folds = prepare_for_folds(prepared.dataset, settings, options)
        self._options, self._executor = options, prepared.dataset.executor
        self._data = scoring_data(for_folds, options.folds)
        self._outer = outer_folds(self._data, options)
        self.grouping = for_folds.grouping
        self.warnings = [*self.grouping.warnings, *self._data.warnings, *self._outer.warnings]

    def choose_ratio(self, method: MethodOptions) -> float:
        ratios = candidate_ratios(self._data.kept_sizes)
        scores = self._score([(method, ratio) for ratio in ratios], "Choosing the ratio")
        if not scores:
            return DEFAULT_RATIO
        return best_ratio({ratios[index]: by_fold for index, by_fold in scores.items()})

    def choose_settings(self, plan: SamplingPlan) -> SamplingPlan:
        """Try settings around those of `plan`, and return it unless one is surely better."""
        methods, ratio = _candidates(plan), plan.prepared.settings.growth_ratio
        if len(methods) == 1:
            return plan
        scores = self._score([(method, ratio) for method in methods], "Tuning")
        baseline = scores.pop(0, 0.0)  # any settings that work beat those that fail on a fold
        gains = {index: self._outer.paired_test.gain(scores[index], baseline) for index in scores}
        sure = [index for index, gain in gains.items() if gain.is_sure(len(gains))]
        for index in sorted(sure, key=lambda index: -gains[index].mean):
            with suppress(DataError):  # it may work on every fold, but not on the whole table
                return api.plan_new_rows(plan.prepared, methods[index])
        return plan

    def _score(
        self, candidates: Sequence[tuple[MethodOptions, float]], title: str
    ) -> dict[int, FloatArray]:
        """Return the scores by fold of each candidate that works on all folds, by its position.

        There are none if the models may be guessing, because scores then reward mere eagerness.
        """
        results = run_on_folds(
            [partial(try_resampling, method, ratio) for method, ratio in candidates],
            self._data,
            self._outer.folds,
            classifier=self._options.classifier,
            executor=self._executor,
            title=title,
        )
        scores, roc_aucs = {}, []
        for index, by_fold in enumerate(results):
            if all(by_fold):
                overall = [each.overall for each in by_fold if each]
                scores[index] = np.array([each[self._options.metric.key] for each in overall])
                roc_aucs.append(np.array([each["roc_auc"] for each in overall]))
        if scores and not self._outer.paired_test.gain_over_chance(roc_aucs).is_sure():
            self.warnings.append(_NO_SIGNAL)
            return {}
        return scores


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
