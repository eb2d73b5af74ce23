"""What we add to the published methods, as one value. docs/methods.md explains each safeguard.

benchmarks/ablation.py switches each off in turn, to show that it earns its place.
"""

from dataclasses import dataclass, fields

from cksmote_cli.columns.scaling import ScalingOptions


@dataclass(frozen=True)
class Safeguards:
    """Which departures from the papers are in force. The preset and `--scale` change them."""

    # Distances are in standard deviations, so that no column's unit decides the clusters.
    standardize: bool = True
    # In distances, a column with a long tail counts its extreme values by their logarithm.
    compress_long_tails: bool = True
    # In distances, a missing cell differs from every number.
    mark_missing_cells: bool = True
    # K-means runs a few rounds on a few thousand rows, instead of to convergence on the sample.
    quick_kmeans: bool = True
    # The k-means fit repeats the rows of growing classes, so that a rare one gets clusters too.
    emphasize_growing_classes: bool = True
    # Only a few of the canopies of one or two rows start a cluster.
    thin_small_canopies: bool = True
    # A row that is alone in its cluster joins a cluster nearby.
    merge_lone_rows: bool = True
    # It does not if it is an outlier, and then makes no new rows.
    leave_out_outliers: bool = True
    # The default threshold is relative to the whole table's ratio, so some cluster reaches it.
    relative_threshold: bool = True
    # A cluster's share grows with its rows and mildly with its spread, so no few rows get all.
    share_by_size: bool = True
    # Clusters that lie among other classes get fewer rows.
    share_by_purity: bool = True
    # The larger a class, the nearer its new rows stay to their seed rows.
    shorten_gaps: bool = True
    # A cluster's centre is its median in each column, which no extreme value can drag.
    median_centres: bool = True

    @property
    def scaling(self) -> ScalingOptions:
        return ScalingOptions(self.standardize, self.compress_long_tails, self.mark_missing_cells)


DEFAULT = Safeguards()
PAPER = Safeguards(**{safeguard.name: False for safeguard in fields(Safeguards)})
