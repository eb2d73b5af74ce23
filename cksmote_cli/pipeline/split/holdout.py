"""Hold out a stratified or a latest test set, before anything is learned from the rows."""

from dataclasses import dataclass, replace

import numpy as np

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.columns.labels.classes import UNLABELLED, Label
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.named_columns import pinned_roles
from cksmote_cli.pipeline.split import by_time
from cksmote_cli.pipeline.split.groups import Grouping, find_groups
from cksmote_cli.pipeline.split.own_output import check_not_balanced
from cksmote_cli.pipeline.split.scan import RowScan, scan_rows, split_by_chunk
from cksmote_cli.pipeline.split.stratify import choose_test_rows
from cksmote_cli.randomness import Stream, generator
from cksmote_cli.tables.table import Table

# A test set that is this many times larger or smaller than asked gets a warning.
_SIZE_TOLERANCE = 1.5
_MAX_LISTED_CLASSES = 10


@dataclass(frozen=True)
class Split:
    """`held_out` marks the test rows of each chunk, and `n_held_out` counts them by class key."""

    held_out: list[BoolArray]
    n_held_out: dict[str, int]
    grouping: Grouping
    time_cut: by_time.TimeCut | None


def group_rows(dataset: Dataset, label: Label, settings: Settings) -> Grouping:
    """Find the rows that the folds of a cross-validation must keep together."""
    return _scan_and_group(dataset, label, settings)[1]


def refuse_own_output(dataset: Dataset, label: Label, settings: Settings) -> list[str]:
    """Raise `DataError` if the table is balanced already, or warn if it may be."""
    dataset = dataset.restored()
    return _check_rows_are_real(dataset, scan_rows(dataset, label, settings), settings)


def _check_rows_are_real(dataset: Dataset, scan: RowScan, settings: Settings) -> list[str]:
    if settings.all_real:
        return []
    carried = _pinned_as(Role.CARRY, dataset.table, settings, scan.classes.label)
    return check_not_balanced(dataset, scan, carried)


def _pinned_as(role: Role, table: Table, settings: Settings, label: Label) -> set[int]:
    """Return the columns to which the user has given `role`."""
    pinned = pinned_roles(table, settings, label.index)
    return {column for column, given in pinned.items() if given is role}


def _scan_and_group(dataset: Dataset, label: Label, settings: Settings) -> tuple[RowScan, Grouping]:
    """Check that the rows can be split fairly, and find those that must stay together.

    This serves `--test-size`, `evaluate` and `--tune`. It never sees rows already held out.
    """
    scan = scan_rows(dataset, label, settings)
    warnings = _check_rows_are_real(dataset, scan, settings)
    grouping = Grouping()
    if scan.time_column is not None:
        grouping = by_time.group_for_time(scan, dataset.table.schema.names)
    elif not settings.no_group:
        numbers = _pinned_as(Role.NUMBER, dataset.table, settings, label)
        grouping = find_groups(dataset, scan, numbers)
    return scan, replace(grouping, warnings=(*warnings, *grouping.warnings))


def hold_out(dataset: Dataset, label: Label, share: float, settings: Settings) -> Split:
    """Choose the test rows: `share` of each class or the latest, as nearly as groups allow."""
    scan, grouping = _scan_and_group(dataset, label, settings)
    time_cut = None
    if scan.time_column is None:
        rng = generator(settings.seed, Stream.SPLIT)
        is_held_out = _test_rows(scan.row_classes, grouping, share, rng)
    else:
        is_held_out = by_time.latest_rows(scan, grouping, share)
        time_cut = by_time.time_cut(dataset, scan, grouping, is_held_out)
        grouping = replace(grouping, times=None)  # gives back their memory
    if not is_held_out.any():
        raise DataError(
            f"--test-size {share:g} holds out no row: the table has too few rows or groups."
        )
    classes = scan.classes
    test_classes = scan.row_classes[is_held_out & (scan.row_classes != UNLABELLED)]
    n_test_rows = np.bincount(test_classes, minlength=len(classes.keys))
    warnings = [*grouping.warnings, *_split_warnings(scan, grouping, n_test_rows, share)]
    return Split(
        held_out=split_by_chunk(is_held_out, scan.chunk_sizes),
        n_held_out=dict(zip(classes.keys, n_test_rows.tolist(), strict=True)),
        grouping=replace(grouping, warnings=tuple(warnings)),
        time_cut=time_cut,
    )


def _split_warnings(
    scan: RowScan, grouping: Grouping, n_test_rows: IntArray, share: float
) -> list[str]:
    """Warn of a class that is on one side only, and of a test set far from the size asked for."""
    classes, is_by_time = scan.classes, scan.time_column is not None

    def listed(is_listed: BoolArray) -> str:
        indices = np.flatnonzero(is_listed)[:_MAX_LISTED_CLASSES]
        return ", ".join(quoted(classes.names[index]) for index in indices)

    warnings = []
    if absent := listed(n_test_rows == 0):
        reason = "none is among the latest" if is_by_time else "too few rows or groups"
        warnings.append(f"The test set has no row of {absent}: {reason}.")
    if is_by_time and (absent := listed(n_test_rows == classes.sizes)):
        problem = f"No row of {absent} is left for training: all are among the latest."
        if (n_test_rows < classes.sizes).sum() < 2:
            raise DataError(f"{problem}\nLower --test-size, or split without --time.")
        warnings.append(problem)
    actual = n_test_rows.sum() / classes.sizes.sum()
    if not 1 / _SIZE_TOLERANCE < actual / share < _SIZE_TOLERANCE:
        result = f"that the test set has {actual:.0%} of the rows."
        if grouping.groups is not None:
            warnings.append(f"The groups are so large {result}")
        elif is_by_time:
            warnings.append(f"So many rows share one time {result}")
    return warnings


def _test_rows(
    classes: IntArray, grouping: Grouping, share: float, rng: np.random.Generator
) -> BoolArray:
    """Split by subject alone, then mend that split where it parts copies.

    So the held-out values have no say in the split unless they repeat a training row.
    """
    is_held_out = choose_test_rows(classes, grouping.subjects, share, rng)
    groups = grouping.groups
    if groups is None:
        return is_held_out
    _, first_rows = np.unique(groups, return_index=True)
    first_is_held = is_held_out[first_rows]
    if (first_is_held[groups] == is_held_out).all():
        return is_held_out
    return choose_test_rows(classes, groups, share, rng, preferred=first_is_held)
