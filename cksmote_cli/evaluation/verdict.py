"""Decide which way of training to use, given the scores of each on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from cksmote_cli.array_types import FloatArray
from cksmote_cli.evaluation.significance import CHANCE_ROC_AUC, MIN_GAIN, PairedTest
from cksmote_cli.report.evaluation_model import (
    CLASS_WEIGHTS,
    NO_RESAMPLING,
    SCORE_TITLES,
    SHOWN_AS_ZERO,
    SHRINKING,
    TUNED_THRESHOLD,
    Finding,
)

# With fewer rows than this outside the largest class, a fold's score rests on a handful of rows,
# and a test over folds means nothing.
MIN_SMALL_CLASS_ROWS = 20
# With this many in every class, it is not for want of rows that the folds disagree.
AMPLE_CLASS_ROWS = 1000
# Nor is it with fewer folds than this, whose t-test can be sure of little.
AMPLE_FOLDS = 5
# "No gain" and "no signal" are said only if the folds rule out a gain, or a ROC AUC, this high.
NOTABLE_GAIN = 0.03
NOTABLE_ROC_AUC = 0.6
_WITHOUT_NEW_ROWS = frozenset({SHRINKING, TUNED_THRESHOLD, CLASS_WEIGHTS})


@dataclass(frozen=True)
class Comparison:
    """The contenders that have scores, simplest first, and what is needed to weigh them.

    `scores` has, for each contender and each score, its value on each fold. `metric` is the key of
    the one that decides. `n_rarest_rows` counts the rows of the smallest class.
    `shrinks_scored_rows` is False if `--shrink` keeps more rows than a sample of the table has.
    """

    scores: Mapping[str, Mapping[str, FloatArray]]
    titles: Mapping[str, str]
    metric: str
    test: PairedTest
    n_rarest_rows: int
    shrinks_scored_rows: bool = True

    def phrase(self, name: str) -> str:
        """Return a contender's name as it reads in a sentence."""
        return "a tuned decision threshold" if name == TUNED_THRESHOLD else self.titles[name]

    def deciding(self, name: str) -> FloatArray:
        return self.scores[name][self.metric]

    @property
    def is_zero_throughout(self) -> bool:
        """Whether the deciding score is 0 for all, as G-mean is if each model misses a class."""
        return all(self.deciding(name).mean() < SHOWN_AS_ZERO for name in self.scores)

    @property
    def needs_more_folds(self) -> bool:
        """Whether more folds, rather than more rows, would settle an open question."""
        has_few_folds = len(self.deciding(NO_RESAMPLING)) < AMPLE_FOLDS
        has_some_rows = self.n_rarest_rows >= MIN_SMALL_CLASS_ROWS
        return self.n_rarest_rows >= AMPLE_CLASS_ROWS or (has_few_folds and has_some_rows)

    def is_as_good(self, name: str, other: str) -> bool:
        """Tell whether a contender is within one standard error of the `other`, or above it."""
        loss = self.test.gain(self.deciding(other), self.deciding(name))
        return loss.mean <= max(loss.standard_error, MIN_GAIN)


@dataclass(frozen=True)
class Verdict:
    """`choice` is the contender to use, and `sentence` says why.

    If the folds cannot decide, `best_guess` is a contender that is likely to help, if one is.
    """

    finding: Finding
    choice: str | None
    sentence: str
    best_guess: str | None = None


