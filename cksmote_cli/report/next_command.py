"""The command that a report suggests running next, safe to paste into a shell."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cksmote_cli.options.declaration import Options
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import ModelOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.options.value_types import AUTO, Number
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.table import Table

_TEST_SIZE = 0.2


@dataclass(frozen=True)
class ConfigFile:
    """A config file that this run has read or will save, and its `values` by option name."""

    path: str
    values: Mapping[str, Any]


@dataclass(frozen=True)
class NextCommand:
    """Writes commands for the same inputs and options as this run had.

    With a `config`, a command names that file, and spells out only what differs from it.
    """

    inputs: Sequence[str]
    table: Table
    settings: Settings
    reading: ReadOptions
    config: ConfigFile | None = None

    def inspect(self, label_column: int) -> str:
        return shlex.join(self._words("inspect", label_column, self.settings))

    def evaluate(self, label_column: int) -> str:
        return shlex.join(self._words("evaluate", label_column, self.settings))

    def balance(
        self,
        options: MethodOptions,
        label_column: int,
        *,
        split: bool = False,
        model: ModelOptions | None = None,
    ) -> str:
        """Return a method's command, which with `split` first holds out a test set.

        `model` is the one that `--ratio auto` should train.
        """
        if self.config and self.settings.counts is None and self._saved.get("counts"):
            # No flag takes back a file's counts.
            return replace(self, config=None).balance(options, label_column, split=split)
        split, chooses_ratio = split or "test_size" in self._saved, self.settings.ratio == AUTO
        settings = self.settings if split or chooses_ratio else self._without_split()
        words = self._words(options.command, label_column, settings) + self._flags(options)
        if chooses_ratio and model:
            words += self._flags(model)
        outputs = {"output": ["-o", self._output("train" if split else "balanced")]}
        if split:
            outputs["test_size"] = ["--test-size", str(_TEST_SIZE)]
            outputs["test_output"] = ["--test-output", self._output("test")]
        words += [word for name in outputs if name not in self._saved for word in outputs[name]]
        return shlex.join(words)

    @property
    def _saved(self) -> Mapping[str, Any]:
        return self.config.values if self.config else {}

    def _without_split(self) -> Settings:
        """Return settings in which the group and the time are still no features.

        As flags, they need a split. In a config file they do not.
        """
        settings, saved = self.settings, Settings.from_values(self._saved)
        pinned = [column for column, _ in settings.pinned_roles]
        columns = dict.fromkeys([settings.group, settings.time])
        added = [
            name for name in columns if name and name not in (*pinned, saved.group, saved.time)
        ]
        return replace(
            settings,
            group=saved.group,
            no_group=saved.no_group,
            time=saved.time,
            carry=(*(settings.carry or ()), *added) or None,
        )

    def _output(self, stem: str) -> str:
        """Return a file name that no input has."""
        name = f"{stem}{self.table.extension}"
        while any(public_address(address).endswith(name) for address in self.inputs):
            name = f"re{name}" if stem == "balanced" else f"new-{name}"
        return name

    def _words(self, command: str, label_column: int, settings: Settings) -> list[str]:
        words = ["cksmote", command, *map(_as_argument, self.inputs)]
        if self.config:
            words += ["--config", _as_argument(self.config.path)]
        if settings.label is None or settings.label != self._saved.get("label"):
            words += ["--label", self.table.column_argument(label_column)]
        return words + self._flags(replace(settings, label=None)) + self._flags(self.reading)

    def _flags(self, options: Options) -> list[str]:
        """Return the words for the values that differ from the config file's, or the defaults."""
        saved, words = options.from_values(self._saved), []
        for option in options.declared():
            value = getattr(options, option.name)
            has_flag = value is not None or isinstance(option.value_type, Number)  # None is auto
            if has_flag and value != getattr(saved, option.name):
                words += option.value_type.as_arguments(option.flag, value)
        return words


def _as_argument(address: str) -> str:
    looks_like_flag = address.startswith("-") and address != "-"
    return f"./{address}" if looks_like_flag else public_address(address)
