"""Join the rows of each subject, and the copies of each row, into groups."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns.names import named_like_code
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.split.candidates import MIN_DISTINCT_SHARE, Candidates
from cksmote_cli.pipeline.split.column_names import names_a_subject
from cksmote_cli.pipeline.split.copies import find_copies
from cksmote_cli.pipeline.split.linking import Groups, is_parted, join_all, join_some
from cksmote_cli.pipeline.split.scan import IdCodes, RowScan, rows_per_id
from cksmote_cli.pipeline.split.subjects import detect_subjects, group_by_column, listed_columns

# Distinct whole numbers in no order number the rows if they span at most this many times as many.
_MAX_SPAN_PER_ROW_NUMBER = 3


@dataclass(frozen=True)
class Grouping:
    """The group of each scanned row, or None where every row stands alone.

    `subjects` has the groups as they are before copies join them, by the ids in `columns`.
    `n_copies` counts the rows kept with their copies, and `n_chance_copies` those that are not,
    because chance explains them. With `--time`, `times` has a number for each row that rises with
    time, or NaN if it has none. The rows of a group all have the time of its last one.
    """

    groups: Groups | None = None
    subjects: Groups | None = None
    columns: tuple[int, ...] = ()
    n_copies: int = 0
    n_chance_copies: int = 0
    times: FloatArray | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def find_groups(dataset: Dataset, scan: RowScan, pinned_numbers: Collection[int]) -> Grouping:
    """Return the groups of rows that a split must not part.

    `pinned_numbers` has the columns that the user has declared to be numbers, and so no subjects.
    """
    names = dataset.table.schema.names
    if scan.group_column is not None:
        subjects = group_by_column(scan.group_column, scan.id_codes[scan.group_column])
    else:
        id_codes = {column: scan.id_codes[column] for column in scan.candidates.subjects}
        subjects = detect_subjects(id_codes, names, pinned_numbers)
    grouping = Grouping(
        groups=subjects.groups,
        subjects=subjects.groups,
        columns=subjects.columns,
        notes=subjects.notes,
        warnings=subjects.warnings,
    )

    row_ids = _row_id_columns(scan.candidates, scan.id_codes, names, dataset.table.index_columns)
    ignored = {scan.classes.label.index, *subjects.columns, *row_ids, *scan.dropped}
    compared = [column for column in range(len(names)) if column not in ignored]
    copies = find_copies(dataset, scan, compared, subjects.groups)
    if copies is None:
        return grouping
    if copies.is_copy.any():
        grouping = _join_copies(
            grouping, copies.sets, names, is_given=scan.group_column is not None
        )
    n_copies = 0
    if grouping.groups is not None:
        n_copies = int((copies.is_copy & ~is_parted(grouping.groups, copies.sets)).sum())
    return replace(grouping, n_copies=n_copies, n_chance_copies=copies.n_by_chance)


def _join_copies(
    grouping: Grouping, copy_sets: Groups, names: Sequence[str], *, is_given: bool
) -> Grouping:
    """Merge the groups that hold copies of one row, and say so where not all can be merged.

    `is_given` says that the groups are those of `--group`.
    """
    if grouping.subjects is None:
        return replace(grouping, groups=copy_sets)
    groups = join_all(grouping.subjects, copy_sets)
    if groups is not None:
        return replace(grouping, groups=groups)
    groups = join_some(grouping.subjects, copy_sets)
    remark = (
        f"{is_parted(groups, copy_sets).sum():,} rows differ from another only in "
        f"{listed_columns(grouping.columns, names)}, and may lie on both sides of the split: "
        "keeping them together would chain too many rows into one group."
    )
    # Equal rows about two products are two rows. About two people, they may be one.
    if is_given or any(names_a_subject(names[column]) for column in grouping.columns):
        return replace(grouping, groups=groups, warnings=(*grouping.warnings, remark))
    return replace(grouping, groups=groups, notes=(*grouping.notes, remark))


def _row_id_columns(
    candidates: Candidates,
    id_codes: Mapping[int, IdCodes],
    names: Sequence[str],
    index_columns: Collection[int],
) -> list[int]:
    """Return the columns that only number or name the rows, and so may differ between copies."""
    columns = []
    for column in candidates.row_ids:
        sizes = rows_per_id(id_codes[column])
        n_ids, n_rows = len(sizes), int(sizes.sum())
        if column in candidates.subjects or named_like_code(names[column]):
            is_id = n_ids >= MIN_DISTINCT_SHARE * n_rows
        else:
            is_dense = candidates.spans.get(column, 0) <= _MAX_SPAN_PER_ROW_NUMBER * n_ids
            is_id = n_ids == n_rows and is_dense
        if is_id or column in index_columns:
            columns.append(column)
    return columns
