"""The rows that cross-validation runs on: the whole table, or a sample of a very long one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.labels.targets import needed_rows
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.evaluation.class_targets import ClassTargets
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.options.scoring import CrossValidationOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.pipeline.sample import MIN_CLASS_ROWS, SampleSize
from cksmote_cli.pipeline.shrink import kept_sizes

# In a sample, the smaller classes keep all their rows up to this share of --max-rows between them.
# With more, the sample would be nearly balanced, and would leave the methods no rows to add.
SMALL_CLASSES_SHARE = 0.2
_LISTED_CLASSES = 10
# Cross-validation holds its new rows in memory, so it grows a table at most this many times.
MAX_GROWTH = 100
# The models need the memory, and parsing a table again takes little time beside training them.
_MAX_CACHE_BYTES = 64 << 20


@dataclass(frozen=True)
class ScoringData:
    """The `cells` have the table's columns, with each row's class name as its label.

    `classes`, `groups` and `times` have an entry for each row. For each class, `sampled_shares` has
    the share of its rows that are here, and `kept_sizes` its size in the table after `--shrink`.
    `settings` are for resampling these cells, and `targets` say how far.
    """

    cells: pa.RecordBatch
    classes: IntArray
    groups: IntArray | None
    times: FloatArray | None
    class_names: list[str]
    sampled_shares: FloatArray
    kept_sizes: IntArray
    settings: Settings
    targets: ClassTargets
    notes: list[str]
    warnings: list[str]

    @property
    def n_classes(self) -> int:
        return len(self.class_names)

    @property
    def shrinks_scored_rows(self) -> bool:
        """Whether `--shrink` keeps fewer rows of the largest class than are here."""
        return bool(self.targets.kept_share < self.sampled_shares[0])

    @cached_property
    def sample_weight(self) -> FloatArray:
        """The weights that undo the sampling, so that scores speak of the table's class shares."""
        return 1 / self.sampled_shares[self.classes]

    def class_sizes(self, rows: IntArray) -> IntArray:
        return np.bincount(self.classes[rows], minlength=self.n_classes)


class _RowBudget(SampleSize):
    """An even draw of `n_rows`, and `n_class_rows` that the smaller classes share on top of it."""

    def probability(self, class_size: int, n_classes: int, n_table_rows: int) -> float:
        n_class_rows = max(self.n_class_rows / max(n_classes - 1, 1), MIN_CLASS_ROWS)
        return min(max(self.n_rows / n_table_rows, n_class_rows / class_size), 1.0)


def prepare_for_folds(
    dataset: Dataset, settings: Settings, options: CrossValidationOptions
) -> PreparedTable:
    """Take the rows for cross-validation, and find those that must share a fold."""
    budget = _RowBudget(options.max_rows, round(SMALL_CLASSES_SHARE * options.max_rows))
    dataset.cache.limit_to(_MAX_CACHE_BYTES)
    return api.prepare(dataset, settings, for_folds=True, sample_size=budget)


def scoring_data(prepared: PreparedTable, n_folds: int) -> ScoringData:
    """Take the sampled rows of every class that has at least one row for each fold."""
    sample, names, sizes = prepared.sample, prepared.classes.names, prepared.classes.sizes
    _check_growth(prepared.settings, sample.n_table_rows)
    cells, settings = _cells_and_settings(prepared)
    n_scored = int((sizes >= n_folds).sum())  # classes come largest first
    if n_scored < 2:
        raise DataError(
            f"Class {quoted(names[1])} has {sizes[1]} rows, too few for {n_folds} folds."
        )
    warnings = []
    if n_scored < len(names):
        listed = ", ".join(map(quoted, names[n_scored:][:_LISTED_CLASSES]))
        warnings.append(f"Left out, with fewer rows than folds: {listed}.")

    rows = np.flatnonzero(sample.row_classes < n_scored)
    notes = []
    if not sample.has_every_row:
        n_smallest = np.count_nonzero(sample.row_classes == n_scored - 1)
        notes.append(
            f"Scored on a sample of {len(rows):,} of {sizes.sum():,} rows, with {n_smallest:,} of "
            f"the {sizes[n_scored - 1]:,} in class {quoted(names[n_scored - 1])}. Scores are "
            "weighted back to the table's class shares. --max-rows takes more."
        )
        if prepared.settings.shrink is not None:
            notes.append(
                "The cost of --shrink is measured against the sample, not the whole table."
            )
    training_rows = _training_row_numbers(prepared, sample.positions[rows])
    groups, times = prepared.grouping.groups, prepared.times
    kept = kept_sizes(sizes, prepared.settings.shrink)
    if 0 < prepared.settings.growth_ratio <= kept[n_scored - 1] / kept[0] and not settings.counts:
        notes.append("No class is small enough to grow at this --ratio, so no method adds rows.")
    return ScoringData(
        cells=cells.take(rows),
        classes=sample.row_classes[rows].astype(np.intp),
        groups=None if groups is None else groups[training_rows],
        times=None if times is None else times[training_rows],
        class_names=names[:n_scored],
        sampled_shares=sample.probabilities[:n_scored],
        kept_sizes=kept[:n_scored],
        settings=settings,
        targets=_class_targets(prepared, kept, n_scored),
        notes=notes,
        warnings=warnings,
    )


