"""Step 2: which clusters may make new rows."""

from enum import StrEnum

from cksmote_cli.core.method import ClusterStats


class Verdict(StrEnum):
    """Whether a cluster is kept, or why not. The values appear in the JSON report."""

    KEPT = "kept"
    NO_ROWS = "no class rows"
    ONE_ROW = "one class row"
    LOW_RATIO = "ratio too low"


def best_ratio(clusters: ClusterStats) -> float:
    """Return the highest ratio among the clusters that have two rows to interpolate, or 0."""
    return float(clusters.ratio[clusters.n_class_rows > 1].max(initial=0))


def relative_threshold(clusters: ClusterStats, multiple: float) -> float:
    """Return `multiple` times the whole table's ratio, lowered if no cluster would reach it."""
    return min(multiple * clusters.table_ratio, best_ratio(clusters))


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
