"""`--tune`: choose a method's settings by cross-validation on the training rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.folds import Bench, Fold
from cksmote_cli.evaluation.metrics import standard_error
from cksmote_cli.pipeline.balance import BalancePlan
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.grouping.scan import scan_rows
from cksmote_cli.pipeline.own_output import check_not_balanced
from cksmote_cli.pipeline.plan import Plan, make_plan
from cksmote_cli.settings import KMeansOptions, MethodOptions, Settings, Trial, given_options


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _candidates(plan: Plan) -> Iterator[MethodOptions]:
    """Settings around those that `auto` chose for the rarest class. What the user gave stays."""
    chosen = plan.growths[max(plan.growths)].settings
    grid: list[dict[str, Any]]
    if isinstance(plan.options, KMeansOptions):
        n_clusters = int(chosen["clusters"])
        grid = [
            {
                "clusters": max(round(times * n_clusters), 1),
                "threshold": _rounded(strictness * chosen["threshold"]),
            }
            for times, strictness in product((0.5, 1, 3), (0.25, 1, 3))
        ]
        grid += [{"density_exponent": exponent} for exponent in (0.0, "features")]
    else:
        grid = [
            {"t1": _rounded(apart * times * chosen["t2"]), "t2": _rounded(times * chosen["t2"])}
            for times, apart in product((0.5, 0.7, 1, 1.5, 2.5), (1.2, 2))
        ]
    for change in grid:
        merged = change | given_options(plan.options)
        if merged.get("t1", np.inf) > merged.get("t2", 0):
            yield replace(plan.options, **merged)


def _score(metric: str, candidates: list[MethodOptions], fold: Fold) -> list[float]:
    def score(options: MethodOptions) -> float:
        try:
            return fold.resampled(options)[metric]
        except DataError:
            return np.nan

    return [score(options) for options in candidates]


def tune(dataset: Dataset, plan: BalancePlan, settings: Settings, trial: Trial) -> BalancePlan:
    """The plan under the best settings. Its options, given as flags, make the same plan."""
    label = plan.study.classes.label
    if not plan.growths:
        # There is nothing to tune, perhaps because the table is an output of ours.
        scan = scan_rows(dataset, label, settings)
        return BalancePlan.of(plan, plan.grouping, check_not_balanced(dataset, scan, settings))
    bench, _ = Bench.of(dataset, label, settings, trial)
    folds, fold_warnings = bench.folds()
    best = _best_plan(dataset, plan, folds, settings, trial)
    warnings = plan.warnings + [
        f"--tune: {warning}" for warning in fold_warnings if warning not in plan.warnings
    ]
    # A split's grouping covers the whole table, and that of the folds only the training rows.
    return BalancePlan.of(best, plan.grouping if dataset.held_out else bench.grouping, warnings)


def _best_plan(
    dataset: Dataset, plan: Plan, folds: list[Fold], settings: Settings, trial: Trial
) -> Plan:
    """Return the plan of the candidate that surely beats `plan` on the folds, or else `plan`."""
    candidates = list(dict.fromkeys([plan.options, *_candidates(plan)]))
    scoring = dataset.executor.map_here(partial(_score, trial.metric.key, candidates), folds)
    scores = np.array(list(dataset.executor.watch(scoring, "Tuning", len(folds)))).T

    # The best of many noisy scores flatters itself, so a gain counts less its standard error.
    gains = scores - np.nan_to_num(scores[0])
    sure_gain = np.array([gain.mean() - standard_error(gain, trial.folds) for gain in gains])
    for at in np.argsort(-np.nan_to_num(sure_gain, nan=-np.inf), kind="stable"):
        if candidates[at] == plan.options:
            break
        with suppress(DataError):  # it may pass on every fold, but not on the whole table
            return make_plan(dataset, plan.study, candidates[at], settings)
    return plan
