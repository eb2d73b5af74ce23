"""What the user asked for, checked. `None` always means `auto`. Imports no heavy library."""

from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Integral, Real
from typing import Any, ClassVar, Literal

from cksmote_cli.errors import UsageError


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ID = "id"
    CARRY = "carry"
    LABEL = "label"


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"


class Classifier(StrEnum):
    FOREST = "forest"
    TREE = "tree"
    LOGISTIC = "logistic"
    KNN = "knn"
    BOOSTING = "boosting"


class Metric(StrEnum):
    F1 = "f1"
    G_MEAN = "g-mean"

    @property
    def key(self) -> str:
        """Its name among a report's scores."""
        return self.replace("-", "_")


ROLE_FLAGS = {
    Role.NUMBER: "--numeric",
    Role.CATEGORY: "--categorical",
    Role.ID: "--id",
    Role.CARRY: "--carry",
}


# The largest value of each option. Each is far above any use, and below where arithmetic
# overflows or a run would never end.
MOST_ROWS = 10**12
MOST_SEED = 10**100  # room for a SHA-256 hash
MOST_CLUSTERS = 100_000
MOST_NEIGHBORS = 1000
MOST_EXPONENT = 10**6
MOST_DISTANCE = 10**30  # distances are 32-bit floats
MOST_JOBS = 1024
MOST_FOLDS = 1000
MOST_REPEATS = 100
MOST_SKIPPED_LINES = 10**6

_LONG_NUMBER = 10**15  # a message does not spell out a number beyond this


def _require(
    flag: str,
    value: float | None,
    *,
    most: int,
    least: int = 0,
    above: bool = False,
    whole: bool = False,
) -> None:
    """Fail unless `value` is None or lies from `least` to `most`. `above` excludes `least`."""
    if value is None:
        return
    is_number = isinstance(value, Integral if whole else Real)
    if is_number and least <= value <= most and not (above and value == least):
        return
    kind = "a whole number" if whole else "a number"
    lower = f"above {least}" if above else f"of at least {least}"
    upper = f"{most:,}" if most < _LONG_NUMBER else f"{most:.0e}"
    is_long = isinstance(value, int) and abs(value) > _LONG_NUMBER
    given = "" if is_long else f", not {value!r}"
    raise UsageError(f"{flag} must be {kind} {lower}{given}. The limit is {upper}.")


@dataclass(frozen=True)
class KMeansOptions:
    command: ClassVar[str] = "kmeans-smote"
    title: ClassVar[str] = "K-means SMOTE"

    clusters: int | None = None
    threshold: float | None = None
    density_exponent: float | Literal["features"] | None = None
    neighbors: int | None = None

    def __post_init__(self) -> None:
        _require("--clusters", self.clusters, least=1, most=MOST_CLUSTERS, whole=True)
        _require("--threshold", self.threshold, most=MOST_ROWS)
        _require("--neighbors", self.neighbors, least=1, most=MOST_NEIGHBORS, whole=True)
        if not isinstance(self.density_exponent, str):
            _require("--density-exponent", self.density_exponent, most=MOST_EXPONENT)
        elif self.density_exponent != "features":
            raise UsageError("--density-exponent must be a number or 'features'.")


@dataclass(frozen=True)
class CanopyOptions:
    command: ClassVar[str] = "ck-smote"
    title: ClassVar[str] = "C-K-SMOTE"

    t1: float | None = None
    t2: float | None = None

    def __post_init__(self) -> None:
        _require("--t1", self.t1, above=True, most=MOST_DISTANCE)
        _require("--t2", self.t2, above=True, most=MOST_DISTANCE)
        if self.t1 is not None and self.t2 is not None and self.t1 <= self.t2:
            raise UsageError(f"--t1 ({self.t1:g}) must be above --t2 ({self.t2:g}).")


MethodOptions = KMeansOptions | CanopyOptions


def given_options(options: MethodOptions) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if value is not None}


@dataclass(frozen=True)
class Targets:
    """Final class sizes. With `counts` and no `ratio`, only the named classes grow."""

    ratio: float | None = None
    counts: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require("--ratio", self.ratio, above=True, most=MOST_ROWS)


@dataclass(frozen=True)
class ColumnOptions:
    """Columns go by name or by index. With `labels_as_given`, only null is a missing label."""

    label: str | int | None = None
    exact_labels: bool | None = None
    pinned: tuple[tuple[str | int, Role], ...] = ()
    group: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] = ()
    labels_as_given: bool = False
    no_group: bool = False

    def __post_init__(self) -> None:
        if self.no_group and self.group is not None:
            raise UsageError("--group and --no-group contradict each other. Give one.")
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"--decimal must be '.' or ',', not {self.decimal!r}.")


@dataclass(frozen=True)
class Settings:
    """Everything but the method that decides which rows are made."""

    columns: ColumnOptions = ColumnOptions()
    targets: Targets = field(default_factory=Targets)
    paper: bool = False
    scale: bool | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        _require("--seed", self.seed, most=MOST_SEED, whole=True)

    @property
    def scaled(self) -> bool:
        return not self.paper if self.scale is None else self.scale


@dataclass(frozen=True)
class ReadOptions:
    """How to split a CSV file into cells. A row that holds `label` is likely the header."""

    delimiter: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_lines: int | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        _require("--skip-lines", self.skip_lines, most=MOST_SKIPPED_LINES, whole=True)


@dataclass(frozen=True)
class WriteOptions:
    """Where tables go; `-` is standard output."""

    output: str = "-"
    format: Format | None = None
    synthetic_column: str | None = None
    provenance: str | None = None
    test_size: float | None = None
    test_output: str | None = None

    def __post_init__(self) -> None:
        if "" in (self.output, self.provenance, self.test_output):
            raise UsageError("An output's name is empty. Is a shell variable unset?")
        if (self.test_size is None) != (self.test_output is None):
            raise UsageError("--test-size and --test-output go together: give both or neither.")
        if self.test_size is not None and not 0 < self.test_size < 1:
            raise UsageError(f"--test-size must lie between 0 and 1, not {self.test_size:g}.")


@dataclass(frozen=True)
class Trial:
    """How `evaluate` and `--tune` cross-validate."""

    classifier: Classifier = Classifier.FOREST
    metric: Metric = Metric.F1
    folds: int = 5
    repeats: int = 2
    max_rows: int = 5000

    def __post_init__(self) -> None:
        _require("--folds", self.folds, least=2, most=MOST_FOLDS, whole=True)
        _require("--repeats", self.repeats, least=1, most=MOST_REPEATS, whole=True)
        _require("--max-rows", self.max_rows, least=1, most=MOST_ROWS, whole=True)
