"""Cut rows into folds: stratified with each group of rows in one, or forward in time."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedKFold

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.evaluation.data import ScoringData
from cksmote_cli.evaluation.significance import PairedTest
from cksmote_cli.options.scoring import MAX_REPEATED_CLASSES, MAX_REPEATED_ROWS
from cksmote_cli.options.scoring import CrossValidationOptions as Options
from cksmote_cli.pipeline.split.stratify import assign_folds

# scikit-learn takes a seed below this.
SEED_LIMIT = 2**32
# A choice that is part of training, such as a decision threshold, is made on folds of the training
# rows. No more of them are used once they have tested this many rows of every class.
INNER_FOLDS = 3
ENOUGH_INNER_CLASS_ROWS = 1000


@dataclass(frozen=True)
class Fold:
    """The numbers of the rows to train on, and of those to test on."""

    train: IntArray
    test: IntArray


@dataclass(frozen=True)
class OuterFolds:
    """Two or more folds that can be scored, and a warning if others could not."""

    folds: list[Fold]
    n_repeats: int
    paired_test: PairedTest
    warnings: list[str]


def outer_folds(data: ScoringData, options: Options) -> OuterFolds:
    """Return the folds of all rows that have two classes on each side."""
    rows, n_repeats = np.arange(len(data.classes)), _n_repeats(data, options)
    folds = [
        fold
        for repeat in range(n_repeats)
        for fold in _scorable_folds(data, rows, options.folds, data.settings.seed + repeat)
    ]
    if len(folds) < 2 and data.times is not None:
        raise DataError(
            "--time leaves fewer than two folds with two classes in both the earlier and the later "
            "rows. The column needs more distinct times, with the classes spread over them."
        )
    if len(folds) < 2:
        raise DataError(
            f"There are too few groups for {options.folds} folds with two classes in each. "
            "Copies of a row, or a subject's rows, count as one group."
        )
    warnings = []
    if len(folds) < options.folds * n_repeats:
        warnings.append(f"Only {len(folds)} folds had two classes on both sides, and were scored.")
    return OuterFolds(folds, n_repeats, _paired_test(data, folds), warnings)


def inner_folds(data: ScoringData, rows: IntArray) -> list[Fold]:
    """Return as many folds of the training `rows` as a choice needs, or none if they are too few.

    Forward in time, the latest come first.
    """
    folds, n_tested = [], np.zeros(data.n_classes, np.int64)
    for fold in reversed(_scorable_folds(data, rows, INNER_FOLDS, data.settings.seed)):
        folds.append(fold)
        n_tested += data.class_sizes(fold.test)
        if n_tested.min() >= ENOUGH_INNER_CLASS_ROWS:
            break
    return folds


def _paired_test(data: ScoringData, folds: list[Fold]) -> PairedTest:
    tested = np.concatenate([fold.test for fold in folds])
    sizes = data.class_sizes(np.unique(tested))
    return PairedTest(
        test_rows_per_training_row=len(tested) / sum(len(fold.train) for fold in folds),
        n_large_rows=int(sizes.max()),
        n_small_rows=int(sizes.sum() - sizes.max()),
    )


def _n_repeats(data: ScoringData, options: Options) -> int:
    if data.times is not None:
        if (options.repeats or 1) > 1:
            raise UsageError("--time gives the same folds every time, so drop --repeats.")
        return 1
    is_small = len(data.classes) <= MAX_REPEATED_ROWS and data.n_classes <= MAX_REPEATED_CLASSES
    return options.repeats or (2 if is_small else 1)


def _scorable_folds(data: ScoringData, rows: IntArray, n_folds: int, seed: int) -> list[Fold]:
    if data.times is not None:
        folds = _forward_folds(rows, data.times[rows], data.sample_weight[rows], n_folds)
    else:
        fold_of_row = _stratify(data, rows, n_folds, seed % SEED_LIMIT)
        folds = [Fold(rows[fold_of_row != n], rows[fold_of_row == n]) for n in range(n_folds)]
    return [
        fold
        for fold in folds
        if all(np.count_nonzero(data.class_sizes(side)) > 1 for side in (fold.train, fold.test))
    ]


def _stratify(data: ScoringData, rows: IntArray, n_folds: int, seed: int) -> IntArray:
    """Return the fold that tests each row, or -1 if its class has too few rows to be tested."""
    classes = data.classes[rows]
    if data.groups is not None:
        return assign_folds(classes, data.groups[rows], n_folds, np.random.default_rng(seed))
    fold_of_row = np.full(len(rows), -1)
    tested = np.flatnonzero(np.bincount(classes)[classes] >= n_folds)
    if len(tested):
        splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        for number, (_, test) in enumerate(splitter.split(tested, classes[tested])):
            fold_of_row[tested[test]] = number
    return fold_of_row


def _forward_folds(
    rows: IntArray, times: FloatArray, sample_weight: FloatArray, n_folds: int
) -> list[Fold]:
    """Cut time into `n_folds` + 1 periods with equally many rows, and never inside an instant.

    Each period but the first is tested on a model of all before it. Rows with no time only train.
    """
    has_time = ~np.isnan(times)
    if not has_time.any():
        return []
    shares = np.arange(1, n_folds + 1) / (n_folds + 1)
    ends = np.quantile(
        times[has_time], shares, weights=sample_weight[has_time], method="inverted_cdf"
    )
    period = np.where(has_time, np.searchsorted(ends, times), 0)
    return [Fold(rows[period < n], rows[period == n]) for n in range(1, n_folds + 1)]