def _class_targets(prepared: PreparedTable, kept: IntArray, n_scored: int) -> ClassTargets:
    """`kept` has the sizes of the classes after `--shrink`."""
    classes, settings = replace(prepared.classes, sizes=kept), prepared.settings
    multiples = {}
    if settings.counts:
        # Only the classes that --count names get the same new rows whatever the ratio.
        at_ratio_0, at_ratio_2 = (
            needed_rows(classes, replace(settings, ratio=ratio))[0][:n_scored] for ratio in (0, 2)
        )
        for index in np.flatnonzero(at_ratio_0 == at_ratio_2).tolist():
            multiples[index] = 1 + at_ratio_0[index] / kept[index]
    return ClassTargets(kept[0] / prepared.classes.sizes[0], settings.growth_ratio, multiples)


def _check_growth(settings: Settings, n_table_rows: int) -> None:
    if settings.growth_ratio > MAX_GROWTH:
        raise UsageError(f"In cross-validation, the limit of --ratio is {MAX_GROWTH}.")
    if max((settings.counts or {}).values(), default=0) > MAX_GROWTH * n_table_rows:
        raise UsageError(
            f"In cross-validation, the limit of --count is {MAX_GROWTH} times the table's rows: "
            f"{MAX_GROWTH * n_table_rows:,}."
        )


def _cells_and_settings(prepared: PreparedTable) -> tuple[pa.RecordBatch, Settings]:
    """Return the sample with its numbers and classes already read, and settings that pin its roles.

    Columns that are no features stay as carried ones, because rules may be about them.
    """
    if not prepared.profile.encoder.n_features:
        raise DataError(
            "No column is a number or a category. Name one with --numeric or --categorical."
        )
    sample, given, label = prepared.sample, prepared.settings, prepared.classes.label
    cells = list(sample.cells.columns)
    pinned: dict[Role, list[int]] = {Role.NUMBER: [], Role.CATEGORY: [], Role.CARRY: []}
    for column in prepared.profile.columns:
        if column.role is Role.LABEL:
            cells[column.index] = pa.array(prepared.classes.names).take(sample.row_classes)
            continue
        if column.role is Role.NUMBER:
            cells[column.index] = pa.array(prepared.profile.numbers[len(pinned[Role.NUMBER])])
        pinned.get(column.role, pinned[Role.CARRY]).append(column.index)
    settings = replace(
        given,
        label=label.index,
        exact_labels=True,
        labels_as_given=True,
        rules_are_checked=True,
        numeric=pinned[Role.NUMBER],
        categorical=pinned[Role.CATEGORY],
        id=None,
        carry=pinned[Role.CARRY],
        ratio=None,
        group=None,
        time=None,
        drop=None,
        expected_columns=None,
    )
    return pa.record_batch(cells, names=sample.cells.schema.names), settings


def _training_row_numbers(prepared: PreparedTable, positions: IntArray) -> IntArray:
    """Renumber `positions` in the whole table, so that they count only the rows not held out."""
    masks = [
        chunk.is_held_out for chunk in prepared.dataset.chunks if chunk.is_held_out is not None
    ]
    if not masks:
        return positions
    return positions - np.cumsum(np.concatenate(masks))[positions]