def decide(comparison: Comparison) -> Verdict:
    """Choose the simplest contender that is about as good as the best of those that surely help."""
    if comparison.test.n_small_rows < MIN_SMALL_CLASS_ROWS:
        return _undecided(comparison, "a few of them decide each score")
    if verdict := _against_guessing(comparison):
        return verdict
    metric_title = SCORE_TITLES[comparison.metric]
    if comparison.is_zero_throughout:
        sentence = f"{metric_title} cannot decide: every model misses some class altogether."
        return Verdict(Finding.UNDECIDED, None, sentence)

    unchanged = comparison.deciding(NO_RESAMPLING)
    gains = {
        name: comparison.test.gain(comparison.deciding(name), unchanged)
        for name in comparison.scores
        if name != NO_RESAMPLING
    }
    if helpful := [name for name, gain in gains.items() if gain.is_sure(len(gains))]:
        leader = max(helpful, key=lambda name: gains[name].mean)
        choice = next(name for name in helpful if comparison.is_as_good(name, leader))
        adds_rows = choice not in _WITHOUT_NEW_ROWS
        sentence = (
            f"{'Balancing helps' if adds_rows else 'New rows are not needed'}: with "
            f"{comparison.phrase(choice)}, {metric_title} rises from {unchanged.mean():.3f} "
            f"to {comparison.deciding(choice).mean():.3f}, and no other way is clearly better."
        )
        return Verdict(Finding.GAIN, choice, sentence)

    if possible := [
        name for name, gain in gains.items() if gain.mean + gain.margin() > NOTABLE_GAIN
    ]:
        nearest = max(possible, key=lambda name: gains[name].mean)
        mean, margin = gains[nearest].mean, gains[nearest].margin(len(gains))
        verdict = _undecided(
            comparison,
            f"{comparison.phrase(nearest)} could change {metric_title} by anything from "
            f"{mean - margin:+.3f} to {mean + margin:+.3f}",
        )
        if _WITHOUT_NEW_ROWS.issuperset(possible) and not _WITHOUT_NEW_ROWS.issuperset(gains):
            verdict = replace(verdict, sentence=f"New rows do not help. {verdict.sentence}")
        is_likely = mean > gains[nearest].standard_error
        return replace(verdict, best_guess=nearest if is_likely else None)
    is_tested = SHRINKING in gains and comparison.shrinks_scored_rows
    can_shrink = is_tested and comparison.is_as_good(SHRINKING, NO_RESAMPLING)
    return Verdict(
        Finding.NO_GAIN,
        SHRINKING if can_shrink else NO_RESAMPLING,
        f"Balancing does not help: nothing clearly beats the {metric_title} of "
        f"{unchanged.mean():.3f} that the table gives as it is.",
    )


def cost_of_shrinking(comparison: Comparison) -> list[str]:
    """Return a sentence on what `--shrink` does to the ranking of rows, if it was tried."""
    if SHRINKING not in comparison.scores:
        return []
    if not comparison.shrinks_scored_rows:
        return ["--shrink keeps more rows than were scored. To see its cost, raise --max-rows."]
    before, after = (
        comparison.scores[name]["average_precision"].mean() for name in (NO_RESAMPLING, SHRINKING)
    )
    return [f"Shrinking alone takes average precision from {before:.3f} to {after:.3f}."]


def _against_guessing(comparison: Comparison) -> Verdict | None:
    """Return a verdict unless the models surely rank rows better than chance."""
    gain = comparison.test.gain_over_chance(
        [each["roc_auc"] for each in comparison.scores.values()]
    )
    if gain.is_sure():
        return None
    roc_auc, margin = CHANCE_ROC_AUC + gain.mean, gain.margin()
    evidence = f"ROC AUC {roc_auc:.2f} give or take {margin:.2f}, against {CHANCE_ROC_AUC}"
    if roc_auc + margin > NOTABLE_ROC_AUC:
        return _undecided(comparison, f"the models may be no better than guessing ({evidence})")
    sentence = f"The models are no better than guessing ({evidence}), and new rows cannot help."
    return Verdict(Finding.NO_SIGNAL, None, sentence)


def _undecided(comparison: Comparison, reason: str) -> Verdict:
    n_rows = comparison.n_rarest_rows
    if comparison.needs_more_folds:
        return Verdict(Finding.UNDECIDED, None, f"Too few folds to tell: {reason}.")
    sentence = f"Too few rows to tell: with {n_rows} in the smallest class, {reason}."
    return Verdict(Finding.UNDECIDED, None, sentence)
