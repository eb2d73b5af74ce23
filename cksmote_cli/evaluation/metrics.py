"""Scores for imbalanced classes. Classes are numbered largest first."""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from cksmote_cli.array_types import FloatArray, IntArray

Scores = dict[str, float]
# An entry for each class, which is NaN if no test row has that class.
ClassScores = dict[str, FloatArray]

# Of two classes, the smaller.
POSITIVE_CLASS = 1


def decision_scores(
    truth: IntArray, predicted: IntArray, sample_weight: FloatArray, *, n_classes: int
) -> ClassScores:
    """Return the scores of predicted classes. A class that is never predicted has precision 0."""
    # A threshold search calls this often, and scikit-learn's input checks would be most of it.
    n_correct = np.bincount(truth, sample_weight * (truth == predicted), n_classes)
    n_predicted = np.bincount(predicted, sample_weight, n_classes)
    n_actual = np.bincount(truth, sample_weight, n_classes)
    n_others = n_actual.sum() - n_actual
    fractions = {
        "f1": (2 * n_correct, n_actual + n_predicted),
        "precision": (n_correct, n_predicted),
        "tpr": (n_correct, n_actual),
        "fpr": (n_predicted - n_correct, n_others),
    }
    return {
        key: np.where(n_actual > 0, part / np.where(whole > 0, whole, 1), np.nan)
        for key, (part, whole) in fractions.items()
    }


def ranking_scores(
    truth: IntArray, probabilities: FloatArray, sample_weight: FloatArray
) -> ClassScores:
    """Return the scores of (n, classes) probabilities that no decision threshold changes."""
    scorers = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}
    scores = {key: np.full(probabilities.shape[1], np.nan) for key in scorers}
    for each in np.unique(truth):
        for key, scorer in scorers.items():
            scores[key][each] = scorer(
                truth == each, probabilities[:, each], sample_weight=sample_weight
            )
    return scores


def brier_score(truth: IntArray, probabilities: FloatArray, sample_weight: FloatArray) -> float:
    """Return the mean squared error of the probabilities: of one class in two, or else of all."""
    n_classes = probabilities.shape[1]
    errors = (probabilities - (truth[:, None] == np.arange(n_classes))) ** 2
    row_errors = errors[:, POSITIVE_CLASS] if n_classes == 2 else errors.sum(axis=1)
    return float(np.average(row_errors, weights=sample_weight))


def overall(by_class: ClassScores) -> Scores:
    """Return the scores of the smaller of two classes, or else their means, and the G-mean."""
    recalls = by_class["tpr"][~np.isnan(by_class["tpr"])]
    scores = {
        key: float(values[POSITIVE_CLASS] if len(values) == 2 else np.nanmean(values))
        for key, values in by_class.items()
    }
    return scores | {"g_mean": float(np.prod(recalls ** (1 / len(recalls))))}
