"""What we add to the published methods, as one value. docs/methods.md explains each safeguard."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Safeguards:
    """Which departures from the papers are in force."""

    # Distances are in standard deviations, so that no column's unit decides the clusters.
    standardize: bool
    # The k-means fit repeats the rows of growing classes, so that a rare one gets clusters too.
    emphasize_growing_classes: bool
    # A row that would be alone in its cluster joins a cluster nearby, unless it is an outlier.
    merge_lone_rows: bool
    # The default threshold is relative to the whole table's ratio, and always keeps a cluster.
    relative_threshold: bool
    # Sparse clusters are favoured mildly by default, instead of by the number of features.
    mild_density_exponent: bool
    # Clusters that lie among other classes get fewer rows, and no cluster gets nearly all.
    limit_shares: bool


DEFAULT = Safeguards(
    standardize=True,
    emphasize_growing_classes=True,
    merge_lone_rows=True,
    relative_threshold=True,
    mild_density_exponent=True,
    limit_shares=True,
)
PAPER = Safeguards(
    standardize=False,
    emphasize_growing_classes=False,
    merge_lone_rows=False,
    relative_threshold=False,
    mild_density_exponent=False,
    limit_shares=False,
)
