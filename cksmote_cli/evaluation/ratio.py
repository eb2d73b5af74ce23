"""`--ratio auto`: which ratios to try, and which of them to take."""

from collections.abc import Mapping

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.cross_validation import FoldScorer, FoldScores
from cksmote_cli.evaluation.folds import inner_folds
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import Metric

RATIOS = (0.01, 0.03, 0.1, 0.25, 0.5, 1.0)
# The ratio that stands when cross-validation cannot choose.
DEFAULT_RATIO = 1.0
# A ratio below 1 is tried only if it makes the smallest class this many times as large.
_MIN_GROWTH = 1.25


def candidate_ratios(class_sizes: IntArray) -> list[float]:
    """Return 0 and the ratios that add rows to classes of these sizes, in rising order."""
    share = class_sizes.min() / class_sizes.max()
    lower = [ratio for ratio in RATIOS[:-1] if ratio >= _MIN_GROWTH * share]
    return [0.0, *lower, RATIOS[-1]]


def best_ratio(scores: Mapping[float, FloatArray]) -> float:
    """Return the ratio with the highest mean score, and of equals the one with the fewest new rows.

    No ratio is privileged, so no test of significance is needed: the best guess is the choice.
    """
    return max(sorted(scores), key=lambda ratio: scores[ratio].mean(), default=DEFAULT_RATIO)


def choose_inside_fold(scorer: FoldScorer, method: MethodOptions | None, metric: Metric) -> float:
    """Choose a ratio on folds of the scorer's training rows, so that its test rows have no say."""
    data, ratios = scorer.data, candidate_ratios(scorer.data.kept_sizes)
    by_fold = []
    for fold in inner_folds(data, scorer.fold.train):
        inner = FoldScorer(data, fold, scorer.classifier)
        by_fold.append([try_resampling(method, ratio, inner) for ratio in ratios])
    by_ratio = dict(zip(ratios, zip(*by_fold, strict=True), strict=False))
    return best_ratio(
        {
            ratio: np.array([each.overall[metric.key] for each in results if each])
            for ratio, results in by_ratio.items()
            if all(results)
        }
    )


def try_resampling(
    method: MethodOptions | None, ratio: float, scorer: FoldScorer
) -> FoldScores | None:
    """Return the scores after resampling, or None if the method fails on this fold."""
    try:
        return scorer.with_resampling(method, scorer.data.targets.at_ratio(ratio))
    except DataError:
        return None
