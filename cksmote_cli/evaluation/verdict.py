"""Say which way of training to use, given the score of each on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass

from cksmote_cli.array_types import FloatArray
from cksmote_cli.evaluation.metrics import is_significantly_higher

# The two contenders that make no rows, by their names in the JSON report.
NO_RESAMPLING = "none"
TUNED_THRESHOLD = "threshold"


@dataclass(frozen=True)
class Recommendation:
    """`winner` is None unless one contender is better beyond noise."""

    winner: str | None
    sentence: str


def recommend(
    scores: Mapping[str, FloatArray],
    best_sampler: str | None,
    *,
    titles: Mapping[str, str],
    metric_title: str,
    n_folds: int,
) -> Recommendation:
    """Compare the best sampler, if any has run, with no resampling and with a tuned threshold."""

    def beats(first: str, second: str) -> bool:
        return is_significantly_higher(scores[first], scores[second], n_folds)

    def gain(name: str) -> str:
        return (
            f"{metric_title} {scores[name].mean():.3f} against {scores[NO_RESAMPLING].mean():.3f}"
        )

    threshold_helps = beats(TUNED_THRESHOLD, NO_RESAMPLING)
    if best_sampler and beats(best_sampler, NO_RESAMPLING):
        title = titles[best_sampler]
        if beats(best_sampler, TUNED_THRESHOLD):
            return Recommendation(
                best_sampler,
                f"Balancing helps: {title} gives {gain(best_sampler)}, and beats a tuned "
                "threshold. Run:",
            )
        if scores[best_sampler].mean() >= scores[TUNED_THRESHOLD].mean() or not threshold_helps:
            return Recommendation(
                best_sampler,
                f"{title} helps ({gain(best_sampler)}), but no more than a tuned decision "
                "threshold would. To balance:",
            )
    before_command = " To balance all the same:" if best_sampler else ""
    if threshold_helps:
        advice = f"Tune the decision threshold instead of balancing: {gain(TUNED_THRESHOLD)}."
        return Recommendation(TUNED_THRESHOLD, advice + before_command)
    advice = f"No method is better beyond noise than leaving the table as it is, by {metric_title}."
    return Recommendation(None, advice + before_command)
