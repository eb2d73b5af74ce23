"""The command that a report suggests running next, safe to paste into a shell."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cksmote_cli.options.declaration import as_arguments
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.options.value_types import AUTO
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.table import Table

_TEST_SIZE = 0.2


@dataclass(frozen=True)
class NextCommand:
    """Writes commands for the same inputs and options as this run had."""

    inputs: Sequence[str]
    table: Table
    settings: Settings
    reading: ReadOptions

    def inspect(self, label_column: int) -> str:
        return shlex.join(self._words("inspect", label_column, self._without_split()))

    def evaluate(self, label_column: int) -> str:
        return shlex.join(self._words("evaluate", label_column, self.settings))

    def balance(self, options: MethodOptions, label_column: int, *, split: bool = False) -> str:
        """Return a method's command, which with `split` first holds out a test set."""
        outputs = ["-o", self._output("train" if split else "balanced")]
        if split:
            outputs += ["--test-size", str(_TEST_SIZE), "--test-output", self._output("test")]
        cuts_rows = split or str(self.settings.ratio) == AUTO
        settings = self.settings if cuts_rows else self._without_split()
        words = self._words(options.command, label_column, settings)
        return shlex.join([*words, *as_arguments(options), *outputs])

    def _without_split(self) -> Settings:
        """Return settings in which the group and the time are still no features."""
        settings = self.settings
        columns = dict.fromkeys(
            name for name in (settings.group, settings.time) if name is not None
        )
        pinned = [column for column, _ in settings.pinned_roles]
        carry = [*(settings.carry or ()), *(name for name in columns if name not in pinned)]
        return replace(settings, group=None, no_group=False, time=None, carry=carry or None)

    def _output(self, stem: str) -> str:
        """Return a file name that no input has."""
        name = f"{stem}{self.table.extension}"
        while any(public_address(address).endswith(name) for address in self.inputs):
            name = f"re{name}" if stem == "balanced" else f"new-{name}"
        return name

    def _words(self, command: str, label_column: int, settings: Settings) -> list[str]:
        return [
            "cksmote",
            command,
            *map(_as_argument, self.inputs),
            "--label",
            self.table.column_argument(label_column),
            *as_arguments(replace(settings, label=None)),
            *as_arguments(self.reading),
        ]


def _as_argument(address: str) -> str:
    looks_like_flag = address.startswith("-") and address != "-"
    return f"./{address}" if looks_like_flag else public_address(address)
