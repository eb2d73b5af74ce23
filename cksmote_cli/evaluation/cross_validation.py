"""Score ways of training on one fold. Scaling, levels and new rows come from its training rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.cell_counts import read_cells
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.columns.scaling import ScalingOptions
from cksmote_cli.evaluation import metrics
from cksmote_cli.evaluation.classifiers import predict_proba
from cksmote_cli.evaluation.data import ScoringData
from cksmote_cli.evaluation.folds import SEED_LIMIT, Fold, cut_into_folds
from cksmote_cli.evaluation.metrics import Scores
from cksmote_cli.execution.executor import Executor
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import Classifier, Metric
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.tables.memory import table_in_memory

# The decision threshold is tuned on this many folds of the training rows.
_INNER_FOLDS = 3
# It is moved by dividing each class's probability by the class's size to one of these powers. With
# two classes that takes it from 0.5 to below the smaller class's share; it also works for more.
_THRESHOLD_POWERS = np.linspace(0, 1.5, 31)


class FoldScorer:
    """Trains a classifier on one fold's training rows, and scores it on the fold's test rows."""

    def __init__(self, data: ScoringData, fold: Fold, classifier: Classifier) -> None:
        self._data, self._fold, self._classifier = data, fold, classifier
        self._class_sizes = np.bincount(data.classes[fold.train], minlength=len(data.class_names))
        # Folds are scored in parallel, so each has one thread.
        training = Dataset.open(table_in_memory(data.cells.take(fold.train)), Executor(jobs=1))
        self._prepared = api.prepare(training, replace(data.settings, counts=self._final_counts()))
        # The classifier always gets standardised features, whatever the method's distances use.
        profile = self._prepared.profile
        self._encoder = Encoder.fit(
            profile.columns,
            self._prepared.sample.cells,
            profile.numbers,
            ScalingOptions(standardize=True),
        )
        self._points = self._encode(data.cells)

    def with_resampling(self, options: MethodOptions) -> Scores:
        """Return the scores after balancing, or raise `DataError` if the method fails."""
        train = self._fold.train
        new_cells, parents = api.make_new_rows(api.plan_new_rows(self._prepared, options))
        points = np.vstack([self._points[train], self._encode(new_cells)])
        classes = self._data.classes[np.append(train, train[parents])]
        probabilities = self._predict(points, classes, self._fold.test)
        return self._scores(probabilities, self._data.resampled_prior_correction)

    def without_resampling(self, metric: Metric) -> tuple[Scores, Scores]:
        """Return the scores as the classifier decides, and with a threshold tuned for `metric`."""
        probabilities = self._predict_fold(self._fold)
        correction = self._data.prior_correction
        table_sizes = self._class_sizes.clip(min=1) * correction
        candidates = correction * table_sizes ** -_THRESHOLD_POWERS[:, None]
        tuned = self._best_class_weights(candidates, metric)
        return self._scores(probabilities, correction), self._scores(probabilities, tuned)

    def _final_counts(self) -> dict[str, int]:
        """Return the size of each class of the training rows after resampling."""
        counts = {}
        for class_index, size in enumerate(self._class_sizes.tolist()):
            ratio = self._data.target_ratios.get(class_index, 0) if size > 1 else 0
            if size:
                name = self._data.class_names[class_index]
                counts[name] = max(round(ratio * self._class_sizes[0]), size)
        return counts

    def _best_class_weights(self, candidates: FloatArray, metric: Metric) -> FloatArray:
        """Return the row of `candidates` that scores best on inner folds of the training rows."""
        seed = self._data.settings.seed
        inner_folds = cut_into_folds(self._data, self._fold.train, _INNER_FOLDS, seed)
        if not inner_folds:
            return np.asarray(candidates[0])
        rows = np.concatenate([fold.test for fold in inner_folds])
        probabilities = np.vstack([self._predict_fold(fold) for fold in inner_folds])
        scores = [
            self._decision_scores(rows, probabilities * each)[metric.key] for each in candidates
        ]
        return np.asarray(candidates[np.argmax(scores)])

    def _encode(self, cells: pa.RecordBatch) -> FloatArray:
        _, numbers = read_cells(self._prepared.profile.columns, cells)
        return self._encoder.transform(cells, numbers)

    def _predict_fold(self, fold: Fold) -> FloatArray:
        return self._predict(self._points[fold.train], self._data.classes[fold.train], fold.test)

    def _predict(self, points: FloatArray, classes: IntArray, test_rows: IntArray) -> FloatArray:
        return predict_proba(
            self._classifier,
            points,
            classes,
            self._points[test_rows],
            n_classes=len(self._data.class_names),
            seed=self._data.settings.seed % SEED_LIMIT,
        )

    def _decision_scores(self, rows: IntArray, probabilities: FloatArray) -> Scores:
        return metrics.decision_scores(
            self._data.classes[rows],
            probabilities.argmax(axis=1),
            self._data.sample_weight[rows],
            n_classes=len(self._data.class_names),
        )

    def _scores(self, probabilities: FloatArray, class_weights: FloatArray) -> Scores:
        test, data = self._fold.test, self._data
        ranking = metrics.ranking_scores(
            data.classes[test], probabilities, data.sample_weight[test]
        )
        return self._decision_scores(test, probabilities * class_weights) | ranking
