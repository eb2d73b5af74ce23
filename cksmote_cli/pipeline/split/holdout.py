"""Hold out a stratified test set, before anything is learned from the rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.columns.labels import UNLABELLED, Label
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.split.groups import Grouping, find_groups
from cksmote_cli.pipeline.split.own_output import check_not_balanced
from cksmote_cli.pipeline.split.scan import RowScan, scan_rows
from cksmote_cli.pipeline.split.stratify import choose_test_rows
from cksmote_cli.randomness import Stream, generator

# A test set that is this many times larger or smaller than asked gets a warning.
_SIZE_TOLERANCE = 1.5
_LISTED_CLASSES = 10


@dataclass(frozen=True)
class Split:
    """`held_out` marks the test rows of each chunk, and `n_held_out` counts them by class key."""

    held_out: list[NDArray[np.bool_]]
    n_held_out: dict[str, int]
    grouping: Grouping


def group_rows(dataset: Dataset, label: Label, settings: Settings) -> Grouping:
    """Find the rows that the folds of a cross-validation must keep together."""
    return _scan_and_group(dataset, label, settings)[1]


def _scan_and_group(dataset: Dataset, label: Label, settings: Settings) -> tuple[RowScan, Grouping]:
    """Check that the rows can be split fairly, and find those that must stay together.

    This serves `--test-size`, `evaluate` and `--tune`. It never sees rows already held out.
    """
    scan = scan_rows(dataset, label, settings)
    warnings = check_not_balanced(dataset, scan, settings)
    grouping = find_groups(dataset, scan, settings)
    return scan, replace(grouping, warnings=(*warnings, *grouping.warnings))


def hold_out(dataset: Dataset, label: Label, share: float, settings: Settings) -> Split:
    """Choose the test rows: `share` of each class, as nearly as whole groups allow."""
    scan, grouping = _scan_and_group(dataset, label, settings)
    rng = generator(settings.seed, Stream.SPLIT)
    held = _test_rows(scan.row_classes, grouping, share, rng)
    if not held.any():
        raise DataError(
            f"--test-size {share:g} holds out no row: the table has too few rows or groups."
        )
    classes = scan.classes
    n_held = np.bincount(
        scan.row_classes[held & (scan.row_classes != UNLABELLED)], minlength=len(classes.keys)
    )
    warnings = list(grouping.warnings)
    if absent := [quoted(classes.names[at]) for at in np.flatnonzero(n_held == 0)]:
        listed = ", ".join(absent[:_LISTED_CLASSES])
        warnings.append(f"The test set has no row of {listed}: too few rows or groups.")
    reached = n_held.sum() / classes.sizes.sum()
    if grouping.groups is not None and not 1 / _SIZE_TOLERANCE < reached / share < _SIZE_TOLERANCE:
        warnings.append(f"The groups are so large that the test set has {reached:.0%} of the rows.")
    n_held_out = dict(zip(classes.keys, n_held.tolist(), strict=True))
    return Split(scan.by_chunk(held), n_held_out, replace(grouping, warnings=tuple(warnings)))


def _test_rows(
    classes: NDArray[np.int16], grouping: Grouping, share: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Split by subject alone, then mend that split where it parts copies.

    So the held-out values have no say in the split unless they repeat a training row.
    """
    held = choose_test_rows(classes, grouping.subjects, share, rng)
    groups = grouping.groups
    if groups is None:
        return held
    first_is_held = held[np.unique(groups, return_index=True)[1]]
    if (first_is_held[groups] == held).all():
        return held
    return choose_test_rows(classes, groups, share, rng, preferred=first_is_held)
