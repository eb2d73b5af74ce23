"""Score ways of training on folds. All that a way learns comes from the fold's training rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.evaluation import metrics
from cksmote_cli.evaluation.class_targets import ClassTargets
from cksmote_cli.evaluation.classifiers import Learner, TrainingSet
from cksmote_cli.evaluation.data import ScoringData
from cksmote_cli.evaluation.features import BoostingFeatures, DenseFeatures
from cksmote_cli.evaluation.folds import SEED_LIMIT, Fold, inner_folds
from cksmote_cli.evaluation.metrics import ClassScores, Scores
from cksmote_cli.evaluation.threshold import best_multipliers
from cksmote_cli.execution.executor import Executor
from cksmote_cli.options.methods import KMeansOptions, MethodOptions
from cksmote_cli.options.scoring import Classifier, Metric
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.tables.memory import table_in_memory

Result = TypeVar("Result")


@dataclass(frozen=True)
class FoldScores:
    """The scores of one way of training on one fold, and what it chose there, if anything.

    `multipliers` are those of a tuned decision threshold, and `ratio` is that of `--ratio auto`.
    """

    overall: Scores
    by_class: ClassScores
    multipliers: FloatArray | None = None
    ratio: float | None = None


class FoldScorer:
    """Trains classifiers on one fold's training rows, and scores them on its test rows.

    Roles, rules and features are learned once. After that it is only read, by several threads.
    """

    def __init__(self, data: ScoringData, fold: Fold, classifier: Classifier) -> None:
        self.data, self.fold, self.classifier = data, fold, classifier
        self._class_sizes = data.class_sizes(fold.train)
        # The sizes of the classes in the part of the table that the training rows stand for.
        self._table_sizes = self._class_sizes / data.sampled_shares
        # Models are trained in parallel, so each has one thread.
        training = Dataset.open(table_in_memory(data.cells.take(fold.train)), Executor(jobs=1))
        limit = data.targets.row_limit(self._table_sizes)
        self._kept_sizes = np.minimum(self._class_sizes, limit)
        self._prepared = api.prepare(training, replace(data.settings, shrink=limit))
        kind = BoostingFeatures if classifier is Classifier.BOOSTING else DenseFeatures
        self._encoder = kind.fit(self._prepared)
        self._features = self._encoder.transform(data.cells)
        seed = data.settings.seed % SEED_LIMIT
        self._learner = Learner(classifier, data.n_classes, seed, self._encoder.is_categorical)

    def without_resampling(self, metric: Metric) -> tuple[FoldScores, FoldScores]:
        """Return the scores as the classifier decides, and with a threshold tuned for `metric`."""
        probabilities = self._predict_unchanged(self.fold)
        multipliers: FloatArray = np.ones(self.data.n_classes)
        if folds := inner_folds(self.data, self.fold.train):
            rows = np.concatenate([fold.test for fold in folds])
            multipliers = best_multipliers(
                self.data.classes[rows],
                np.vstack([self._predict_unchanged(fold) for fold in folds]),
                self.data.sample_weight[rows],
                class_sizes=self._table_sizes,
                metric=metric,
            )
        return self._scores(probabilities), self._scores(probabilities, multipliers)

    def with_class_weights(self) -> FoldScores:
        """Return the scores when each class weighs the same, as under `class_weight="balanced"`."""
        rows, is_present = self.fold.train, self._class_sizes > 0
        weights = len(rows) / is_present.sum() / self._class_sizes[self.data.classes[rows]]
        training = TrainingSet(self._features[rows], self.data.classes[rows], weights)
        return self._scores(self._predict(training, self.fold.test, is_present.astype(float)))

    def with_resampling(
        self, method: MethodOptions | None, targets: ClassTargets | None = None
    ) -> FoldScores:
        """Shrink, grow with a `method` or else with duplicates, and return the scores.

        `targets` replace those of the settings. Raises `DataError` if the method fails.
        """
        targets = targets or self.data.targets
        sizes, table_sizes = targets.final_sizes(self._class_sizes, self._table_sizes)
        training = self._with_new_rows(method, sizes) if method else self._with_duplicates(sizes)
        if training.weights is not None:  # they give each class the weight that it had
            table_sizes = self._table_sizes
        return self._scores(self._predict(training, self.fold.test, table_sizes))

    def _with_new_rows(self, method: MethodOptions, final_sizes: IntArray) -> TrainingSet:
        named_sizes = zip(self.data.class_names, final_sizes.tolist(), strict=True)
        counts = {name: size for name, size in named_sizes if size}
        settings = replace(self._prepared.settings, counts=counts)
        plan = api.plan_new_rows(replace(self._prepared, settings=settings), method)
        kept = self.fold.train[api.kept_rows(plan)]
        new_cells, parents = api.make_new_rows(plan)
        return TrainingSet(
            np.vstack([self._features[kept], self._encoder.transform(new_cells)]),
            self.data.classes[np.append(kept, self.fold.train[parents])],
            None if settings.weight_column is None else api.row_weights(plan),
        )

    def _with_duplicates(self, final_sizes: IntArray) -> TrainingSet:
        # No class grows in this plan, so its method does not matter.
        kept = self._with_new_rows(KMeansOptions(), self._kept_sizes)
        rng = np.random.default_rng(self.data.settings.seed)
        copies = [
            rng.choice(np.flatnonzero(kept.classes == class_index), n_copies)
            for class_index, n_copies in enumerate(final_sizes - self._kept_sizes)
        ]
        rows = np.concatenate([np.arange(len(kept.classes)), *copies])
        classes, weights = kept.classes[rows], None
        if kept.weights is not None:
            weights = kept.weights[rows] * self._kept_sizes[classes] / final_sizes[classes]
        return TrainingSet(kept.features[rows], classes, weights)

    def _predict_unchanged(self, fold: Fold) -> FloatArray:
        training = TrainingSet(self._features[fold.train], self.data.classes[fold.train])
        table_sizes = self.data.class_sizes(fold.train) / self.data.sampled_shares
        return self._predict(training, fold.test, table_sizes)

    def _predict(
        self, training: TrainingSet, test_rows: IntArray, table_sizes: FloatArray
    ) -> FloatArray:
        """Return the probabilities of a model, as if its classes had had the `table_sizes`.

        A rare class that a sample has enriched looks likelier to a classifier than it is, and
        Bayes' rule takes that out. It changes nothing if the table is not sampled.
        """
        probabilities = self._learner.predict_proba(training, self._features[test_rows])
        sizes = np.bincount(training.classes, training.weights, self.data.n_classes)
        probabilities *= table_sizes / np.where(sizes > 0, sizes, 1)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def _scores(
        self, probabilities: FloatArray, multipliers: FloatArray | None = None
    ) -> FoldScores:
        truth, weights = self.data.classes[self.fold.test], self.data.sample_weight[self.fold.test]
        votes = probabilities if multipliers is None else probabilities * multipliers
        by_class = metrics.decision_scores(
            truth, votes.argmax(axis=1), weights, n_classes=self.data.n_classes
        ) | metrics.ranking_scores(truth, probabilities, weights)
        brier = metrics.brier_score(truth, probabilities, weights)
        return FoldScores(metrics.overall(by_class) | {"brier": brier}, by_class, multipliers)


def run_on_folds(
    tasks: Sequence[Callable[[FoldScorer], Result]],
    data: ScoringData,
    folds: Sequence[Fold],
    *,
    classifier: Classifier,
    executor: Executor,
    title: str,
) -> list[list[Result]]:
    """Return each task's result on each fold, under a progress bar with `title`.

    Threads take single tasks and not whole folds, so that none is idle while the last fold runs.
    """

    def jobs() -> Iterator[tuple[Callable[[FoldScorer], Result], FoldScorer]]:
        for fold in folds:
            scorer = FoldScorer(data, fold, classifier)
            yield from ((task, scorer) for task in tasks)

    running = executor.map_here(lambda job: job[0](job[1]), jobs())
    results = list(executor.watch(running, title, len(folds) * len(tasks)))
    return [results[first :: len(tasks)] for first in range(len(tasks))]
