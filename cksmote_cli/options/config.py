"""Read a config file: TOML whose keys are the flags' names, with a table of the `[columns]`."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.declaration import Option
from cksmote_cli.options.expected_columns import Contents, ExpectedColumn, ExpectedColumns
from cksmote_cli.options.roles import ROLE_OPTIONS, Role
from cksmote_cli.options.value_types import Choice
from cksmote_cli.redaction import public_address

COLUMNS_KEY = "columns"
# Far above a file that lists the widest table, and small enough to refuse a table named by mistake.
MAX_BYTES = 4 << 20
# The options that list columns. A column is in at most one of them.
_COLUMN_LISTS = (*ROLE_OPTIONS.values(), "drop")
_OPPOSITES = {"group": "no_group", "no_group": "group"}


@dataclass(frozen=True)
class Config:
    """`values` go by the options' names, and are text, as if they had been typed."""

    values: Mapping[str, Any] = field(default_factory=dict)
    columns: ExpectedColumns | None = None

    @classmethod
    def read(cls, path: str, options: Iterable[Option]) -> "Config":
        """Raise `UsageError` for a key that is not among `options`, or a value that is wrong."""
        source, document = public_address(path), _parse(path)
        by_key = {option.key: option for option in options}
        values, columns = {}, None
        for key, value in document.items():
            if key == COLUMNS_KEY:
                columns = _expected_columns(source, value, option_keys=by_key)
                continue
            _check_key(source, key, [*by_key, COLUMNS_KEY])
            option, where = by_key[key], f"{source}: {key}"
            values[option.name] = option.value_type.as_typed(where, value)
            option.value_type.convert(where, values[option.name])
        return cls(values, columns)

    @property
    def texts(self) -> list[str]:
        """Every value that is text, and so may be an address with a password."""
        lists = (value if isinstance(value, list) else [value] for value in self.values.values())
        return [each for items in lists for each in items if isinstance(each, str)]

    def overridden_by(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        """Return these values with the command line's on top.

        A typed option replaces the file's. Those that list columns do so column by column, so
        that dropping one more column does not bring back the others.
        """
        typed = {name: value for name, value in typed.items() if value is not None}
        overruled = {_OPPOSITES[name] for name in typed if name in _OPPOSITES}
        values = {name: value for name, value in self.values.items() if name not in overruled}
        values |= typed
        named = {_loose(column) for name in _COLUMN_LISTS for column in typed.get(name, ())}
        for name in _COLUMN_LISTS:
            from_file = [each for each in self.values.get(name, ()) if _loose(each) not in named]
            values[name] = [*from_file, *typed.get(name, ())] or None
        return values


def _loose(column: str) -> str:
    return column.strip().casefold()


def _parse(path: str) -> dict[str, Any]:
    source = public_address(path)
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the --config file {source}: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{source} is over {MAX_BYTES >> 20} MB, the limit for a --config file.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{source} is not UTF-8 text. Save it with that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{source} is not valid TOML: {error}.\n"
            'Its lines look like ratio = 0.5, label = "churn" or drop = ["name", "email"].'
        ) from None


def _check_key(where: str, key: str, known: Collection[str]) -> None:
    if key not in known:
        near_misses = get_close_matches(key.lstrip("-"), known, n=1)
        advice = "The keys are the options of --help, without their dashes."
        if near_misses:
            advice = f"Did you mean {quoted(near_misses[0])}?"
        raise UsageError(f"{where}: there is no key {quoted(key)}. {advice}")


def _expected_columns(source: str, table: Any, option_keys: Collection[str]) -> ExpectedColumns:
    if not isinstance(table, dict):
        raise UsageError(f'{source}: columns must be a table, with lines like age = "number".')
    columns = {}
    for name, entry in table.items():
        # TOML puts a line that is added at the end of the file into its last table.
        if name in option_keys and not isinstance(entry, dict) and entry not in tuple(Role):
            raise UsageError(f"{source}: move the option {quoted(name)} above [columns].")
        columns[name] = _expected_column(f"{source}: column {quoted(name)}", entry)
    return ExpectedColumns(source, columns)


def _expected_column(where: str, entry: Any) -> ExpectedColumn:
    """Read `{ role = "number", holds = "numbers" }`, or just `"number"`."""
    choices = {"role": tuple(ROLE_OPTIONS), "holds": tuple(Contents)}
    values: dict[str, Any] = {}
    for key, value in (entry if isinstance(entry, dict) else {"role": entry}).items():
        if key not in choices:
            raise UsageError(f"{where}: there is no key {quoted(key)}. Use role or holds.")
        values[key] = Choice(choices=choices[key]).convert(f"{where}: {key}", value)
    return ExpectedColumn(**values)
