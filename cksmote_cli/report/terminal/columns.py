"""The lines of a terminal report about the columns and their rules."""

from collections.abc import Iterator

from rich.padding import Padding
from rich.text import Text

from cksmote_cli.options.roles import Role
from cksmote_cli.report.model import ColumnReport, RuleReport, TableReport
from cksmote_cli.report.sentences import counted
from cksmote_cli.report.terminal.screen import DETAIL, EXTRA, MAIN, Line
from cksmote_cli.report.terminal.widgets import (
    NamesThatFit,
    ValuesThatFit,
    View,
    as_text,
    cut_to,
    new_grid,
)

# A role that is not listed here is shown unstyled.
_ROLE_STYLES: dict[str, str] = {
    Role.NUMBER: "cyan",
    Role.CATEGORY: "magenta",
    Role.ID: "yellow",
    Role.CARRY: "dim",
    Role.LABEL: "bold",
}
# These roles keep a column out of distances, which is what a user most needs to check.
_UNUSED_ROLES = (Role.ID, Role.CARRY)
_LISTED_COLUMNS = 60
_LISTED_RULES = 30
# A column's name takes at most this share of the width, so that its values have room.
_NAME_SHARE = 0.33


def roles(columns: list[ColumnReport], view: View) -> Iterator[Line]:
    """Yield how many columns have each role, and a line with the names of each."""
    names = {role: [each.name for each in columns if each.role == role] for role in Role}
    names = {role: listed for role, listed in names.items() if listed and role is not Role.LABEL}
    if not names:
        return
    counts = ", ".join(f"{len(listed):,} {role}" for role, listed in names.items())
    yield Line(as_text(f"Columns by role: {counts}"))
    for role, listed in names.items():
        grid = new_grid("", "", left_aligned=(0, 1))
        grid.columns[0].min_width = max(map(len, Role))
        grid.add_row(
            _role_text(role), as_text(", ".join(listed)) if view.is_full else NamesThatFit(listed)
        )
        yield Line(Padding.indent(grid, 2), DETAIL + 1 if role in _UNUSED_ROLES else EXTRA)


def rules_in_brief(rules: list[RuleReport], view: View) -> Iterator[Line]:
    """Yield the number of rules with the most telling one, and then the others."""
    if not rules:
        return
    if view.is_full:
        yield from rules_listed(rules, view)
        return
    first, *others = rules[:_LISTED_RULES]
    start = "1 rule kept:" if len(rules) == 1 else f"{len(rules):,} rules kept, such as"
    yield Line(cut_to(f"{start} {first.description}", view.width), MAIN)
    for place, rule in enumerate(others):
        yield Line(cut_to(f"  {rule.description}", view.width), DETAIL + 2 + place)


def rules_listed(rules: list[RuleReport], view: View) -> Iterator[Line]:
    shown = view.first(rules, _LISTED_RULES)
    yield Line(as_text(f"New rows keep {counted(len(rules), 'rule')} that the real rows obey:"))
    yield from (Line(Padding.indent(as_text(rule.description), 2)) for rule in shown)
    if n_hidden := len(rules) - len(shown):
        yield Line(as_text(f"  ... {n_hidden:,} more; --json and --report have all", "dim"))


def column_details(table: TableReport, view: View) -> Iterator[Line]:
    """Yield a table with a row for each column, and the reasons for the roles that need one."""
    shown = view.first(table.columns, _LISTED_COLUMNS)
    headers = [
        "column",
        "role",
        "distinct",
        "missing",
        "" if view.is_narrow else "commonest values",
    ]
    if view.is_wide:
        headers.insert(2, "why")
    grid = new_grid(*headers, left_aligned=[*range(len(headers) - 3), len(headers) - 1])
    name_width = int(_NAME_SHARE * view.width)
    grid.columns[0].max_width = name_width
    for grid_column in grid.columns[1:-1]:
        grid_column.no_wrap = True
    grid.columns[-1].ratio, grid.expand = 1, True
    for column in shown:
        cells = [
            as_text(column.name),
            _role_text(column.role),
            *([as_text(column.reason)] if view.is_wide else []),
            as_text("" if column.distinct is None else f"{column.distinct:,}"),
            as_text(f"{column.missing:,}" if column.missing else ""),
        ]
        values = ValuesThatFit(column.examples, column.distinct or 0)
        grid.add_row(*cells, "" if view.is_narrow else values)
    yield Line(grid)
    if n_hidden := len(table.columns) - len(shown):
        yield Line(as_text(f"... {n_hidden:,} more columns; --json and --report have all", "dim"))
    if table.is_sampled:
        yield Line(
            as_text(f"Distinct values are those of {table.sampled_rows:,} sampled rows.", "dim")
        )
    if not view.is_wide:
        yield from _reasons(table.columns)


def _reasons(columns: list[ColumnReport]) -> Iterator[Line]:
    """Yield why columns take no part in distances, in a line for each reason."""
    unused = [column for column in columns if column.role in _UNUSED_ROLES]
    for role, reason in dict.fromkeys((column.role, column.reason) for column in unused):
        names = [each.name for each in unused if (each.role, each.reason) == (role, reason)]
        grid = new_grid("", "", left_aligned=(0, 1))
        grid.columns[0].no_wrap = True
        grid.add_row(Text.assemble(_role_text(role), as_text(f" ({reason}):")), NamesThatFit(names))
        yield Line(grid)


def _role_text(role: str) -> Text:
    return Text(role, _ROLE_STYLES.get(role, ""))
