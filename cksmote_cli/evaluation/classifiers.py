"""The classifiers that judge a resampled table."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.options.scoring import Classifier

FOREST_TREES = 100
KNN_NEIGHBORS = 5
LOGISTIC_ITERATIONS = 1000

TITLES = {
    Classifier.FOREST: "random forest",
    Classifier.TREE: "decision tree",
    Classifier.LOGISTIC: "logistic regression",
    Classifier.KNN: f"{KNN_NEIGHBORS} nearest neighbours",
    Classifier.BOOSTING: "gradient boosting",
}


def _model(classifier: Classifier, n_rows: int, seed: int) -> Any:
    match classifier:
        case Classifier.FOREST:
            return RandomForestClassifier(FOREST_TREES, random_state=seed)
        case Classifier.TREE:
            return DecisionTreeClassifier(random_state=seed)
        case Classifier.LOGISTIC:
            return LogisticRegression(max_iter=LOGISTIC_ITERATIONS)
        case Classifier.KNN:
            return KNeighborsClassifier(min(KNN_NEIGHBORS, n_rows))
        case Classifier.BOOSTING:
            return HistGradientBoostingClassifier(early_stopping=False, random_state=seed)


def predict_proba(
    classifier: Classifier,
    points: FloatArray,
    classes: IntArray,
    test_points: FloatArray,
    *,
    n_classes: int,
    seed: int,
) -> FloatArray:
    """Train on `points`, and return (n, n_classes) probabilities for `test_points`."""
    probabilities = np.zeros((len(test_points), n_classes))
    trained_classes = np.unique(classes)
    if len(trained_classes) == 1:
        probabilities[:, trained_classes] = 1
    else:
        model = _model(classifier, len(points), seed).fit(points, classes)
        probabilities[:, trained_classes] = model.predict_proba(test_points)
    return probabilities
