"""Whether a difference between scores on the same folds is more than noise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from cksmote_cli.array_types import FloatArray

# About the probability that noise alone lifts any one of several candidates above their baseline.
FALSE_GAIN_LEVEL = 0.05
# A smaller gain in a score is not worth acting on, however sure it is.
MIN_GAIN = 0.005
CHANCE_ROC_AUC = 0.5


@dataclass(frozen=True)
class Gain:
    """How much higher one score is than another, as a mean over `n_folds` folds."""

    mean: float
    standard_error: float
    n_folds: int
    min_margin: float = 0.0

    def margin(self, n_candidates: int = 1) -> float:
        """Return the half-width of its confidence interval, as one of `n_candidates`.

        The best of many noisy scores flatters itself, so they share the level. Having one baseline
        and the same folds, they are strongly correlated, and count as the square root of their
        number (Tukey, Ciminera and Heyse, 1985). A few get the usual two-sided interval.
        """
        level = FALSE_GAIN_LEVEL / max(n_candidates**0.5, 2)
        margin = float(stats.t.isf(level, self.n_folds - 1)) * self.standard_error
        return max(margin, self.min_margin)

    def is_sure(self, n_candidates: int = 1) -> bool:
        """Tell whether it is more than noise, and large enough to matter. NaN is not."""
        return self.mean >= MIN_GAIN and self.mean > self.margin(n_candidates)


@dataclass(frozen=True)
class PairedTest:
    """A t-test paired by fold, widened as training folds overlap (Nadeau and Bengio, 2003).

    The counts are of the tested rows, in the largest class and outside it.
    """

    test_rows_per_training_row: float
    n_large_rows: int
    n_small_rows: int

    def gain(self, scores: FloatArray, baseline: FloatArray | float) -> Gain:
        """Compare scores on two or more folds with those of a baseline."""
        differences = scores - baseline
        n_folds = len(differences)
        variance = differences.var(ddof=1) * (1 / n_folds + self.test_rows_per_training_row)
        return Gain(float(differences.mean()), float(np.sqrt(variance)), n_folds)

    def gain_over_chance(self, roc_aucs: Sequence[FloatArray]) -> Gain:
        """Return how far some models, taken together, rank rows better than guessing does.

        On pure noise, a model that names the small class more often has a steadily higher F1. So
        a gain in F1 means something only if this gain is sure.
        """
        # A pattern that chance has put in the table shows in every fold, so folds that agree do not
        # rule it out. This is the Mann-Whitney variance, doubled as each row both trains and tests.
        variance = 2 * (1 / self.n_large_rows + 1 / self.n_small_rows) / 12
        margin = float(stats.norm.isf(FALSE_GAIN_LEVEL / 2, scale=variance**0.5))
        return replace(self.gain(np.mean(roc_aucs, axis=0), CHANCE_ROC_AUC), min_margin=margin)
