"""Cut rows into stratified folds, keeping each group of rows in one fold."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedKFold

from cksmote_cli.array_types import IntArray
from cksmote_cli.errors import DataError
from cksmote_cli.evaluation.data import ScoringData
from cksmote_cli.pipeline.split.stratify import assign_folds

# scikit-learn takes a seed below this.
SEED_LIMIT = 2**32


@dataclass(frozen=True)
class Fold:
    """The numbers of the rows to train on, and of those to test on."""

    train: IntArray
    test: IntArray


def scorable_folds(data: ScoringData, n_folds: int, n_repeats: int) -> tuple[list[Fold], list[str]]:
    """Return the folds that have two classes on each side, and a warning if some have not."""
    rows = np.arange(len(data.classes))
    folds = [
        fold
        for repeat in range(n_repeats)
        for fold in cut_into_folds(data, rows, n_folds, data.settings.seed + repeat)
        if all(len(np.unique(data.classes[side])) > 1 for side in (fold.train, fold.test))
    ]
    if len(folds) < 2:
        raise DataError(
            f"There are too few groups for {n_folds} folds with two classes in each. "
            "Copies of a row, or a subject's rows, count as one group."
        )
    if len(folds) < n_folds * n_repeats:
        return folds, [f"Only {len(folds)} folds had two classes on both sides, and were scored."]
    return folds, []


def cut_into_folds(data: ScoringData, rows: IntArray, n_folds: int, seed: int) -> list[Fold]:
    """Cut `rows` into folds. There are fewer, or none, if the rows or groups are too few."""
    seed %= SEED_LIMIT
    classes = data.classes[rows]
    if data.groups is not None:
        fold_of_row = assign_folds(classes, data.groups[rows], n_folds, np.random.default_rng(seed))
        tests = [fold_of_row == fold for fold in np.unique(fold_of_row)]
        return [Fold(rows[~is_test], rows[is_test]) for is_test in tests if not is_test.all()]
    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        try:
            splits = list(splitter.split(rows, classes))
        except ValueError:  # fewer rows than folds
            return []
    return [Fold(rows[train], rows[test]) for train, test in splits if len(test) and len(train)]
