"""The classifiers that judge a way of training."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.options.scoring import Classifier

FOREST_TREES = 100
KNN_NEIGHBORS = 5
LOGISTIC_ITERATIONS = 1000
BOOSTING_ROUNDS = 100
BOOSTING_LEARNING_RATE = 0.1
# Each round grows a tree for every class. With many classes there are fewer rounds, at a higher
# rate, so that a model has about this many trees.
BOOSTING_TREES = 300
MIN_BOOSTING_ROUNDS = 30
# Without a penalty, boosting diverges on a very rare class, and any resampling looks like a cure.
BOOSTING_L2_PENALTY = 1.0
_BOOSTING_BINS = 255

TITLES = {
    Classifier.BOOSTING: "gradient boosting",
    Classifier.FOREST: "random forest",
    Classifier.TREE: "decision tree",
    Classifier.LOGISTIC: "logistic regression",
    Classifier.KNN: f"{KNN_NEIGHBORS} nearest neighbours",
}


@dataclass(frozen=True)
class TrainingSet:
    """(n, d) `features`, and for each row its class and, if there are any, its weight."""

    features: FloatArray
    classes: IntArray
    weights: FloatArray | None = None


@dataclass(frozen=True)
class Learner:
    """A kind of classifier, with all that it needs but rows. Boosting reads `is_categorical`."""

    classifier: Classifier
    n_classes: int
    seed: int
    is_categorical: BoolArray | None = None

    def predict_proba(self, training: TrainingSet, test_features: FloatArray) -> FloatArray:
        """Train a model, and return its (n, n_classes) probabilities for `test_features`."""
        if self.classifier is Classifier.KNN:
            return self._neighbor_votes(training, test_features)
        probabilities = np.zeros((len(test_features), self.n_classes))
        trained_classes = np.unique(training.classes)
        if len(trained_classes) == 1:
            probabilities[:, trained_classes] = 1
            return probabilities
        features = training.features
        if self.classifier is Classifier.BOOSTING:
            features, test_features = _ready_for_boosting(training, test_features)
        model = self._model().fit(features, training.classes, sample_weight=training.weights)
        probabilities[:, trained_classes] = model.predict_proba(test_features)
        return probabilities

    def _model(self) -> Any:
        if self.classifier is Classifier.FOREST:
            return RandomForestClassifier(FOREST_TREES, random_state=self.seed)
        if self.classifier is Classifier.TREE:
            return DecisionTreeClassifier(random_state=self.seed)
        if self.classifier is Classifier.LOGISTIC:
            return LogisticRegression(max_iter=LOGISTIC_ITERATIONS)
        n_rounds = min(max(BOOSTING_TREES // self.n_classes, MIN_BOOSTING_ROUNDS), BOOSTING_ROUNDS)
        return HistGradientBoostingClassifier(
            max_iter=n_rounds,
            learning_rate=BOOSTING_LEARNING_RATE * BOOSTING_ROUNDS / n_rounds,
            l2_regularization=BOOSTING_L2_PENALTY,
            categorical_features=self.is_categorical,
            early_stopping=False,  # it would validate on new rows, and on copies of training rows
            random_state=self.seed,
        )

    def _neighbor_votes(self, training: TrainingSet, test_features: FloatArray) -> FloatArray:
        """Let each neighbour vote with its weight, which `KNeighborsClassifier` cannot."""
        search = NearestNeighbors(n_neighbors=min(KNN_NEIGHBORS, len(training.classes)))
        neighbors = search.fit(training.features).kneighbors(test_features, return_distance=False)
        votes = np.zeros((len(test_features), self.n_classes))
        weights = 1.0 if training.weights is None else training.weights[neighbors]
        np.add.at(votes, (np.arange(len(votes))[:, None], training.classes[neighbors]), weights)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def _ready_for_boosting(
    training: TrainingSet, test_features: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return copies of both sets of features, without what scikit-learn's binning handles badly.

    It fails on a feature with no value at all. Given weights, it sorts a feature once for each of
    its 255 bins, which takes longer than the training, so here the same quantiles take one sort.
    """
    features, test_features = np.array(training.features, order="F"), np.array(test_features)
    levels = np.arange(1, _BOOSTING_BINS) / _BOOSTING_BINS
    for values, test_values in zip(features.T, test_features.T, strict=True):
        is_known = ~np.isnan(values)
        if not is_known.any():
            values[:] = 0
        elif training.weights is not None and len(np.unique(values[is_known])) > _BOOSTING_BINS:
            edges = np.quantile(
                values[is_known], levels, weights=training.weights[is_known], method="inverted_cdf"
            )
            for side in (values, test_values):
                np.copyto(side, np.searchsorted(edges, side), where=~np.isnan(side))
    return features, test_features
