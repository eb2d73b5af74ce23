import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn.metrics import brier_score_loss, precision_recall_fscore_support
from sklearn.neighbors import KNeighborsClassifier

from cksmote_cli.evaluation import metrics
from cksmote_cli.evaluation.classifiers import Learner, TrainingSet, _ready_for_boosting
from cksmote_cli.options.scoring import Classifier


def test_two_class_rates_by_hand():
    truth, predicted = np.array([0] * 8 + [1] * 4), np.array([0] * 6 + [1] * 5 + [0])
    expected = {"g_mean": 0.75, "f1": 2 / 3, "precision": 0.6, "tpr": 0.75, "fpr": 0.25}
    by_class = metrics.decision_scores(truth, predicted, np.ones(12), n_classes=2)
    assert metrics.overall(by_class) == pytest.approx(expected)


def test_weighted_rates_of_more_classes_match_the_libraries():
    rng = np.random.default_rng(0)
    (truth, predicted), weights = rng.integers(0, 4, (2, 300)), rng.random(300)
    by_class = metrics.decision_scores(truth, predicted, weights, n_classes=5)
    expected = precision_recall_fscore_support(truth, predicted, sample_weight=weights)
    for key, values in zip(("precision", "tpr", "f1"), expected, strict=False):
        assert by_class[key] == pytest.approx([*values, np.nan], nan_ok=True)
        assert metrics.overall(by_class)[key] == pytest.approx(values.mean())
    g_mean = geometric_mean_score(truth, predicted, sample_weight=weights)
    assert metrics.overall(by_class)["g_mean"] == pytest.approx(g_mean)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_brier_score_matches_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    truth, weights = rng.integers(0, n_classes, 50), rng.random(50)
    probabilities = rng.dirichlet(np.ones(n_classes), 50)
    by_class = [
        brier_score_loss(truth == each, probabilities[:, each], sample_weight=weights)
        for each in range(n_classes)
    ]
    expected = by_class[1] if n_classes == 2 else sum(by_class)
    assert metrics.brier_score(truth, probabilities, weights) == pytest.approx(expected)


def test_neighbours_vote_as_in_scikit_learn_and_with_their_weights():
    rng = np.random.default_rng(0)
    (points, unseen), classes = rng.normal(size=(2, 60, 2)), rng.integers(0, 3, 60)
    learner = Learner(Classifier.KNN, n_classes=3, seed=0)
    expected = KNeighborsClassifier().fit(points, classes).predict_proba(unseen)
    assert learner.predict_proba(TrainingSet(points, classes), unseen) == pytest.approx(expected)
    votes = expected * [1, 2, 3]
    weighted = learner.predict_proba(TrainingSet(points, classes, classes + 1.0), unseen)
    assert weighted == pytest.approx(votes / votes.sum(axis=1, keepdims=True))


def test_weighted_boosting_gets_bins_of_equal_weight_and_keeps_missing_cells():
    values = np.append(np.arange(5100.0), np.nan)
    features = np.column_stack([values, np.full(len(values), np.nan)])
    weights = np.where(values < 2550, 1.0, 4.0)
    training = TrainingSet(features, np.zeros(len(values), int), weights)
    binned, unseen = _ready_for_boosting(training, features)
    assert np.bincount(binned[:-1, 0].astype(int), weights[:-1]) == pytest.approx([50] * 255, abs=4)
    assert np.isnan(binned[-1, 0])
    assert np.array_equal(binned[:, 0], unseen[:, 0], equal_nan=True)
    assert not binned[:, 1].any()
