"""The reports as plain data. Their JSON is these classes, field for field."""

from dataclasses import dataclass, field

# Raised when a field is removed or changes its meaning; adding one does not raise it.
SCHEMA_VERSION = 1


@dataclass(frozen=True)
class ColumnReport:
    """A column and its role. `missing` includes the `strays`: text in a number column."""

    name: str
    role: str
    reason: str
    missing: int
    strays: int


@dataclass(frozen=True)
class RuleReport:
    """A rule that new rows obey. `columns` are the names of those that it is about."""

    kind: str
    description: str
    columns: list[str]


@dataclass(frozen=True)
class TableReport:
    """The input as it was read. `skipped` counts the lines that are not data, by reason."""

    input: str
    dialect: dict[str, str]
    rows: int
    unlabelled_rows: int
    skipped: dict[str, int]
    label: str | None
    columns: list[ColumnReport]
    rules: list[RuleReport]


@dataclass(frozen=True)
class ClusterReport:
    """One cluster of a growing class.

    `ratio` is (class rows + 1) / (other rows + 1), `spread` the mean distance between the class's
    rows, and `share` its part of the class's new rows. `verdict` says why it is `kept` or not.
    """

    cluster: int
    class_rows: int
    other_rows: int
    ratio: float
    kept: bool
    verdict: str
    spread: float
    share: float
    new_rows: int


@dataclass(frozen=True)
class ClassReport:
    """A class's sizes and, if it grows, its clusters.

    `repeats` counts the new rows that equal a real one. `settings` has the values used for this
    class, and `auto` names those that were not given.
    """

    name: str
    before: int
    after: int
    held_out: int = 0
    repeats: int | None = None
    settings: dict[str, float] = field(default_factory=dict)
    auto: list[str] = field(default_factory=list)
    clusters: list[ClusterReport] = field(default_factory=list)


@dataclass(frozen=True)
class MethodReport:
    """What `inspect` found that a method would do, or the `error` that it would fail with."""

    method: str
    title: str
    classes: list[ClassReport]
    notes: list[str]
    error: str | None = None


@dataclass(frozen=True)
class KeptTogether:
    """What a split or the folds kept on one side: rows that share a value of `columns`, and copies.

    `copies` counts the rows kept with their copies, and `chance_copies` those that were not,
    because chance explains them. `groups` counts the groups of two or more, and `rows` their rows.
    """

    columns: list[str]
    copies: int
    chance_copies: int
    groups: int
    rows: int
    largest_group: int


@dataclass(frozen=True)
class BalanceReport:
    """The report of a method's command. `tuned` has the flags that `--tune` chose."""

    table: TableReport
    method: str
    title: str
    seed: int
    scaled: bool
    preset: str | None
    classes: list[ClassReport]
    output: str
    notes: list[str]
    warnings: list[str]
    tuned: str | None = None
    kept_together: KeptTogether | None = None


@dataclass(frozen=True)
class LabelCandidate:
    """A column that could be the label, and the rows of each of its classes."""

    name: str
    classes: dict[str, int]


@dataclass(frozen=True)
class InspectReport:
    """The report of `inspect`. `pinned_roles` has the flags that would fix every role."""

    table: TableReport
    classes: dict[str, int]
    likely_labels: list[LabelCandidate]
    methods: list[MethodReport]
    command: str | None
    pinned_roles: str
    notes: list[str]
    warnings: list[str]
