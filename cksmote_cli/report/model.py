"""The reports as plain data. Their JSON is these classes, field for field."""

from dataclasses import dataclass, field

# Raised when a field is removed or changes its meaning; adding one does not raise it.
SCHEMA_VERSION = 1
# A class lists the numbers of at most this many of the real rows that made no new rows.
MAX_PASSED_OVER_ROWS = 1000
# A terminal describes the clusters of this many classes, those that grow most.
DETAILED_CLASSES = 2
# A column has moved far if some range holds this much more, or less, of the new rows than of the
# real ones, and chance does not explain that.
FAR_SHIFT = 0.35
# Shares that come from samples are rounded to this many decimals.
SHARE_DECIMALS = 4


@dataclass(frozen=True)
class ColumnReport:
    """A column and its role. `missing` includes the `strays`: text in a number column.

    Only `inspect` gives the number of `distinct` values and a few `examples`, both from the sample.
    """

    name: str
    role: str
    reason: str
    missing: int
    strays: int
    distinct: int | None = None
    examples: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class RuleReport:
    """A rule that new rows obey. `columns` are the names of those that it is about."""

    kind: str
    description: str
    columns: list[str]


@dataclass(frozen=True)
class TableReport:
    """The input as it was read. `skipped` counts the lines that are not data, by reason.

    Roles and rules were learned from `sampled_rows`, which `is_sampled` says are not all the rows.
    `identifying_columns` hold names or subjects' ids, which new rows copy from real ones.
    `dropped_columns` are not among the `columns`.
    """

    input: str
    dialect: dict[str, str]
    rows: int
    unlabelled_rows: int
    skipped: dict[str, int]
    label: str | None
    columns: list[ColumnReport]
    rules: list[RuleReport]
    sampled_rows: int
    is_sampled: bool
    identifying_columns: list[str]
    dropped_columns: list[str]


@dataclass(frozen=True)
class Trait:
    """A condition on one column, such as `tenure under 6`, that sets some rows apart.

    `share` of those rows meet it, and `share_elsewhere` of the rows that they were compared with.
    """

    column: str
    text: str
    share: float
    share_elsewhere: float


@dataclass(frozen=True)
class ClusterReport:
    """One cluster of a growing class.

    `ratio` is (class rows + 1) / (other rows + 1), `spread` the mean distance between the class's
    rows, and `share` its part of the class's new rows. `verdict` says why it is `kept` or not.
    `traits` set its rows apart from the rest of the class. If it is not kept, `passed_over_rows`
    has the numbers of its real rows, from 1, up to `MAX_PASSED_OVER_ROWS` in the class.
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
    traits: list[Trait] = field(default_factory=list)
    passed_over_rows: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Distribution:
    """The share of rows in each of a column's `bins`: real, new, and of the other classes."""

    bins: list[str]
    real: list[float]
    new: list[float]
    other: list[float]


@dataclass(frozen=True)
class ColumnComparison:
    """How one column differs between a class's real and new rows.

    They differ most in the range or value `where`, which holds `real_share` of the real rows and
    `new_share` of the new ones. `shift` is the difference. `separation` is the same measure
    between the real rows and those of other classes, so it says how much the column matters.
    """

    name: str
    shift: float
    where: str
    real_share: float
    new_share: float
    moved_far: bool
    separation: float
    distribution: Distribution | None


@dataclass(frozen=True)
class Comparison:
    """A sample of a class's new rows against one of its real rows. The largest shifts come first.

    `new_to_real` is the median distance from a new row to the nearest real row of the class, and
    `real_to_real` that from a real row to the nearest other.
    """

    real_rows: int
    new_rows: int
    columns: list[ColumnComparison]
    new_to_real: float
    real_to_real: float


@dataclass(frozen=True)
class ClassReport:
    """A class's sizes and, if it grows, its clusters.

    `repeats` counts the new rows that equal a real one. `settings` has the values used for this
    class, and `auto` names those that were not given. `traits` set its new rows apart from the
    other classes. `most_from_one_row` counts the new rows that start from the busiest real row.
    `removed` counts the rows that `--shrink` left out, and `weight` is the mean weight of a row.
    """

    name: str
    before: int
    after: int
    held_out: int = 0
    repeats: int | None = None
    settings: dict[str, float] = field(default_factory=dict)
    auto: list[str] = field(default_factory=list)
    clusters: list[ClusterReport] = field(default_factory=list)
    traits: list[Trait] = field(default_factory=list)
    most_from_one_row: int = 0
    removed: int = 0
    weight: float | None = None
    comparison: Comparison | None = None

    @property
    def n_new_rows(self) -> int:
        return sum(cluster.new_rows for cluster in self.clusters)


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
class TimeSplit:
    """Every training row is earlier than `first_test_time`, which is spelled as in `column`.

    `earlier_test_rows` are earlier too, but were held out with their group.
    """

    column: str
    first_test_time: str
    earlier_test_rows: int


@dataclass(frozen=True)
class InputSize:
    """An input file and its stored size."""

    name: str
    bytes: int


@dataclass(frozen=True)
class RunRecord:
    """What it takes to run a command again: `options` by flag, where null leaves it to cksmote."""

    command: str
    options: dict[str, object]
    inputs: list[InputSize]
    versions: dict[str, str]


@dataclass(frozen=True)
class BalanceReport:
    """The report of a method's command. `tuned` has the flags that `--tune` chose.

    `shrink_prefers_boundary` says that `--shrink` kept more rows where the classes meet.
    """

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
    time_split: TimeSplit | None = None
    weight_column: str | None = None
    shrink_prefers_boundary: bool = False
    run: RunRecord | None = None


@dataclass(frozen=True)
class LabelCandidate:
    """A column that could be the label, and the rows of each of its classes."""

    name: str
    classes: dict[str, int]


@dataclass(frozen=True)
class NextStep:
    """A command to run next, and what it is for."""

    purpose: str
    command: str


@dataclass(frozen=True)
class InspectReport:
    """The report of `inspect`. `pinned_roles` has the flags that would fix every role.

    `command` balances the table, or inspects it again with a label. `next_steps` are better to
    start with: they find out whether balancing helps, or hold out test rows first.
    """

    table: TableReport
    classes: dict[str, int]
    likely_labels: list[LabelCandidate]
    methods: list[MethodReport]
    command: str | None
    pinned_roles: str
    notes: list[str]
    warnings: list[str]
    next_steps: list[NextStep] = field(default_factory=list)
    run: RunRecord | None = None

    @property
    def class_sizes(self) -> list[ClassReport]:
        return [ClassReport(name, before=size, after=size) for name, size in self.classes.items()]
