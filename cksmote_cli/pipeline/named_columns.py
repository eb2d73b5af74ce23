"""Find the columns that the user's options name."""

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import ROLE_FLAGS, Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.tables.table import Table


def group_column(table: Table, settings: Settings, label_column: int | None) -> int | None:
    """Return the column of `--group`, if it is given."""
    return _other_than_label(table, settings.group, "--group", label_column, "whose row it is")


def time_column(table: Table, settings: Settings, label_column: int | None) -> int | None:
    """Return the column of `--time`, if it is given."""
    return _other_than_label(table, settings.time, "--time", label_column, "when a row arose")


def _other_than_label(
    table: Table, name: str | None, flag: str, label_column: int | None, meaning: str
) -> int | None:
    if name is None:
        return None
    index = table.column_index(name, flag)
    if index == label_column:
        raise UsageError(f"{flag} names the label. Name the column that says {meaning}.")
    return index


def dropped_columns(table: Table, settings: Settings, label_column: int | None) -> frozenset[int]:
    """Return the columns of `--drop`."""
    dropped = frozenset(table.column_index(name, "--drop") for name in settings.drop or ())
    if label_column is not None and label_column in dropped:
        name = quoted(table.schema.names[label_column])
        raise UsageError(f"--drop names the label, {name}, which cannot be left out.")
    if len(dropped) >= max(len(table.schema) - 1, 1):
        raise UsageError("--drop must leave at least one column beside the label.")
    return dropped


def pinned_roles(table: Table, settings: Settings, label_column: int | None) -> dict[int, Role]:
    """Return the roles that the user has given, by column."""
    pinned: dict[int, Role] = {}
    for name, role in settings.pinned_roles:
        flag = ROLE_FLAGS[role]
        index = table.column_index(name, flag)
        column = quoted(table.schema.names[index])
        if index == label_column:
            raise UsageError(f"{flag} names the label, {column}, which has no other role.")
        if pinned.setdefault(index, role) is not role:
            raise UsageError(f"{ROLE_FLAGS[pinned[index]]} and {flag} both name {column}.")
    return pinned
