"""The options that decide which rows are made, whatever the method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cksmote_cli.errors import UsageError
from cksmote_cli.options.declaration import Options, Panel, option
from cksmote_cli.options.expected_columns import ExpectedColumns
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

    ratio: float | Literal["auto"] | None = option(
        Number("R", maximum=MAX_ROWS, words=(AUTO,), auto_is_default=False),
        "Grow each class to R times the size of the largest. 0 adds no rows, and auto takes "
        "the ratio that trains the best model. Default 1.",
        panel=Panel.HOW_MANY,
    )
    counts: Mapping[Any, int] | None = option(
        ClassCounts("CLASS=N"),
        "Grow one class to N rows, as in fraud=5000. Give it once for each class. "
        "Without --ratio, no other class grows.",
        panel=Panel.HOW_MANY,
        flag="--count",
    )
    preset: Literal["paper"] | None = option(
        Choice("paper", choices=("paper",)),
        "Run the method exactly as its paper has it, without our improvements.",
        panel=Panel.METHOD,
    )
    scale: bool | None = option(
        OnOff(),
        "Put all columns on one scale when comparing rows, whatever their units. Default on.",
        panel=Panel.METHOD,
    )
    numeric: Columns = option(
        Repeated("NAME"),
        "Treat a column as numbers: new rows get values between real ones. "
        "Give it once for each column.",
        panel=Panel.COLUMNS,
    )
    categorical: Columns = option(
        Repeated("NAME"),
        "Treat a column as categories: rows are compared by it, and a new row copies it from "
        "a real one. Give it once for each column.",
        panel=Panel.COLUMNS,
    )
    id: Columns = option(
        Repeated("NAME"),
        "Treat a column as ids: new rows get unused ones. Give it once for each column.",
        panel=Panel.COLUMNS,
    )
    carry: Columns = option(
        Repeated("NAME"),
        "Do not compare rows by a column: a new row only copies it from a real one. "
        "Give it once for each column.",
        panel=Panel.COLUMNS,
    )
    rules: Sequence[str] | None = option(
        Repeated("RULE"),
        "Make new rows obey a rule, such as 'total = a + b' or 'paid <= loan'. "
        "Give it once for each rule.",
        panel=Panel.RULES,
        flag="--rule",
    )
    no_rules: bool = option(
        Switch(), "Do not look for rules that the real rows obey.", default=False, panel=Panel.RULES
    )


@dataclass(kw_only=True, eq=False)
class Settings(SamplerOptions):
    """Everything but the method that decides which rows are made."""

    label: str | int | None = option(
        Text("NAME"),
        "The column that holds the classes. Needed unless it is obvious.",
        panel=Panel.LABEL,
        short_flag="-l",
    )
    exact_labels: bool | None = option(
        OnOff(),
        "Whether Yes and yes, or 1 and 1.0, are different classes. Default: they are one.",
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
        "The random seed. The same seed gives the same output. Default 0.",
        default=0,
        panel=Panel.METHOD,
    )
    drop: Columns = option(
        Repeated("NAME"),
        "Leave a column out of the work and the outputs. Give it once for each column.",
        panel=Panel.COLUMNS,
    )
    time: str | None = option(
        Text("NAME"),
        "Test on the latest rows by this column of dates or numbers, and not on random ones.",
        panel=Panel.COLUMNS,
    )
    group: str | None = option(
        Text("NAME"),
        "Keep rows that share a value in this column, such as a patient's, "
        "all in training or all in testing.",
        panel=Panel.COLUMNS,
    )
    no_group: bool = option(
        Switch(),
        "Let copies of a row, or the rows of one person, fall in both training and testing.",
        default=False,
        panel=Panel.COLUMNS,
    )
    all_real: bool = option(
        Switch(),
        "Split or score the table even if it looks balanced already.",
        default=False,
        panel=Panel.COLUMNS,
    )
    decimal: str | None = option(
        Choice("MARK", choices=(".", ",")),
        "The decimal mark: a point or a comma. Default: detected.",
        panel=Panel.READING,
    )
    na: Sequence[str] = option(
        Repeated("TEXT"),
        "Another way in which the table writes a missing value, such as -999. "
        "Give it once for each.",
        default=(),
        panel=Panel.READING,
    )
    # Labels that come from Python or from a fold are not typed text: only null is a missing one.
    labels_as_given: bool = False
    # The few rows that break a --rule may be over the limit in a fold, though not in its table.
    rules_are_checked: bool = False
    expected_columns: ExpectedColumns | None = None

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
        return 1.0 if self.ratio == AUTO else self.ratio  # until a search has replaced it

    @property
    def pinned_roles(self) -> list[tuple[str | int, Role]]:
        """The columns whose role the user has given."""
        return [
            (column, role)
            for role, name in ROLE_OPTIONS.items()
            for column in getattr(self, name) or ()
        ]
