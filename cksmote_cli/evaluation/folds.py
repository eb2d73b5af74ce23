"""Cut a sample into folds, and score a way of training on each without its seeing the test rows."""

import re
import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from cksmote_cli.columns.facts import examine
from cksmote_cli.columns.labels import Label, needed_rows
from cksmote_cli.columns.space import Space
from cksmote_cli.errors import DataError, quoted
from cksmote_cli.evaluation import metrics
from cksmote_cli.evaluation.classifiers import predict_chances
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.executor import Executor
from cksmote_cli.pipeline.grouping.groups import Grouping, with_subjects_carried
from cksmote_cli.pipeline.memory import all_new_rows, in_memory
from cksmote_cli.pipeline.plan import make_plan
from cksmote_cli.pipeline.split import prepare_split
from cksmote_cli.pipeline.stratify import assign_folds
from cksmote_cli.pipeline.study import Study, study
from cksmote_cli.pipeline.survey import SampleSize, survey
from cksmote_cli.settings import ColumnOptions, MethodOptions, Role, Settings, Targets, Trial

# A sampled table keeps this many rows of each class, or a rare one could not be scored.
CLASS_ROWS = 200
_INNER_FOLDS = 3
# Chances are divided by the class's share to one of these powers. With two classes that moves
# the decision threshold from 0.5 to below the smaller class's share; it also works for more.
_POWERS = np.linspace(0, 1.5, 31)

Scores = dict[str, float]


def _groups_at(
    dataset: Dataset, grouping: Grouping, positions: NDArray[np.intp]
) -> NDArray[np.int32] | None:
    """Return the groups of the training rows that have these `positions` in the whole table."""
    if grouping.groups is None:
        return None
    if masks := [chunk.held_out for chunk in dataset.chunks if chunk.held_out is not None]:
        positions = positions - np.cumsum(np.concatenate(masks))[positions]
    return grouping.groups[positions]


