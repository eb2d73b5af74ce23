"""The rows that cross-validation runs on: a sample of the table, with weights that undo it."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cksmote_cli import api
from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.labels.targets import needed_rows
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.options.scoring import CrossValidationOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.pipeline.sample import SampleSize

# A sampled table keeps this many rows of each class, or a rare class could not be scored.
CLASS_ROWS = 200
# The report says so when the sample makes a class over this many times as common as it is.
_NOTED_ENRICHMENT = 1.5
_LISTED_CLASSES = 10
# Cross-validation holds its new rows in memory, so it grows a table at most this many times.
MAX_GROWTH = 100


@dataclass(frozen=True)
class ScoringData:
    """The `cells` have the table's columns, with each row's class name as its label.

    `classes`, `sample_weight` and `groups` have an entry for each row. The weights undo the
    sampling, so that scores speak of the table's own class shares. `settings` are for resampling
    these cells, and `target_ratios` has the size to which each growing class is resampled, as a
    multiple of the largest class.

    A rare class that the sample has enriched looks likelier to a classifier than it is.
    Multiplying the predicted probabilities by `prior_correction`, or after resampling by
    `resampled_prior_correction`, takes that out.
    """

    cells: pa.RecordBatch
    classes: IntArray
    class_names: list[str]
    sample_weight: FloatArray
    groups: IntArray | None
    settings: Settings
    target_ratios: dict[int, float]
    prior_correction: FloatArray
    resampled_prior_correction: FloatArray
    notes: list[str]
    warnings: list[str]


def prepare_for_folds(
    dataset: Dataset, settings: Settings, options: CrossValidationOptions
) -> PreparedTable:
    """Sample the table for cross-validation, and find the rows that must share a fold."""
    sample_size = SampleSize(options.max_rows, CLASS_ROWS)
    return api.prepare(dataset, settings, for_folds=True, sample_size=sample_size)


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
    classes = sample.row_classes[rows].astype(np.intp)

    n_new_rows = needed_rows(prepared.classes, prepared.settings)[0][:n_scored]
    enrichment = sample.probabilities[:n_scored] / sample.probabilities[0]
    final_ratios = (sizes[:n_scored] + n_new_rows) / sizes[0]
    target_ratios = np.minimum(final_ratios * enrichment, final_ratios.max())

    notes = []
    if not sample.has_every_row:
        notes.append(
            f"Scored on a sample of {len(rows):,} of {sizes.sum():,} rows, weighted back to the "
            "table's class shares; --max-rows raises it."
        )
    if enrichment.max() > _NOTED_ENRICHMENT:
        notes.append(
            f"The sample makes a rare class {enrichment.max():.0f} times as common in training, "
            "which flatters training without resampling, above all for trees."
        )
    return ScoringData(
        cells=cells.take(rows),
        classes=classes,
        class_names=names[:n_scored],
        sample_weight=1 / sample.probabilities[classes],
        groups=_groups_at(prepared, sample.positions[rows]),
        settings=settings,
        target_ratios={
            int(index): float(target_ratios[index]) for index in np.flatnonzero(n_new_rows)
        },
        prior_correction=1 / enrichment,
        resampled_prior_correction=final_ratios / target_ratios,
        notes=notes,
        warnings=warnings,
    )


def _check_growth(settings: Settings, n_table_rows: int) -> None:
    if (settings.ratio or 0) > MAX_GROWTH:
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
        numeric=pinned[Role.NUMBER],
        categorical=pinned[Role.CATEGORY],
        id=None,
        carry=pinned[Role.CARRY],
        ratio=None,
        group=None,
    )
    return pa.record_batch(cells, names=sample.cells.schema.names), settings


def _groups_at(prepared: PreparedTable, positions: IntArray) -> IntArray | None:
    """Return the groups of the training rows that have these `positions` in the whole table."""
    if prepared.grouping.groups is None:
        return None
    masks = [
        chunk.is_held_out for chunk in prepared.dataset.chunks if chunk.is_held_out is not None
    ]
    if masks:  # the groups count only the rows that are not held out
        positions = positions - np.cumsum(np.concatenate(masks))[positions]
    return prepared.grouping.groups[positions]
