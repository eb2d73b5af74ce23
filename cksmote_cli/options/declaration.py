"""How an option is declared: as a field of a dataclass, with its help and the values it takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from cksmote_cli.options.value_types import ValueType

_METADATA_KEY = "option"


class Panel(StrEnum):
    """The sections of a command's help, in order. Each method has a section of its own too."""

    LABEL = "Label"
    CONFIG = "Config file"
    HOW_MANY = "How many rows"
    METHOD = "Method"
    COLUMNS = "Columns"
    RULES = "Rules"
    READING = "Reading CSV"
    WRITING = "Writing"
    SCORING = "Scoring"
    REPORTING = "Reporting"
    RUNNING = "Running"


@dataclass(frozen=True)
class Option:
    """One option. `name` is that of its field, and `panel` is None for a method's own options."""

    name: str
    default: Any
    value_type: ValueType
    help: str
    panel: Panel | None
    flag: str
    short_flag: str | None

    @property
    def key(self) -> str:
        """Its name in a config file: the flag without its dashes."""
        return self.flag.removeprefix("--")


def option(
    value_type: ValueType,
    help: str,
    *,
    default: Any = None,
    panel: Panel | None = None,
    flag: str | None = None,
    short_flag: str | None = None,
) -> Any:
    """Declare a dataclass field as an option. Its flag follows its name, unless `flag` is given."""

    def named(name: str) -> Option:
        long_flag = flag or "--" + name.replace("_", "-")
        return Option(name, default, value_type, help, panel, long_flag, short_flag)

    return field(default=default, metadata={_METADATA_KEY: named})


# Not frozen, and compared by identity, because scikit-learn estimators inherit from subclasses.
@dataclass(kw_only=True, eq=False)
class Options:
    """A group of options. Subclasses are dataclasses whose fields come from `option`."""

    @classmethod
    def declared(cls) -> list[Option]:
        return [
            each.metadata[_METADATA_KEY](each.name)
            for each in fields(cls)
            if _METADATA_KEY in each.metadata
        ]

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Pick this group's options from `values`, convert them, and check them.

        Raises `UsageError` for a value that is out of range or that contradicts another.
        """
        converted = {
            each.name: each.value_type.convert(each.flag, values[each.name])
            for each in cls.declared()
            if values.get(each.name) is not None
        }
        options = cls(**converted)
        options._check_together()
        return options

    def _check_together(self) -> None:
        """Raise `UsageError` if the options contradict each other."""


def given_values(options: Options) -> dict[str, Any]:
    """Return the options that differ from their defaults, by name."""
    return {
        each.name: getattr(options, each.name)
        for each in options.declared()
        if getattr(options, each.name) != each.default
    }


def as_arguments(options: Options, *, with_defaults: bool = False) -> list[str]:
    """Return the command-line words that give `options` their values."""
    given = given_values(options)
    return [
        word
        for each in options.declared()
        if with_defaults or each.name in given
        for word in each.value_type.as_arguments(each.flag, getattr(options, each.name))
    ]