@dataclass(frozen=True)
class Bench:
    """The rows to cross-validate on: features, then the class's number in the last column.

    `weight` undoes the sampling, so that scores speak of the table's own class shares.
    `goals` has the final size of each growing class, as a multiple of the largest class. A rare
    class that the sample favoured looks likelier than it is; the `tilt`s, without and with
    resampling, take that out of the predicted chances.
    """

    cells: pa.RecordBatch
    classes: np.ndarray
    names: list[str]
    weight: np.ndarray
    groups: NDArray[np.int32] | None
    grouping: Grouping
    settings: Settings
    goals: dict[int, float]
    plain_tilt: np.ndarray
    grown_tilt: np.ndarray
    trial: Trial
    notes: list[str]
    warnings: list[str]

    @classmethod
    def of(
        cls, dataset: Dataset, label: Label, settings: Settings, trial: Trial
    ) -> tuple["Bench", Study]:
        _, grouping = prepare_split(dataset, label, settings)
        settings = with_subjects_carried(dataset, grouping, settings)
        surveyed = survey(dataset, label, settings.seed, SampleSize(trial.max_rows, CLASS_ROWS))
        studied = study(dataset, surveyed, settings)
        names, sizes = studied.classes.names, studied.classes.sizes
        numbers = iter(studied.numbers)
        features = {
            str(c.index): pa.array(next(numbers))
            if c.role is Role.NUMBER
            else surveyed.sample.column(c.index)
            for c in studied.columns
            if c.role in (Role.NUMBER, Role.CATEGORY)
        }
        if not features:
            raise DataError(
                "No column is a number or a category. Name one with --numeric or --categorical."
            )

        n_scored = int((sizes >= trial.folds).sum())  # classes come largest first
        if n_scored < 2:
            raise DataError(
                f"Class {quoted(names[1])} has {sizes[1]} rows, too few for {trial.folds} folds."
            )
        warned = list(grouping.warnings)
        if n_scored < len(names):
            warned.append(
                "Left out, with fewer rows than folds: "
                f"{', '.join(map(quoted, names[n_scored:][:10]))}."
            )
        rows = surveyed.sample_classes < n_scored
        classes = surveyed.sample_classes[rows].astype(np.intp)
        notes = []
        if (surveyed.chance < 1).any():
            notes.append(
                f"Scored on a sample of {len(classes):,} of {sizes.sum():,} rows, "
                "weighted back to the "
                "table's class shares; --max-rows raises it."
            )
        needed = needed_rows(studied.classes, settings.targets)[0][:n_scored]
        favour = surveyed.chance[:n_scored] / surveyed.chance[0]
        final = (sizes[:n_scored] + needed) / sizes[0]
        goals = np.minimum(final * favour, final.max())
        if favour.max() > 1.5:
            notes.append(
                f"The sample makes a rare class {favour.max():.0f} times as common in training, "
                "which flatters training without resampling, above all for trees."
            )
        pinned = tuple((name, studied.columns[int(name)].role) for name in features)
        bench = cls(
            cells=pa.record_batch(features | {"class": surveyed.sample_classes}).filter(rows),
            classes=classes,
            names=names[:n_scored],
            weight=1 / surveyed.chance[classes],
            groups=_groups_at(dataset, grouping, surveyed.positions[rows]),
            grouping=grouping,
            settings=replace(settings, columns=ColumnOptions("class", pinned=pinned)),
            goals={c: float(goals[c]) for c in range(n_scored) if needed[c]},
            plain_tilt=1 / favour,
            grown_tilt=final / goals,
            trial=trial,
            notes=notes,
            warnings=warned,
        )
        return bench, studied

    def with_names(self, message: str) -> str:
        """A fold's message, in which classes are known by number only."""
        return re.sub(
            r"(?<=Class )'(\d+)'", lambda found: quoted(self.names[int(found[1])]), message
        )

    def folds(self) -> tuple[list["Fold"], list[str]]:
        """Return the folds that can be scored, and every warning about the cross-validation."""
        trial, rows = self.trial, np.arange(len(self.classes))
        cuts = [
            cut for repeat in range(trial.repeats) for cut in self.cut(rows, trial.folds, repeat)
        ]
        # With groups, a side may lack every class but one, and then has no score.
        usable = [
            cut for cut in cuts if all(len(np.unique(self.classes[side])) > 1 for side in cut)
        ]
        if len(usable) < 2:
            raise DataError(
                f"There are too few groups for {trial.folds} folds with two classes in each. "
                "Copies of a row, or a subject's rows, count as one group."
            )
        warned = list(self.warnings)
        if len(usable) < trial.folds * trial.repeats:
            warned.append(
                f"Only {len(usable)} folds had two classes on both sides, and were scored."
            )
        return [Fold(self, train, test) for train, test in usable], warned

    def cut(
        self, rows: np.ndarray, n_folds: int, repeat: int
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the training and test rows of each fold that has both."""
        seed = (self.settings.seed + repeat) % 2**32
        if self.groups is not None:
            rng = np.random.default_rng(seed)
            fold_of = assign_folds(self.classes[rows], self.groups[rows], n_folds, rng)
            tests = [fold_of == fold for fold in np.unique(fold_of)]
            return [(rows[~test], rows[test]) for test in tests if not test.all()]
        folds = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            try:
                cuts = list(folds.split(rows, self.classes[rows]))
            except ValueError:  # fewer rows than folds
                return []
        return [(rows[train], rows[test]) for train, test in cuts if len(test) and len(train)]


class Fold:
    """Scaling, levels and new rows all come from the training rows alone."""

    def __init__(self, bench: Bench, train: np.ndarray, test: np.ndarray) -> None:
        self._bench, self._train, self._test = bench, train, test
        self._executor = Executor(1)
        sizes = np.bincount(bench.classes[train], minlength=len(bench.names))
        counts = {
            str(c): max(round(bench.goals.get(c, 0) * sizes[0]) * (size > 1), size)
            for c, size in enumerate(sizes.tolist())
            if size
        }
        self._settings = replace(bench.settings, targets=Targets(counts=counts))

    @cached_property
    def _studied(self) -> tuple[Dataset, Study, Space]:
        cells = self._bench.cells.take(self._train)
        dataset = in_memory(cells, self._executor)
        label = Label.of(cells.num_columns - 1, cells.field(cells.num_columns - 1), self._settings)
        studied = study(dataset, survey(dataset, label, self._settings.seed), self._settings)
        return (
            dataset,
            studied,
            Space.fit(studied.columns, studied.survey.sample, studied.numbers, True),
        )

    def _points(self, cells: pa.RecordBatch) -> np.ndarray:
        _, studied, space = self._studied
        return space.points(cells, examine(studied.columns, cells)[1])

    @cached_property
    def _real(self) -> np.ndarray:
        return self._points(self._bench.cells)

    def _chances(
        self, train: np.ndarray, test: np.ndarray, new: pa.RecordBatch | None = None
    ) -> np.ndarray:
        bench = self._bench
        points, classes = self._real[train], bench.classes[train]
        if new is not None:
            points, classes = (
                np.vstack([points, self._points(new)]),
                np.append(classes, new["class"]),
            )
        return predict_chances(
            bench.trial.classifier,
            points,
            classes,
            self._real[test],
            len(bench.names),
            self._settings.seed,
        )

    def _rates(self, rows: np.ndarray, chances: np.ndarray) -> Scores:
        bench = self._bench
        return metrics.rates(
            bench.classes[rows], chances.argmax(axis=1), bench.weight[rows], len(bench.names)
        )

    def _scores(self, chances: np.ndarray, tilt: np.ndarray) -> Scores:
        truth, weight = self._bench.classes[self._test], self._bench.weight[self._test]
        return self._rates(self._test, chances * tilt) | metrics.ranking(truth, chances, weight)

    def resampled(self, options: MethodOptions) -> Scores:
        dataset, studied, _ = self._studied
        new, _ = all_new_rows(make_plan(dataset, studied, options, self._settings), self._executor)
        return self._scores(self._chances(self._train, self._test, new), self._bench.grown_tilt)

    def untouched(self) -> tuple[Scores, Scores]:
        """No resampling: as the classifier decides, and with a threshold tuned in the fold."""
        bench = self._bench
        chances = self._chances(self._train, self._test)
        sizes = np.bincount(bench.classes[self._train], minlength=len(bench.names)).clip(min=1)
        tilts = bench.plain_tilt * (sizes * bench.plain_tilt) ** -_POWERS[:, None]
        best = 0
        if inner := bench.cut(self._train, _INNER_FOLDS, 0):
            rows = np.concatenate([test for _, test in inner])
            found = np.vstack([self._chances(train, test) for train, test in inner])
            best = int(
                np.argmax(
                    [self._rates(rows, found * tilt)[bench.trial.metric.key] for tilt in tilts]
                )
            )
        return self._scores(chances, tilts[0]), self._scores(chances, tilts[best])
