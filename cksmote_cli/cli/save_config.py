"""Write the config file of `inspect --save-config`, with comments for whoever edits it."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from cksmote_cli.cli.request import Request
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.lookup import as_typed
from cksmote_cli.messages import printable
from cksmote_cli.options.config import COLUMNS_KEY
from cksmote_cli.options.declaration import Option
from cksmote_cli.options.roles import Role
from cksmote_cli.pipeline.expected_columns import clear_contents
from cksmote_cli.pipeline.named_columns import group_column, pinned_roles, time_column
from cksmote_cli.pipeline.plan import PreparedTable
from cksmote_cli.redaction import public_address
from cksmote_cli.rules.declared import DECLARED

_COMMENT_WIDTH = 88
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_INTRODUCTION = """\
Settings for cksmote. Give this file to any command with --config. Each key is an option of \
--help, without its dashes, and the command line overrides it."""
_ABOUT_FOUND_RULES = """\
These rules were found in the table. Every run looks for rules again. To insist on a formula or a \
comparison, so that a table which breaks it fails the run, add it to rule = ["..."] here."""
_ABOUT_COLUMNS = """\
A run fails if the table gains or loses a column, or if one no longer holds what it did. A role is \
number (interpolated), category (compared and copied), id (made anew) or carry (only copied). \
Options go above this table."""
_ABOUT_SECRETS = "This address had a password or a query, so give it on the command line:"


def config_text(request: Request, prepared: PreparedTable) -> str:
    """Return a config file under which a command does what `inspect` has planned."""
    table, label = prepared.dataset.table, prepared.classes.label
    always_saved = {"label": table.column_argument(label.index), "seed": prepared.settings.seed}
    given = request.values_to_save() | always_saved
    sections = [
        _comment(_INTRODUCTION),
        *(
            _option_lines(option, given[option.name])
            for option in request.declared_options()
            if option.name in given
        ),
        _found_rules(prepared),
        [*_comment(_ABOUT_COLUMNS), f"[{COLUMNS_KEY}]", *_column_lines(prepared)],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def as_toml(value: Any) -> str:
    """Spell a value on one line. JSON's strings and numbers are TOML's too, but for DEL."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(key)} = {as_toml(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    if isinstance(value, str):
        return json.dumps(as_typed(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    is_whole = isinstance(value, float) and value.is_integer()
    return json.dumps(int(value) if is_whole else value)


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else as_toml(name)


def _comment(text: str) -> list[str]:
    lines = textwrap.wrap(printable(text), _COMMENT_WIDTH, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _option_lines(option: Option, value: Any) -> list[str]:
    """Without its query, an address could lead to another store, so it is not saved at all."""
    if isinstance(value, str) and public_address(value) != value:
        return _comment(f"{_ABOUT_SECRETS} {option.flag} {public_address(value)}")
    return [*_comment(option.help), f"{option.key} = {as_toml(value)}"]


def _found_rules(prepared: PreparedTable) -> list[str]:
    found = [rule for rule in prepared.rules.rules if rule.kind != DECLARED]
    lines = [f"#   {rule.kind}: {printable(rule.describe())}" for rule in found]
    return [*_comment(_ABOUT_FOUND_RULES), *lines] if found else []


def _column_lines(prepared: PreparedTable) -> Iterator[str]:
    """Yield a line for each column. One whose part an option settles gets no role here."""
    table, settings, label = prepared.dataset.table, prepared.settings, prepared.classes.label.index
    settled = {
        *prepared.dropped,
        *pinned_roles(table, settings, label),
        group_column(table, settings, label),
        time_column(table, settings, label),
    }
    for column in prepared.profile.columns:
        entry: dict[str, str] = {}
        if column.index not in settled and column.role is not Role.LABEL:
            entry["role"] = column.role
        if holds := clear_contents(prepared.sample.cells.column(column.index), settings):
            entry["holds"] = holds
        yield f"{_key(column.name)} = {as_toml(entry)}{_remark(column, entry)}"


def _remark(column: Column, entry: Mapping[str, str]) -> str:
    """Return why a column has its role, unless its line shows that."""
    return "" if column.reason == entry.get("holds") else f"  # {column.reason}"
