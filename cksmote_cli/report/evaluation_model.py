"""The report of `evaluate` as plain data. Its JSON is these classes, field for field."""

from dataclasses import dataclass, field
from enum import StrEnum
from statistics import median_low
from typing import ClassVar

from cksmote_cli.report.model import KeptTogether, RunRecord

# The contenders that are not methods of ours, by their names in the JSON.
NO_RESAMPLING = "none"
TUNED_THRESHOLD = "threshold"
CLASS_WEIGHTS = "class-weights"
SHRINKING = "shrink"
DUPLICATES = "duplicates"
SMOTE = "smote"

SCORE_TITLES = {
    "f1": "F1",
    "precision": "precision",
    "tpr": "recall",
    "fpr": "false positive rate",
    "g_mean": "G-mean",
    "average_precision": "average precision",
    "roc_auc": "ROC AUC",
    "brier": "Brier error",
}
LOWER_IS_BETTER = ("fpr", "brier")
# The scores that each class has of its own.
CLASS_SCORES = ("precision", "tpr", "f1", "average_precision")
# A score below this is written as 0.000.
SHOWN_AS_ZERO = 0.0005


class Finding(StrEnum):
    """What the folds have shown."""

    GAIN = "gain"  # some contender beats the table as it is
    NO_GAIN = "no-gain"
    NO_SIGNAL = "no-signal"  # no model beats guessing
    UNDECIDED = "undecided"  # the rows are too few, or the folds too unlike, to tell


@dataclass(frozen=True)
class Score:
    """The mean and standard deviation over folds."""

    mean: float
    sd: float


@dataclass(frozen=True)
class Contender:
    """One way of training. `scores` has the keys of `SCORE_TITLES`, unless there is an `error`.

    `class_scores` has the means of `CLASS_SCORES` for each class that some fold has tested.
    `ratios` has what `--ratio auto` chose in each fold.
    """

    method: str
    title: str
    scores: dict[str, Score]
    error: str | None = None
    class_scores: dict[str, dict[str, float]] = field(default_factory=dict)
    ratios: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class EvaluationReport:
    """The report of `evaluate`. `best` is None unless a contender wins beyond noise.

    `verdict` says what was found, and `next_step` what to do. `command` does it, if one of ours
    can. The tuned threshold is a `decision_threshold` on the probability of the `positive_class`,
    or with more classes, `class_multipliers` for their probabilities. `time` is the column that the
    folds ran forward in.
    """

    input: str
    label: str
    classes: dict[str, int]
    positive_class: str | None
    rows_used: int
    classifier: str
    metric: str
    folds: int
    repeats: int
    time: str | None
    results: list[Contender]
    decision_threshold: float | None
    class_multipliers: dict[str, float] | None
    finding: Finding
    best: str | None
    verdict: str
    next_step: str
    command: str | None
    notes: list[str]
    warnings: list[str]
    kept_together: KeptTogether | None = None
    run: RunRecord | None = None

    score_titles: ClassVar[dict[str, str]] = SCORE_TITLES

    @property
    def scored(self) -> list[Contender]:
        """The contenders that have not failed."""
        return [result for result in self.results if not result.error]

    @property
    def compared(self) -> tuple[Contender, Contender]:
        """No resampling, and the contender that won or else came nearest."""
        unchanged, *others = self.scored
        return unchanged, max(
            others, key=lambda each: (each.method == self.best, each.scores[self.metric].mean)
        )

    @property
    def shown_scores(self) -> list[str]:
        """The deciding score and then the others. A G-mean that is 0 throughout says nothing."""
        keys = [self.metric, *(key for key in SCORE_TITLES if key != self.metric)]
        if all(result.scores["g_mean"].mean < SHOWN_AS_ZERO for result in self.scored):
            keys.remove("g_mean")
        return keys

    @property
    def design(self) -> str:
        """How the scores were made, such as "gradient boosting, 2 x 5 folds of 1,200 rows"."""
        repeats = f"{self.repeats} x " if self.repeats > 1 else ""
        order = f", forward in {self.time}" if self.time else ""
        return f"{self.classifier}, {repeats}{self.folds} folds of {self.rows_used:,} rows{order}"

    @property
    def scored_class(self) -> str:
        """What the scores are about, such as "for Churn = Yes"."""
        if self.positive_class is None:
            return f"averaged over {self.label} classes"
        return f"for {self.label} = {self.positive_class}"

    @property
    def remarks(self) -> list[str]:
        """What was chosen inside the training folds, and why a score is missing."""
        remarks = []
        if self.decision_threshold is not None and self.best != TUNED_THRESHOLD:
            remarks.append(f"The tuned decision threshold is {self.decision_threshold:g}.")
        choosers = [each for each in self.scored if each.ratios]
        if ratios := [f"{median_low(each.ratios):g} for {each.title}" for each in choosers]:
            remarks.append(f"In the median fold, --ratio auto chose {', '.join(ratios)}.")
        if "g_mean" not in self.shown_scores:
            remarks.append("G-mean is left out: it is 0, as every model misses some class.")
        return remarks

    @property
    def failures(self) -> list[str]:
        return [f"{each.title} failed: {each.error}" for each in self.results if each.error]

    def best_mean(self, key: str) -> float:
        means = [result.scores[key].mean for result in self.scored]
        return min(means) if key in LOWER_IS_BETTER else max(means)
