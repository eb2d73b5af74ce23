"""Tune a decision threshold.

The class with the highest probability is predicted, after each class's probability has been
multiplied by a factor. With two classes that is a threshold, and it also works for more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.evaluation import metrics
from cksmote_cli.evaluation.metrics import POSITIVE_CLASS
from cksmote_cli.options.rounding import to_significant_digits
from cksmote_cli.options.scoring import Metric

# For two classes, the thresholds that are tried run from this part of the smaller class's share up
# to the highest, evenly in log-odds. They are rounded, so that the reported one is the one scored.
_LOWEST_PART_OF_SHARE = 0.25
_HIGHEST_THRESHOLD = 0.9
_N_THRESHOLDS = 50
_THRESHOLD_DIGITS = 2
# For more classes, each probability is divided by its class's size to one of these powers.
_SIZE_POWERS = np.linspace(0, 1.5, 31)


@dataclass(frozen=True)
class DecisionRule:
    """For two classes, the probability above which the smaller is predicted. For more, factors."""

    threshold: float | None = None
    positive_class: str | None = None
    multipliers: dict[str, float] | None = None


def best_multipliers(
    truth: IntArray,
    probabilities: FloatArray,
    sample_weight: FloatArray,
    *,
    class_sizes: FloatArray,
    metric: Metric,
) -> FloatArray:
    """Return the factor for each class under which (n, classes) `probabilities` score best."""
    candidates, scores = _candidates(class_sizes.clip(min=1)), []
    for multipliers in candidates:
        predicted = (probabilities * multipliers).argmax(axis=1)
        by_class = metrics.decision_scores(
            truth, predicted, sample_weight, n_classes=len(class_sizes)
        )
        scores.append(metrics.overall(by_class)[metric.for_decisions.key])
    return np.asarray(candidates[np.argmax(scores)])


def typical_rule(by_fold: FloatArray, class_names: Sequence[str]) -> DecisionRule:
    """Return the median of the (folds, classes) factors that the folds have chosen."""
    factors = np.quantile(by_fold, 0.5, axis=0, method="lower")
    if len(class_names) > 2:
        return DecisionRule(multipliers=dict(zip(class_names, map(_rounded, factors), strict=True)))
    return DecisionRule(_rounded(factors[0] / factors.sum()), class_names[POSITIVE_CLASS])


def _candidates(class_sizes: FloatArray) -> FloatArray:
    """Return (candidates, classes) factors. Those that change least come first, and win a tie."""
    if len(class_sizes) > 2:
        return np.asarray((class_sizes[0] / class_sizes) ** _SIZE_POWERS[:, None])
    lowest = _LOWEST_PART_OF_SHARE * class_sizes[POSITIVE_CLASS] / class_sizes.sum()
    log_odds = np.linspace(logit(lowest), logit(_HIGHEST_THRESHOLD), _N_THRESHOLDS)
    thresholds = [_rounded(expit(each)) for each in sorted([0.0, *log_odds], key=abs)]
    return np.array([[1, (1 - threshold) / threshold] for threshold in thresholds])


def _rounded(value: float) -> float:
    return to_significant_digits(value, _THRESHOLD_DIGITS)
