"""Find the columns through which a new row points to a real person or thing."""

from collections.abc import Collection

import pyarrow as pa

from cksmote_cli.arrays import is_nested
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.names import named_like_personal_detail
from cksmote_cli.columns.values import factorize
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.split.column_names import names_a_subject

# With fewer values, a column such as `has_phone` or `customer` says what kind, and not who.
_MIN_IDENTIFYING_VALUES = 8


def identifying_columns(
    columns: list[Column], sample: pa.RecordBatch, group_columns: Collection[int] = ()
) -> list[Column]:
    """Return the copied columns that hold names, contact details or the ids of subjects."""

    def identifies(column: Column) -> bool:
        name, cells = column.name, sample.column(column.index)
        if column.role not in (Role.CARRY, Role.CATEGORY) or is_nested(cells.type):
            return False
        is_named = names_a_subject(name) or named_like_personal_detail(name)
        is_group = column.index in group_columns
        return (is_named or is_group) and len(factorize(cells)[1]) >= _MIN_IDENTIFYING_VALUES

    return list(filter(identifies, columns))
