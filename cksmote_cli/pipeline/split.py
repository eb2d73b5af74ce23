"""Hold out a stratified test set, before anything is learned from the rows."""

from collections import Counter
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import as_mask, is_nested, is_text
from cksmote_cli.columns.labels import UNLABELLED, Classes, Label, count_spellings
from cksmote_cli.columns.values import encode, fold, spellings
from cksmote_cli.errors import DataError, quoted
from cksmote_cli.pipeline.dataset import Chunk, Dataset


def _read(
    label: Label, group: int | None, chunk: Chunk
) -> tuple[np.ndarray, list[str], pa.Array | None]:
    cells = chunk.rows().cells
    codes, spelled = label.read(cells)
    return codes.astype(np.int16), spelled, None if group is None else cells.column(group)


def hold_out(dataset: Dataset, label: Label, group: int | None, share: float, seed: int) -> None:
    """Mark the test rows in each chunk, and count them by class key."""
    if group is not None and is_nested(dataset.table.schema.field(group).type):
        raise DataError(f"--group {quoted(dataset.table.schema.names[group])} is a nested column.")
    parts = list(dataset.finish(dataset.map(partial(_read, label, group)), "Splitting"))
    counts: Counter[str] = Counter()
    for codes, spelled, _ in parts:
        counts.update(count_spellings(codes, spelled))
    classes = Classes.from_counts(label, counts)
    classes.check_usable()
    of_rows = np.concatenate([classes.of_spellings(spelled)[codes] for codes, spelled, _ in parts])
    groups = (
        None
        if group is None
        else group_numbers(pa.concat_arrays([part[2] for part in parts]), label)
    )

    held = stratified(of_rows, groups, share, np.random.default_rng([seed, 2]))
    if not held.any():
        raise DataError(
            f"--test-size {share:g} holds out no row: the table has too few rows or groups."
        )
    stops = np.cumsum([len(codes) for codes, _, _ in parts])
    for chunk, mask in zip(dataset.chunks, np.split(held, stops[:-1]), strict=True):
        chunk.held_out = mask
    n_held = np.bincount(of_rows[held & (of_rows != UNLABELLED)], minlength=len(classes.keys))
    dataset.held_out.update(dict(zip(classes.keys, n_held.tolist(), strict=True)))
    if absent := [quoted(classes.names[at]) for at in np.flatnonzero(n_held == 0)[:10]]:
        dataset.warnings.append(
            f"The test set has no row of {', '.join(absent)}: too few rows or groups."
        )
    if (
        group is not None
        and not 2 / 3 < (reached := n_held.sum() / classes.sizes.sum()) / share < 3 / 2
    ):
        dataset.warnings.append(
            f"The groups are so large that the test set has {reached:.0%} of the rows."
        )


def group_numbers(cells: pa.Array, label: Label) -> np.ndarray:
    """A number for each row's group, where 7 and 7.0 are one. A row with none is its own group."""
    codes, values = encode(cells)
    number = np.arange(len(values))
    is_missing = as_mask(values.is_null(nan_is_null=True))
    if is_text(values.type):
        first: dict[str, int] = {}
        keys = [fold(spelling) for spelling in spellings(values)]
        number = np.array([first.setdefault(key, at) for at, key in enumerate(keys)])
        is_missing = np.array([key in label.missing or key == "na" for key in keys])
    missing = is_missing[codes]
    return np.asarray(np.where(missing, len(values) + np.cumsum(missing) - 1, number[codes]))


def stratified(
    classes: np.ndarray, groups: np.ndarray | None, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Which rows to hold out: `share` of each class, as nearly as whole groups allow.

    Classes are numbered largest first. The rarest chooses first, among the groups that hold any
    of its rows, and never gives up all of them.
    """
    if groups is None:
        groups = np.arange(len(classes), dtype=np.min_scalar_type(len(classes)))
    held, decided = np.zeros((2, int(groups.max()) + 1), bool)
    for which in range(int(classes.max()), -1, -1):
        own, sizes = np.unique(groups[classes == which], return_counts=True)
        total = int(sizes.sum())
        already = int(sizes[held[own]].sum())
        wanted = max(round(share * total), total > 2) - already
        order = rng.permutation(np.flatnonzero(~decided[own]))
        taken = np.cumsum(sizes[order])
        chosen = (taken - sizes[order] / 2 < wanted) & (already + taken < total)
        if not already and wanted > 0 and len(order) > 1:
            chosen[0] = True
        held[own[order[chosen]]] = True
        decided[own] = True
    return np.asarray(held[groups])
