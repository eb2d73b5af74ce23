"""The report of `evaluate` as plain data. Its JSON is these classes, field for field."""

from dataclasses import dataclass

from cksmote_cli.report.model import KeptTogether

SCORE_TITLES = {
    "g_mean": "G-mean",
    "f1": "F1",
    "tpr": "TP rate",
    "fpr": "FP rate",
    "roc_auc": "ROC AUC",
    "average_precision": "avg prec",
}


@dataclass(frozen=True)
class Score:
    """The mean and standard deviation over folds."""

    mean: float
    sd: float


@dataclass(frozen=True)
class Contender:
    """One way of training. `scores` has the keys of `SCORE_TITLES`, unless there is an `error`."""

    method: str
    title: str
    scores: dict[str, Score]
    error: str | None = None


@dataclass(frozen=True)
class EvaluationReport:
    """The report of `evaluate`. `best` is None unless a contender wins beyond noise."""

    input: str
    label: str
    classes: dict[str, int]
    positive_class: str | None
    rows_used: int
    classifier: str
    metric: str
    folds: int
    repeats: int
    results: list[Contender]
    best: str | None
    verdict: str
    command: str | None
    notes: list[str]
    warnings: list[str]
    kept_together: KeptTogether | None = None
