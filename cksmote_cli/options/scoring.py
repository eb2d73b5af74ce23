"""The options of `evaluate`, `--tune` and `--ratio auto`."""

from dataclasses import dataclass
from enum import StrEnum

from cksmote_cli.errors import UsageError
from cksmote_cli.options.declaration import Options, Panel, given_values, option
from cksmote_cli.options.settings import Settings
from cksmote_cli.options.value_types import AUTO, MAX_ROWS, Choice, Number, Switch

DEFAULT_MAX_ROWS = 100_000
# By default the folds are cut twice, unless the table has more rows or classes than this. A long
# table's scores are steady without that, and with many classes each model takes long to train.
MAX_REPEATED_ROWS = 10_000
MAX_REPEATED_CLASSES = 3


class Classifier(StrEnum):
    BOOSTING = "boosting"
    FOREST = "forest"
    TREE = "tree"
    LOGISTIC = "logistic"
    KNN = "knn"


class Metric(StrEnum):
    F1 = "f1"
    G_MEAN = "g-mean"
    AVERAGE_PRECISION = "average-precision"

    @property
    def key(self) -> str:
        """Its name among a report's scores."""
        return self.replace("-", "_")

    @property
    def for_decisions(self) -> "Metric":
        """What a decision threshold is tuned for. No threshold changes average precision."""
        return Metric.F1 if self is Metric.AVERAGE_PRECISION else self


@dataclass(kw_only=True, eq=False)
class ModelOptions(Options):
    classifier: Classifier = option(
        Choice("KIND", choices=tuple(Classifier)),
        "The kind of model to train: boosting (default), forest, tree, logistic or knn.",
        default=Classifier.BOOSTING,
        panel=Panel.SCORING,
    )
    metric: Metric = option(
        Choice("NAME", choices=tuple(Metric)),
        "The score that decides. f1 (default) weighs missed rows against false alarms, g-mean "
        "counts every class alike, and average-precision scores how well rows are ranked.",
        default=Metric.F1,
        panel=Panel.SCORING,
    )


@dataclass(kw_only=True, eq=False)
class CrossValidationOptions(ModelOptions):
    folds: int = option(
        Number("N", minimum=2, maximum=1000, is_whole=True),
        "Cut the rows into N parts, and test on each in turn. Default 5.",
        default=5,
        panel=Panel.SCORING,
    )
    repeats: int | None = option(
        Number("N", minimum=1, maximum=100, is_whole=True),
        "Cut the parts N times over, for steadier scores. Default 2, or 1 with over "
        f"{MAX_REPEATED_ROWS:,} rows or {MAX_REPEATED_CLASSES} classes.",
        panel=Panel.SCORING,
    )
    max_rows: int = option(
        Number("N", minimum=100, maximum=MAX_ROWS, is_whole=True),
        "Use every row up to this many. A longer table is sampled, and its small classes stay "
        f"whole as far as they can. Default {DEFAULT_MAX_ROWS:,}.",
        default=DEFAULT_MAX_ROWS,
        panel=Panel.SCORING,
    )


@dataclass(kw_only=True, eq=False)
class TuneOptions(ModelOptions):
    tune: bool = option(
        Switch(),
        "Try other settings of the method, and take one if it trains a clearly better model.",
        default=False,
        panel=Panel.SCORING,
    )

    def check_needed(self, settings: Settings) -> None:
        """Raise `UsageError` if a model is described, and nothing would train one."""
        if not self.tune and settings.ratio != AUTO and given_values(self):
            raise UsageError(
                "--classifier and --metric only matter to --tune and --ratio auto. "
                "Add one, or drop them."
            )

    def cross_validation(self) -> CrossValidationOptions:
        return CrossValidationOptions(classifier=self.classifier, metric=self.metric)
