"""What the user asked for, checked. `None` always means `auto`. Imports no heavy library."""

import math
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


def _require(
    flag: str, value: float | None, *, least: float = 0, above: bool = False, whole: bool = False
) -> None:
    if value is None:
        return
    if (
        not isinstance(value, Integral if whole else Real)
        or not math.isfinite(value)
        or value < least
        or (above and value == least)
    ):
        bound = f"above {least}" if above else f"of at least {least}"
        raise UsageError(f"{flag} must be a {'whole ' * whole}number {bound}, not {value!r}.")


@dataclass(frozen=True)
class KMeansOptions:
    command: ClassVar[str] = "kmeans-smote"
    title: ClassVar[str] = "K-means SMOTE"

    clusters: int | None = None
    threshold: float | None = None
    density_exponent: float | Literal["features"] | None = None
    neighbors: int | None = None

    def __post_init__(self) -> None:
        _require("--clusters", self.clusters, least=1, whole=True)
        _require("--threshold", self.threshold)
        _require("--neighbors", self.neighbors, least=1, whole=True)
        if not isinstance(self.density_exponent, str):
            _require("--density-exponent", self.density_exponent)
        elif self.density_exponent != "features":
            raise UsageError("--density-exponent must be a number or 'features'.")


@dataclass(frozen=True)
class CanopyOptions:
    command: ClassVar[str] = "ck-smote"
    title: ClassVar[str] = "C-K-SMOTE"

    t1: float | None = None
    t2: float | None = None

    def __post_init__(self) -> None:
        _require("--t1", self.t1, above=True)
        _require("--t2", self.t2, above=True)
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
        _require("--ratio", self.ratio, above=True)


@dataclass(frozen=True)
class ColumnOptions:
    """Columns go by name or by index. With `labels_as_given`, only null is a missing label."""

    label: str | int | None = None
    exact_labels: bool = False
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
        _require("--seed", self.seed)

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
