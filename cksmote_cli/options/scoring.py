"""The options of `evaluate` and `--tune`."""

from dataclasses import dataclass
from enum import StrEnum

from cksmote_cli.errors import UsageError
from cksmote_cli.options.declaration import Options, Panel, given_values, option
from cksmote_cli.options.value_types import MAX_ROWS, Choice, Number, Switch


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


@dataclass(kw_only=True, eq=False)
class _ModelOptions(Options):
    classifier: Classifier = option(
        Choice("KIND", choices=tuple(Classifier)),
        "forest (default), tree, logistic, knn or boosting.",
        default=Classifier.FOREST,
        panel=Panel.SCORING,
    )
    metric: Metric = option(
        Choice("NAME", choices=tuple(Metric)),
        "The score that decides: f1 (default) or g-mean.",
        default=Metric.F1,
        panel=Panel.SCORING,
    )


@dataclass(kw_only=True, eq=False)
class CrossValidationOptions(_ModelOptions):
    folds: int = option(
        Number("N", minimum=2, maximum=1000, is_whole=True),
        "Default 5.",
        default=5,
        panel=Panel.SCORING,
    )
    repeats: int = option(
        Number("N", minimum=1, maximum=100, is_whole=True),
        "How often to cut the folds anew. Default 2.",
        default=2,
        panel=Panel.SCORING,
    )
    max_rows: int = option(
        Number("N", minimum=100, maximum=MAX_ROWS, is_whole=True),
        "A larger table is sampled. Default 5000.",
        default=5000,
        panel=Panel.SCORING,
    )


@dataclass(kw_only=True, eq=False)
class TuneOptions(_ModelOptions):
    tune: bool = option(
        Switch(),
        "Choose the method's settings by cross-validation.",
        default=False,
        panel=Panel.SCORING,
    )

    def _check_together(self) -> None:
        if not self.tune and given_values(self):
            raise UsageError(
                "--classifier and --metric only matter to --tune. Add it, or drop them."
            )

    def cross_validation(self) -> CrossValidationOptions:
        return CrossValidationOptions(classifier=self.classifier, metric=self.metric, repeats=1)
