"""The options that decide which rows are made, whatever the method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cksmote_cli.errors import UsageError
from cksmote_cli.options.declaration import Options, Panel, option
from cksmote_cli.options.roles import ROLE_OPTIONS, Role
from cksmote_cli.options.value_types import (
    AUTO,
    MAX_ROWS,
    Choice,
    ClassCounts,
    Number,
    OnOff,
    Repeated,
    Switch,
    Text,
)

# Columns go by name or, from Python, by position.
Columns = Sequence[str | int] | None


@dataclass(kw_only=True, eq=False)
class SamplerOptions(Options):
    """The options that the commands share with the Python classes."""

    ratio: float | None = option(
        Number("R", maximum=MAX_ROWS, words=(AUTO,)),
        "Grow each class to R times the size of the largest. 0 adds no rows. Default 1.",
        panel=Panel.HOW_MANY,
    )
    counts: Mapping[Any, int] | None = option(
        ClassCounts("CLASS=N"),
        "A class's final size; repeatable. Without --ratio, no other class grows.",
        panel=Panel.HOW_MANY,
        flag="--count",
    )
    preset: Literal["paper"] | None = option(
        Choice("paper", choices=("paper",)),
        "The published algorithm, without safeguards.",
        panel=Panel.METHOD,
    )
    scale: bool | None = option(
        OnOff(), "Standardise columns for distances. Default on.", panel=Panel.METHOD
    )
    numeric: Columns = option(
        Repeated("NAME"), "Interpolate this column; repeatable.", panel=Panel.COLUMNS
    )
    categorical: Columns = option(
        Repeated("NAME"),
        "Compare rows by this column, and copy it from the parent row; repeatable.",
        panel=Panel.COLUMNS,
    )
    id: Columns = option(
        Repeated("NAME"), "Give new rows fresh ids in this column; repeatable.", panel=Panel.COLUMNS
    )
    carry: Columns = option(
        Repeated("NAME"),
        "Only copy this column from the parent row; repeatable.",
        panel=Panel.COLUMNS,
    )
    rules: Sequence[str] | None = option(
        Repeated("RULE"),
        "Make new rows obey a rule, such as 'total = a + b' or 'paid <= loan'; repeatable.",
        panel=Panel.RULES,
        flag="--rule",
    )
    no_rules: bool = option(
        Switch(), "Do not search the table for rules.", default=False, panel=Panel.RULES
    )


@dataclass(kw_only=True, eq=False)
class Settings(SamplerOptions):
    """Everything but the method that decides which rows are made."""

    label: str | int | None = option(
        Text("NAME"),
        "The class column. Needed unless it is obvious.",
        panel=Panel.LABEL,
        short_flag="-l",
    )
    exact_labels: bool | None = option(
        OnOff(),
        "Keep Yes and yes, or 1 and 1.0, apart. Default: merge them, with a warning for case.",
        panel=Panel.LABEL,
    )
    shrink: float | None = option(
        Number("N", maximum=MAX_ROWS, excludes_minimum=True),
        "First thin the large classes to N rows each. Below 1, N is a share of the largest class.",
        panel=Panel.HOW_MANY,
    )
    weight_column: str | None = option(
        Text("NAME"),
        "Add a column of sample weights, under which each class weighs what it did in the input.",
        panel=Panel.HOW_MANY,
    )
    seed: int = option(
        Number("N", maximum=10**100, is_whole=True),  # room for a SHA-256 hash
        "The same seed gives the same bytes. Default 0.",
        default=0,
        panel=Panel.METHOD,
    )
    drop: Columns = option(
        Repeated("NAME"), "Leave this column out of every output.", panel=Panel.COLUMNS
    )
    time: str | None = option(
        Text("NAME"),
        "Test on the latest rows by this column of dates or numbers, and not on random ones.",
        panel=Panel.COLUMNS,
    )
    group: str | None = option(
        Text("NAME"), "Rows that share its value stay on one side of a split.", panel=Panel.COLUMNS
    )
    no_group: bool = option(
        Switch(),
        "Split row by row, although rows or an id repeat.",
        default=False,
        panel=Panel.COLUMNS,
    )
    decimal: str | None = option(
        Choice("MARK", choices=(".", ",")),
        "A point or a comma. Default: detected.",
        panel=Panel.READING,
    )
    na: Sequence[str] = option(
        Repeated("TEXT"),
        "Also means a missing number or label; repeatable.",
        default=(),
        panel=Panel.READING,
    )
    # Labels that come from Python or from a fold are not typed text: only null is a missing one.
    labels_as_given: bool = False

    def _check_together(self) -> None:
        if self.no_group and self.group is not None:
            raise UsageError("--group and --no-group contradict each other. Give one.")
        if self.shrink is not None and self.shrink > 1 and self.shrink % 1:
            raise UsageError(
                f"--shrink takes a whole number of rows, or a share below 1, not {self.shrink:g}."
            )

    @property
    def growth_ratio(self) -> float:
        """What classes grow to, as a multiple of the largest. `--count` alone grows no other."""
        if self.ratio is None:
            return 0.0 if self.counts else 1.0
        return self.ratio

    @property
    def pinned_roles(self) -> list[tuple[str | int, Role]]:
        """The columns whose role the user has given."""
        return [
            (column, role)
            for role, name in ROLE_OPTIONS.items()
            for column in getattr(self, name) or ()
        ]
