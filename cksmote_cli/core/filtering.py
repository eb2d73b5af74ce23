"""Step 2: which clusters may make new rows."""

from cksmote_cli.array_types import IntArray
from cksmote_cli.core.method import ClusterStats, Verdict
from cksmote_cli.options.methods import rounded_setting

PAPER_THRESHOLD = 1.0
# The automatic threshold is this multiple of the whole table's ratio. Merging leaves at least half
# of a class in clusters of two rows or more, so below 0.5 one of those always reaches it.
THRESHOLD_PER_TABLE_RATIO = 0.4


def best_ratio(clusters: ClusterStats) -> float:
    """Return the highest ratio among the clusters that have two rows to interpolate, or 0."""
    return float(clusters.ratio[clusters.n_class_rows > 1].max(initial=0))


def relative_threshold(class_sizes: IntArray, growing: list[int]) -> float:
    """Return a threshold in proportion to the ratio of the rarest growing class in the table."""
    n_class_rows = class_sizes[growing].min()
    table_ratio = (n_class_rows + 1) / (class_sizes.sum() - n_class_rows + 1)
    return rounded_setting(min(THRESHOLD_PER_TABLE_RATIO * table_ratio, PAPER_THRESHOLD))


def cluster_verdicts(clusters: ClusterStats, threshold: float) -> list[Verdict]:
    """Keep each cluster that has two class rows and whose ratio reaches the threshold."""
    verdicts = []
    for n_class_rows, ratio in zip(clusters.n_class_rows, clusters.ratio, strict=True):
        if n_class_rows == 0:
            verdicts.append(Verdict.NO_ROWS)
        elif n_class_rows == 1:
            verdicts.append(Verdict.ONE_ROW)
        elif ratio < threshold:
            verdicts.append(Verdict.LOW_RATIO)
        else:
            verdicts.append(Verdict.KEPT)
    return verdicts
