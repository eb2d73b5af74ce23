"""What every command is asked, checked before any heavy library is loaded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cksmote_cli import memory_cap
from cksmote_cli.core.registry import METHODS
from cksmote_cli.options.config import COLUMNS_KEY, Config
from cksmote_cli.options.declaration import Option, Options, given_values
from cksmote_cli.options.files import (
    ConfigOptions,
    PrintOptions,
    ReadOptions,
    RunOptions,
    SaveOptions,
    WriteOptions,
)
from cksmote_cli.options.scoring import CrossValidationOptions, TuneOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.redaction import public_address

Groups = Sequence[type[Options]]

COMMON_OPTIONS: Groups = (Settings, ReadOptions, RunOptions, ConfigOptions)
# One config file serves every command, and each takes the keys that it has flags for.
CONFIG_OPTIONS: Groups = (
    Settings,
    ReadOptions,
    *METHODS,
    WriteOptions,
    TuneOptions,
    CrossValidationOptions,
    RunOptions,
    PrintOptions,
)
# A config file names these for the balancing commands, whose record no other command replaces.
_REPORT_FILES = ("report", "plot")


@dataclass(frozen=True)
class Request:
    """One command line, on top of its config file.

    Attributes:
        groups: The options that the command takes.
        typed: What the command line gives each option, or None.
        values: The same, with the config file's values filled in.
    """

    inputs: list[str]
    groups: Groups
    typed: Mapping[str, Any]
    config: Config
    values: Mapping[str, Any]
    settings: Settings
    reading: ReadOptions
    running: RunOptions

    @classmethod
    def of(
        cls, inputs: list[str], typed: Mapping[str, Any], groups: Groups, *, writes_tables: bool
    ) -> "Request":
        config = Config()
        if typed["config"] is not None:
            config = Config.read(typed["config"], _declared(CONFIG_OPTIONS))
        values = config.overridden_by(typed)
        if not writes_tables:
            values |= {name: typed[name] for name in _REPORT_FILES}
        return cls(
            inputs=inputs,
            groups=groups,
            typed=typed,
            config=config,
            values=values,
            settings=replace(Settings.from_values(values), expected_columns=config.columns),
            reading=replace(ReadOptions.from_values(values), label=values.get("label")),
            running=RunOptions.from_values(values),
        )

    def effective_options(self) -> dict[str, Any]:
        """Return every option of the command by its key, as JSON values without secrets.

        None stands for a value that is chosen automatically, or for an option that is off. The
        roles of a config file are under "columns".
        """
        effective = {}
        for group in self.groups:
            options = group.from_values(self.values)
            for option in group.declared():
                effective[option.key] = _public(getattr(options, option.name))
        if self.settings.ratio is None:
            effective["ratio"] = self.settings.growth_ratio
        if self.config.columns is not None:
            columns = self.config.columns.by_name.items()
            effective[COLUMNS_KEY] = {name: _public(vars(column)) for name, column in columns}
        return effective

    def declared_options(self) -> list[Option]:
        """Return the options that a config file may hold, the label first."""
        return sorted(_declared(CONFIG_OPTIONS), key=lambda option: option.name != "label")

    def values_to_save(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, but for the command's own reports."""
        own = (*_REPORT_FILES, *(each.name for each in _declared([PrintOptions, SaveOptions])))
        values = {**self.values, **{name: self.config.values.get(name) for name in own}}
        return {
            name: value
            for group in CONFIG_OPTIONS
            for name, value in given_values(group.from_values(values)).items()
        }

    def check_memory(self, *, trains_models: bool) -> None:
        """Call before the numeric libraries are imported: short of memory, they hang or abort."""
        uses_extras = self.running.plot is not None or self.running.scheduler is not None
        memory_cap.check_enough_to_start(loads_more=trains_models or uses_extras)


def _declared(groups: Iterable[type[Options]]) -> list[Option]:
    """Return the options of `groups`, once each."""
    return list({option.name: option for group in groups for option in group.declared()}.values())


def _public(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _public(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_public(each) for each in value]
    return public_address(str(value)) if isinstance(value, str) else value
