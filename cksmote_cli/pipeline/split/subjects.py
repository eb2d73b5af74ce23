"""Group rows by their subject: the patient, customer or device that several rows are about."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.messages import quoted
from cksmote_cli.pipeline.split.column_names import min_subjects, names_a_subject
from cksmote_cli.pipeline.split.hashing import number_by_appearance
from cksmote_cli.pipeline.split.linking import Groups, join_all
from cksmote_cli.pipeline.split.scan import NO_VALUE, IdCodes, rows_per_id

# An id on this share of the rows, with this many times the rows of any other, means "unknown", as
# 0 often does.
_MIN_PLACEHOLDER_SHARE = 0.2
_MIN_PLACEHOLDER_LEAD = 10


@dataclass(frozen=True)
class Subjects:
    """The group of each row by the ids in `columns`, or None if there are no such columns."""

    groups: Groups | None
    columns: tuple[int, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def group_by_column(column: int, codes: IdCodes) -> Subjects:
    """Group the rows by the column of `--group`."""
    return Subjects(_as_groups(codes), (column,))


def detect_subjects(
    id_codes: Mapping[int, IdCodes], names: Sequence[str], pinned_numbers: Collection[int]
) -> Subjects:
    """Group the rows by each column of `id_codes` that holds subjects and leaves a split possible.

    `pinned_numbers` has the columns that the user has declared to be numbers.
    """
    groups: Groups | None = None
    columns: list[int] = []
    notes: list[str] = []
    warnings: list[str] = []
    for column in _subject_columns(id_codes, names):
        if column in pinned_numbers:
            continue
        name = names[column]
        codes, n_unknown = _without_placeholder(id_codes[column])
        if n_unknown:
            warnings.append(
                f"One value of {quoted(name)} fills {n_unknown:,} rows. It is taken to mean "
                "'unknown', and those rows are split one by one. Name it with --na, or keep "
                "them together with --group."
            )
        joined = join_all(groups, _as_groups(codes))
        if joined is not None:
            groups = joined
            columns.append(column)
            continue
        remark = (
            f"A value of {quoted(name)} may lie on both sides of the split: with "
            f"{listed_columns(columns, names)} it would chain too many rows into one group. "
            "--group chooses the column."
        )
        # The same product on both sides is usual; the same person is a leak.
        if names_a_subject(name):
            warnings.append(remark)
        else:
            notes.append(remark)
    return Subjects(groups, tuple(columns), notes=tuple(notes), warnings=tuple(warnings))


def listed_columns(columns: Iterable[int], names: Sequence[str]) -> str:
    """Return the names of `columns` for a message."""
    return ", ".join(quoted(names[column]) for column in columns)


def _subject_columns(id_codes: Mapping[int, IdCodes], names: Sequence[str]) -> list[int]:
    """Return the columns with many ids, some of which repeat: people first, then by most ids."""
    n_ids = {}
    for column, codes in id_codes.items():
        sizes = rows_per_id(codes)
        if min_subjects(names[column]) <= len(sizes) < sizes.sum():
            n_ids[column] = len(sizes)
    return sorted(n_ids, key=lambda column: (not names_a_subject(names[column]), -n_ids[column]))


def _without_placeholder(codes: IdCodes) -> tuple[IdCodes, int]:
    """Make an id that means "unknown" missing. Return the codes, and how many rows had that id."""
    sizes = rows_per_id(codes)
    second_largest, largest = np.sort(sizes)[-2:]
    if largest < max(_MIN_PLACEHOLDER_SHARE * len(codes), _MIN_PLACEHOLDER_LEAD * second_largest):
        return codes, 0
    return np.where(codes == sizes.argmax(), NO_VALUE, codes), int(largest)


def _as_groups(codes: IdCodes) -> Groups:
    """Return a group for each id, and one of its own for each row without an id."""
    unused_codes = -1 - np.arange(len(codes))
    return number_by_appearance(np.where(codes == NO_VALUE, unused_codes, codes))
