"""Put a verdict into the one thing that the user should do next."""

from cksmote_cli.evaluation.threshold import DecisionRule
from cksmote_cli.evaluation.verdict import Comparison, Verdict
from cksmote_cli.report.evaluation_model import (
    CLASS_WEIGHTS,
    DUPLICATES,
    NO_RESAMPLING,
    SHRINKING,
    TUNED_THRESHOLD,
    Finding,
)

_STEPS = {
    NO_RESAMPLING: "Train on the table as it is.",
    CLASS_WEIGHTS: "Train on the table as it is, with class weights: in scikit-learn or LightGBM, "
    'class_weight="balanced".',
    DUPLICATES: "Repeat random rows of the smaller classes in your training set, as "
    "imbalanced-learn's RandomOverSampler does.",
    SHRINKING: "Shrink the table, and add no rows:",
}


def next_step(verdict: Verdict, comparison: Comparison, rule: DecisionRule, label: str) -> str:
    """Return the advice. It ends in a colon if a command of ours carries it out."""
    if verdict.choice == TUNED_THRESHOLD:
        if rule.threshold is None:
            return (
                "Train on the table as it is. Multiply each class's probability by its factor, "
                "and predict the class with the highest product."
            )
        return (
            f"Train on the table as it is, with a decision threshold of {rule.threshold:g}: "
            f"predict {label} = {rule.positive_class} when its probability is above that."
        )
    if verdict.choice is not None:
        return _STEPS.get(verdict.choice, "Balance the rows that you train on:")
    if verdict.finding is Finding.NO_SIGNAL:
        return f"Add columns that say more about {label}."
    if comparison.is_zero_throughout and comparison.metric == "g_mean":
        return "Run evaluate again with --metric f1."
    meanwhile = "train on the table as it is"
    if verdict.best_guess is not None:
        meanwhile = f"the best guess is {comparison.phrase(verdict.best_guess)}"
    if comparison.needs_more_folds:
        return f"Run evaluate again with more --folds. Until then, {meanwhile}."
    return f"Gather more rows of the smaller classes. Until then, {meanwhile}."
