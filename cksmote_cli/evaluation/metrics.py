"""Scores for imbalanced classes, and whether a difference between them is more than noise."""

import numpy as np
from scipy import stats
from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

from cksmote_cli.array_types import FloatArray, IntArray

Scores = dict[str, float]

# The level of the two-sided test by which one contender beats another.
SIGNIFICANCE_LEVEL = 0.05
# Classes are numbered largest first, so of two classes this is the smaller.
_POSITIVE_CLASS = 1


def decision_scores(
    truth: IntArray, predicted: IntArray, sample_weight: FloatArray, *, n_classes: int
) -> Scores:
    """Return the scores of the smaller of two classes, or the means over the classes in `truth`."""
    confusion = confusion_matrix(
        truth, predicted, labels=np.arange(n_classes), sample_weight=sample_weight
    )
    present = np.flatnonzero(confusion.sum(axis=1))
    n_correct = confusion.diagonal()[present]
    n_actual = confusion.sum(axis=1)[present]
    n_predicted = confusion.sum(axis=0)[present]
    recall = n_correct / n_actual
    f1 = 2 * n_correct / (n_actual + n_predicted)
    false_positive_rate = (n_predicted - n_correct) / (n_actual.sum() - n_actual)
    scored = slice(_POSITIVE_CLASS, None) if n_classes == 2 else slice(None)
    return {
        "g_mean": float(np.prod(recall ** (1 / len(present)))),
        "f1": float(f1[scored].mean()),
        "tpr": float(recall[scored].mean()),
        "fpr": float(false_positive_rate[scored].mean()),
    }


def ranking_scores(truth: IntArray, probabilities: FloatArray, sample_weight: FloatArray) -> Scores:
    """Return the scores of (n, classes) probabilities that no decision threshold changes."""
    scored = [_POSITIVE_CLASS] if probabilities.shape[1] == 2 else np.unique(truth).tolist()
    scorers = {"roc_auc": roc_auc_score, "average_precision": average_precision_score}
    scores = {}
    for name, scorer in scorers.items():
        by_class = [
            scorer(truth == each, probabilities[:, each], sample_weight=sample_weight)
            for each in scored
        ]
        scores[name] = float(np.mean(by_class))
    return scores


def standard_error(differences: FloatArray, n_folds: int) -> float:
    """Return the standard error of the mean difference between two scores over folds.

    It is widened because the training folds overlap (Nadeau and Bengio, 2003).
    """
    if len(differences) < 2:
        return np.inf
    test_rows_per_training_row = 1 / (n_folds - 1)
    variance = differences.var(ddof=1) * (1 / len(differences) + test_rows_per_training_row)
    return float(np.sqrt(variance))


def is_significantly_higher(first: FloatArray, second: FloatArray, n_folds: int) -> bool:
    """Whether the first scores are higher than the second, by a t-test paired by fold."""
    differences = first - second
    critical_value = stats.t.ppf(1 - SIGNIFICANCE_LEVEL / 2, max(len(differences) - 1, 1))
    return bool(differences.mean() > critical_value * standard_error(differences, n_folds))
