"""The classifiers that judge a resampled table."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from cksmote_cli.settings import Classifier

TITLES = {
    Classifier.FOREST: "random forest",
    Classifier.TREE: "decision tree",
    Classifier.LOGISTIC: "logistic regression",
    Classifier.KNN: "5 nearest neighbours",
    Classifier.BOOSTING: "gradient boosting",
}


def _model(kind: Classifier, n_rows: int, seed: int) -> Any:
    match kind:
        case Classifier.FOREST:
            return RandomForestClassifier(100, random_state=seed)
        case Classifier.TREE:
            return DecisionTreeClassifier(random_state=seed)
        case Classifier.LOGISTIC:
            return LogisticRegression(max_iter=1000)
        case Classifier.KNN:
            return KNeighborsClassifier(min(5, n_rows))
        case Classifier.BOOSTING:
            return HistGradientBoostingClassifier(early_stopping=False, random_state=seed)


def predict_chances(
    kind: Classifier,
    points: np.ndarray,
    classes: np.ndarray,
    unseen: np.ndarray,
    n_classes: int,
    seed: int,
) -> np.ndarray:
    """Train on `points`, and give (n, n_classes) chances for `unseen`."""
    chances = np.zeros((len(unseen), n_classes))
    known = np.unique(classes)
    if len(known) == 1:
        chances[:, known] = 1
    else:
        chances[:, known] = (
            _model(kind, len(points), seed % 2**32).fit(points, classes).predict_proba(unseen)
        )
    return chances
