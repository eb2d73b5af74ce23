"""Scores for imbalanced classes, and whether a difference between them is more than noise."""

import numpy as np
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score


def rates(
    truth: np.ndarray, predicted: np.ndarray, weight: np.ndarray, n_classes: int
) -> dict[str, float]:
    """Of the smaller class when there are two; else the mean over the classes in `truth`."""
    confusion = np.bincount(truth * n_classes + predicted, weight, n_classes**2).reshape(
        n_classes, -1
    )
    present = np.flatnonzero(confusion.sum(axis=1))
    hits, actual, claimed = (
        confusion.diagonal()[present],
        confusion.sum(axis=1)[present],
        confusion.sum(axis=0)[present],
    )
    scored = slice(1, None) if n_classes == 2 else slice(None)
    return {
        "g_mean": float(np.prod((hits / actual) ** (1 / len(present)))),
        "f1": float((2 * hits / (actual + claimed))[scored].mean()),
        "tpr": float((hits / actual)[scored].mean()),
        "fpr": float(((claimed - hits) / (actual.sum() - actual))[scored].mean()),
    }


def ranking(truth: np.ndarray, chances: np.ndarray, weight: np.ndarray) -> dict[str, float]:
    """Scores of (n, classes) predicted chances that no decision threshold changes."""
    scored = [1] if chances.shape[1] == 2 else np.unique(truth)
    return {
        name: float(
            np.mean([score(truth == c, chances[:, c], sample_weight=weight) for c in scored])
        )
        for name, score in (
            ("roc_auc", roc_auc_score),
            ("average_precision", average_precision_score),
        )
    }


def standard_error(differences: np.ndarray, n_folds: int) -> float:
    """Of the mean, widened because training folds overlap (Nadeau and Bengio, 2003)."""
    if len(differences) < 2:
        return np.inf
    return float(np.sqrt(differences.var(ddof=1) * (1 / len(differences) + 1 / (n_folds - 1))))


def beats(first: np.ndarray, second: np.ndarray, n_folds: int) -> bool:
    """Whether the first scores, paired by fold, are higher at a two-sided 5% level."""
    differences = first - second
    margin = stats.t.ppf(0.975, max(len(differences) - 1, 1)) * standard_error(differences, n_folds)
    return bool(differences.mean() > margin)
