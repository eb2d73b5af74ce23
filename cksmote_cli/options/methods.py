"""The options of each method, and what its command says about it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from cksmote_cli.errors import UsageError
from cksmote_cli.options.declaration import Options, option
from cksmote_cli.options.rounding import to_significant_digits
from cksmote_cli.options.value_types import AUTO, MAX_ROWS, Number

# A chosen setting is rounded to this many digits, so that the report's value can be typed.
SIGNIFICANT_DIGITS = 3
_DISTANCE = Number("DISTANCE", maximum=10**100, excludes_minimum=True, words=(AUTO,))


def rounded_setting(value: float) -> float:
    return to_significant_digits(value, SIGNIFICANT_DIGITS)


@dataclass(kw_only=True, eq=False)
class MethodOptions(Options):
    """The options of one method. `command` names its subcommand, and `title` the method itself."""

    command: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    example: ClassVar[str]

    @staticmethod
    def tuning_grid(chosen: Mapping[str, float]) -> list[dict[str, Any]]:
        """Return the option values for `--tune` to try, around those that `auto` has chosen."""
        return []


@dataclass(kw_only=True, eq=False)
class KMeansOptions(MethodOptions):
    command = "kmeans-smote"
    title = "K-means SMOTE"
    summary = "Add rows between similar real rows, except where the class is lost among others."
    example = "cksmote kmeans-smote churn.csv -l Churn -o balanced.csv"

    clusters: int | None = option(
        Number("K", minimum=1, maximum=100_000, is_whole=True, words=(AUTO,)),
        "How many clusters of similar rows to divide the table into. Default auto.",
    )
    threshold: float | None = option(
        Number("ODDS", maximum=MAX_ROWS, words=(AUTO,)),
        "Pass over a cluster whose odds, (rows of the class + 1) / (other rows + 1), are lower. "
        "Default auto.",
    )
    density_exponent: float | Literal["features"] | None = option(
        Number("M", maximum=10**6, words=("features", AUTO)),
        "Higher gives more new rows to clusters whose rows lie far apart. 'features' means the "
        "number of features. Default 0.5.",
    )
    neighbors: int | None = option(
        Number("K", minimum=1, maximum=1000, is_whole=True, words=(AUTO,)),
        "A new row moves toward one of this many rows nearest to its real row. Default 10.",
    )

    @staticmethod
    def tuning_grid(chosen: Mapping[str, float]) -> list[dict[str, Any]]:
        fewer, more = max(round(chosen["clusters"] / 2), 1), 3 * round(chosen["clusters"])
        return [{"clusters": fewer}, {"clusters": more}, {"density_exponent": 2.0}]


@dataclass(kw_only=True, eq=False)
class CanopyOptions(MethodOptions):
    command = "ck-smote"
    title = "C-K-SMOTE"
    summary = "Add rows between each real row and the centre of its group of similar rows."
    example = "zcat events.csv.gz | cksmote ck-smote - -l fraud --ratio 0.25 -q > out.csv"

    t1: float | None = option(
        _DISTANCE,
        "Rows within this many standard deviations of a starting row form a rough cluster. "
        "Default 1.5 times --t2.",
    )
    t2: float | None = option(
        _DISTANCE,
        "Starting rows lie at least this far apart, so a smaller value gives more clusters. "
        "Default auto.",
    )

    def _check_together(self) -> None:
        if self.t1 is not None and self.t2 is not None and self.t1 <= self.t2:
            raise UsageError(f"--t1 ({self.t1:g}) must be above --t2 ({self.t2:g}).")

    @staticmethod
    def tuning_grid(chosen: Mapping[str, float]) -> list[dict[str, Any]]:
        # Each pair is T2 as a multiple of the chosen one, and T1 as a multiple of that T2.
        multiples = ((0.7, 1.5), (1, 1.2), (1, 2), (1.5, 1.5), (2.5, 1.5))
        return [
            {
                "t1": rounded_setting(t1_multiple * t2_multiple * chosen["t2"]),
                "t2": rounded_setting(t2_multiple * chosen["t2"]),
            }
            for t2_multiple, t1_multiple in multiples
        ]
