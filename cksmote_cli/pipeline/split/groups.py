"""Join the rows of each subject, and the copies of each row, into groups."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.columns.names import named_like_code, named_like_id
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.named_columns import pinned_roles
from cksmote_cli.pipeline.split.candidates import NEARLY_DISTINCT, names_a_subject
from cksmote_cli.pipeline.split.copies import Copies, find_copies
from cksmote_cli.pipeline.split.hashing import number_by_appearance
from cksmote_cli.pipeline.split.linking import Groups, is_parted, join_all, join_some
from cksmote_cli.pipeline.split.scan import NO_VALUE, RowScan

# With fewer values, a column is a category. A name such as `patient_id` needs less support
# from the values than `shop_id` or a bare `subject` does.
_FEWEST_NAMED_SUBJECTS = 8
_FEWEST_OTHER_SUBJECTS = 30
# An id on this share of the rows, with this many times the rows of any other, stands for
# "unknown", as 0 often does.
_PLACEHOLDER_SHARE = 0.2
_PLACEHOLDER_LEAD = 10
# Distinct whole numbers in no order number the rows if they span at most this many times as many.
_ROW_NUMBER_SPAN = 3


@dataclass(frozen=True)
class Grouping:
    """The group of each scanned row, or None where every row stands alone.

    `subjects` has the groups as they are before copies join them, by the ids in `columns`.
    `n_copies` counts the rows kept with their copies, and `n_chance_copies` those that are not,
    because chance explains them.
    """

    groups: Groups | None = None
    subjects: Groups | None = None
    columns: tuple[int, ...] = ()
    n_copies: int = 0
    n_chance_copies: int = 0
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def find_groups(dataset: Dataset, scan: RowScan, settings: Settings) -> Grouping:
    """Return the groups of rows that a split must not part."""
    if settings.no_group:
        return Grouping()
    found = _group_by_subject(dataset, scan, settings)
    ignored = {scan.classes.label.index, *found.columns, *_row_ids(dataset, scan)}
    compared = [at for at in range(len(dataset.table.schema)) if at not in ignored]
    copies = find_copies(dataset, scan, compared, found.subjects)
    if copies is not None and copies.is_copy.any():
        found = _join_copies(dataset, scan, found, copies)
    if copies is None:
        return found
    n_copies = 0
    if found.groups is not None:
        n_copies = int((copies.is_copy & ~is_parted(found.groups, copies.sets)).sum())
    return replace(found, n_copies=n_copies, n_chance_copies=copies.n_by_chance)


def _join_copies(dataset: Dataset, scan: RowScan, found: Grouping, copies: Copies) -> Grouping:
    """Merge the groups that hold copies of one row, and say so where not all can be merged."""
    if (joined := join_all(found.subjects, copies.sets)) is not None:
        return replace(found, groups=joined)
    assert found.subjects is not None
    groups = join_some(found.subjects, copies.sets)
    remark = (
        f"{is_parted(groups, copies.sets).sum():,} rows differ from another only in "
        f"{_listed(dataset, found.columns)}, and may lie on both sides of the split: keeping "
        "them together would chain too many rows into one group."
    )
    # Equal rows about two products are two rows. About two people, they may be one.
    names = dataset.table.schema.names
    if scan.group is not None or any(names_a_subject(names[at]) for at in found.columns):
        return replace(found, groups=groups, warnings=(*found.warnings, remark))
    return replace(found, groups=groups, notes=(*found.notes, remark))


def _listed(dataset: Dataset, columns: tuple[int, ...]) -> str:
    return ", ".join(quoted(dataset.table.schema.names[at]) for at in columns)


def _value_sizes(values: Groups) -> NDArray[np.intp]:
    return np.bincount(values[values != NO_VALUE])


def _row_ids(dataset: Dataset, scan: RowScan) -> list[int]:
    """Return the columns that only number or name the rows, and so may differ between copies."""
    found = []
    for at in scan.candidates.row_ids:
        sizes = _value_sizes(scan.values[at])
        if at in scan.candidates.subjects or named_like_code(dataset.table.schema.names[at]):
            is_id = len(sizes) >= NEARLY_DISTINCT * sizes.sum()
        else:
            is_dense = scan.candidates.spans.get(at, 0) <= _ROW_NUMBER_SPAN * len(sizes)
            is_id = len(sizes) == sizes.sum() and is_dense
        if is_id or at in dataset.table.index_columns:
            found.append(at)
    return found


def _subject_columns(dataset: Dataset, scan: RowScan, settings: Settings) -> list[int]:
    """Return the id columns with many values, some of which repeat. People's ids come first."""
    names, pinned = (
        dataset.table.schema.names,
        pinned_roles(dataset.table, settings, scan.classes.label.index),
    )
    ranks = {}
    for at in scan.candidates.subjects:
        sizes, name = _value_sizes(scan.values[at]), names[at]
        is_plain = names_a_subject(name) and (named_like_id(name) or named_like_code(name))
        fewest = _FEWEST_NAMED_SUBJECTS if is_plain else _FEWEST_OTHER_SUBJECTS
        if fewest <= len(sizes) < sizes.sum() and pinned.get(at) is not Role.NUMBER:
            ranks[at] = not names_a_subject(name), -len(sizes)
    return sorted(ranks, key=ranks.__getitem__)


def _group_by_subject(dataset: Dataset, scan: RowScan, settings: Settings) -> Grouping:
    """Group the rows by `--group`, or else by every subject's id that leaves a split possible."""
    if scan.group is not None:
        named = _as_groups(scan.values[scan.group])
        return Grouping(groups=named, subjects=named, columns=(scan.group,))
    groups: Groups | None = None
    columns: tuple[int, ...] = ()
    notes: list[str] = []
    warnings: list[str] = []
    for at in _subject_columns(dataset, scan, settings):
        values, name = scan.values[at], dataset.table.schema.names[at]
        sizes = _value_sizes(values)
        second, first = np.sort(sizes)[-2:]
        if first >= max(_PLACEHOLDER_SHARE * len(values), _PLACEHOLDER_LEAD * second):
            values = np.where(values == sizes.argmax(), NO_VALUE, values)
            warnings.append(
                f"One value of {quoted(name)} fills {first:,} rows. It is taken to mean "
                "'unknown', and those rows are split one by one. Name it with --na, or keep "
                "them together with --group."
            )
        if (joined := join_all(groups, _as_groups(values))) is not None:
            groups, columns = joined, (*columns, at)
            continue
        # The same product on both sides is usual; the same person is a leak.
        (warnings if names_a_subject(name) else notes).append(
            f"A value of {quoted(name)} may lie on both sides of the split: with "
            f"{_listed(dataset, columns)} it would chain too many rows into one group. "
            "--group chooses the column."
        )
    return Grouping(
        groups=groups,
        subjects=groups,
        columns=columns,
        notes=tuple(notes),
        warnings=tuple(warnings),
    )


def _as_groups(values: Groups) -> Groups:
    """Return a group for each value, and one of its own for each row without a value."""
    return number_by_appearance(np.where(values == NO_VALUE, -1 - np.arange(len(values)), values))
