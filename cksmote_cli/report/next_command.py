"""The command that a report suggests running next, safe to paste into a shell."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cksmote_cli.options.declaration import as_arguments
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.redaction import public_address
from cksmote_cli.tables.table import Table


@dataclass(frozen=True)
class NextCommand:
    """Writes commands for the same inputs and options as this run had."""

    inputs: Sequence[str]
    table: Table
    settings: Settings
    reading: ReadOptions

    def inspect(self, label_column: int) -> str:
        return shlex.join(self._words("inspect", label_column))

    def balance(self, options: MethodOptions, label_column: int) -> str:
        output = f"balanced{self.table.extension}"
        if public_address(self.inputs[0]).endswith(output):
            output = f"re{output}"
        words = self._words(options.command, label_column)
        return shlex.join([*words, *as_arguments(options), "-o", output])

    def _words(self, command: str, label_column: int) -> list[str]:
        settings = replace(self.settings, label=None, group=None, no_group=False)
        # The group was no feature in this run, and the suggested command makes no split.
        if self.settings.group is not None:
            settings = replace(settings, carry=[*(settings.carry or ()), self.settings.group])
        return [
            "cksmote",
            command,
            *map(_as_argument, self.inputs),
            "--label",
            self.table.column_argument(label_column),
            *as_arguments(settings),
            *as_arguments(self.reading),
        ]


def _as_argument(address: str) -> str:
    looks_like_flag = address.startswith("-") and address != "-"
    return f"./{address}" if looks_like_flag else public_address(address)
