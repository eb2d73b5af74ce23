"""Learn from the sample what each column is, and how far apart two rows are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.arrays import is_foreign
from cksmote_cli.columns.ids import FreshIds
from cksmote_cli.columns.names import named_like_id
from cksmote_cli.columns.roles import Column, Origin, assign_roles
from cksmote_cli.columns.space import Space
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.named_columns import group_column, pinned_roles
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.tables.table import Table


@dataclass(frozen=True)
class Profile:
    """The columns with their roles, the `encoder` of rows as points, and the makers of fresh `ids`.

    The (number columns, n) `numbers` and the (n, d) `points` are those of the sample.
    """

    columns: list[Column]
    encoder: Space
    ids: dict[int, FreshIds]
    numbers: FloatArray
    points: FloatArray


def profile_columns(
    table: Table,
    sample: TableSample,
    settings: Settings,
    *,
    standardize: bool,
    subject_columns: Sequence[int] = (),
) -> Profile:
    """`subject_columns` hold the ids by which a split has grouped the rows."""
    origin = _origin(table, sample, settings, subject_columns)
    columns, numbers = assign_roles(sample.cells, origin, settings)
    encoder = Space.fit(columns, sample.cells, numbers, standardize)
    return Profile(
        columns=columns,
        encoder=encoder,
        ids={
            column.index: FreshIds.like(column, sample.cells.column(column.index))
            for column in columns
            if column.role is Role.ID
        },
        numbers=numbers,
        points=np.ascontiguousarray(encoder.points(sample.cells, numbers)),
    )


def _origin(
    table: Table, sample: TableSample, settings: Settings, subject_columns: Sequence[int]
) -> Origin:
    """Return what is known about the columns before their cells are looked at."""
    label_column = sample.classes.label.index if sample.classes else None
    decided = dict.fromkeys(table.partition_columns, (Role.CARRY, "key=value folder"))
    for index, field in enumerate(table.schema):
        if is_foreign(field):
            decided[index] = Role.CARRY, "extension type"
    # Interpolating between two patients' numbers could give that of a held-out patient.
    for index in subject_columns:
        if not named_like_id(table.schema.names[index]):
            decided[index] = Role.CARRY, "the group"
    if (group := group_column(table, settings, label_column)) is not None:
        decided[group] = Role.CARRY, "the group"
    if label_column is not None:
        decided[label_column] = Role.LABEL, "the classes"

    pinned = pinned_roles(table, settings, label_column)
    unnamed = {index for index, name in enumerate(table.given_names or []) if not name.strip()}
    return Origin(
        positions=sample.positions,
        untyped=table.untyped,
        comma_delimited=table.is_comma_delimited,
        unnamed=table.index_columns | unnamed,
        decided={index: role for index, role in decided.items() if index not in pinned},
        pinned=pinned,
    )
