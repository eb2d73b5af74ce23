"""Learn from the sample what each column is, and how far apart two rows are."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray
from cksmote_cli.arrays import is_foreign
from cksmote_cli.columns.cell_counts import read_cells
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.columns.inference.evidence import TableHints
from cksmote_cli.columns.inference.infer import infer_roles
from cksmote_cli.columns.names import named_like_id
from cksmote_cli.columns.new_cells.fresh_ids import IdFormat
from cksmote_cli.columns.scaling import ScalingOptions
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.expected_columns import check_contents
from cksmote_cli.pipeline.named_columns import (
    dropped_columns,
    group_column,
    pinned_roles,
    time_column,
)
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.tables.table import Table

# A run may add a column of weights and a column of marks at the end of a table.
_MAX_ADDED_COLUMNS = 2


@dataclass(frozen=True)
class Profile:
    """The columns with their roles, the `encoder` of rows as points, and the formats of `ids`.

    The (number columns, n) `numbers` and the (n, d) `points` are those of the sample.
    """

    columns: list[Column]
    encoder: Encoder
    ids: dict[int, IdFormat]
    numbers: FloatArray
    points: FloatArray

    def points_of(self, cells: pa.RecordBatch) -> FloatArray:
        """Return the (n, d) points of any rows of the table, real or new."""
        return self.encoder.transform(cells, read_cells(self.columns, cells)[1])


def profile_columns(
    table: Table,
    sample: TableSample,
    settings: Settings,
    *,
    scaling: ScalingOptions,
    subject_columns: Sequence[int] = (),
) -> Profile:
    """Return the profile of a sample.

    `subject_columns` hold the ids by which a split has grouped the rows.
    """
    label_column = sample.classes.label.index if sample.classes else None
    dropped = dropped_columns(table, settings, label_column)
    check_contents(table, sample.cells, dropped, settings)
    hints = _table_hints(table, sample, settings, subject_columns, dropped)
    columns, numbers = infer_roles(sample.cells, hints, settings)
    encoder = Encoder.fit(columns, sample.cells, numbers, scaling)
    return Profile(
        columns=columns,
        encoder=encoder,
        ids={
            column.index: IdFormat.learn(column, sample.cells.column(column.index))
            for column in columns
            if column.role is Role.ID
        },
        numbers=numbers,
        points=np.ascontiguousarray(encoder.transform(sample.cells, numbers)),
    )


def _configured_roles(
    table: Table, settings: Settings, decided: Collection[int]
) -> dict[int, Role]:
    """Return the roles in a config file's [columns], but for the columns that are `decided`.

    They record what was once detected, so unlike a flag they overrule no guard of a split.
    """
    if settings.expected_columns is None:
        return {}
    by_name = settings.expected_columns.by_name
    roles = {index: by_name[name].role for index, name in enumerate(table.schema.names)}
    return {index: role for index, role in roles.items() if role and index not in decided}


def _table_hints(
    table: Table,
    sample: TableSample,
    settings: Settings,
    subject_columns: Sequence[int],
    dropped: frozenset[int],
) -> TableHints:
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
    if (time := time_column(table, settings, label_column)) is not None:
        decided[time] = Role.CARRY, "the time"
    if label_column is not None:
        decided[label_column] = Role.LABEL, "the classes"

    pinned = pinned_roles(table, settings, label_column)
    pinned = _configured_roles(table, settings, decided) | pinned
    for index in dropped:
        decided[index] = Role.CARRY, "dropped"
        pinned.pop(index, None)
    unnamed = {index for index, name in enumerate(table.given_names or []) if not name.strip()}
    n_columns = len(table.schema)
    return TableHints(
        positions=sample.positions,
        untyped=table.untyped,
        comma_delimited=table.is_comma_delimited,
        unnamed=table.index_columns | unnamed,
        decided={index: role for index, role in decided.items() if index not in pinned},
        pinned=pinned,
        declared=table.declared_types,
        appended=range(max(n_columns - _MAX_ADDED_COLUMNS, (label_column or 0) + 1), n_columns),
        classes=sample.row_classes if sample.classes else None,
    )
