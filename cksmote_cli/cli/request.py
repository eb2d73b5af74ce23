"""What every command is asked, checked before any heavy library is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cksmote_cli import memory_cap
from cksmote_cli.options.files import ReadOptions, RunOptions
from cksmote_cli.options.settings import Settings

COMMON_OPTIONS = (Settings, ReadOptions, RunOptions)


@dataclass(frozen=True)
class Request:
    inputs: list[str]
    settings: Settings
    reading: ReadOptions
    running: RunOptions

    @classmethod
    def from_values(cls, inputs: list[str], values: Mapping[str, Any]) -> "Request":
        return cls(
            inputs=inputs,
            settings=Settings.from_values(values),
            reading=replace(ReadOptions.from_values(values), label=values["label"]),
            running=RunOptions.from_values(values),
        )

    def check_memory(self, *, trains_models: bool) -> None:
        """Call before the numeric libraries are imported: short of memory, they hang or abort."""
        uses_extras = self.running.plot is not None or self.running.scheduler is not None
        memory_cap.check_enough_to_start(loads_more=trains_models or uses_extras)
