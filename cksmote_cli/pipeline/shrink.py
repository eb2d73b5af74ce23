"""The thinning pass: choose the rows of large classes that `--shrink` keeps.

Each class is divided into strata, and an exact number of rows is drawn from each. A kept row
weighs as much as the rows of its stratum that it stands for. When the user takes those weights, the
strata are k-means clusters, and more rows are kept where the classes meet. Otherwise nothing could
undo that preference, so a class is one stratum and is thinned evenly.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.columns.cell_counts import CellCounts, read_cells
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.columns.labels.classes import UNLABELLED, Classes
from cksmote_cli.columns.labels.targets import needed_rows
from cksmote_cli.core import safeguards
from cksmote_cli.core.allocation import largest_remainder_quotas
from cksmote_cli.core.clustering import Clustering, rows_by_cluster
from cksmote_cli.core.kmeans_smote import KMeansSmote
from cksmote_cli.core.method import LabelledPoints
from cksmote_cli.core.steps import fit_clusters
from cksmote_cli.options.methods import KMeansOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.assign import in_slices
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.profile import Profile
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.randomness import Stream, generator

# A row's chance to be kept goes with the share of other classes in its cluster, to this power.
BOUNDARY_POWER = 0.5
# That share is drawn toward the whole table's, as if each cluster also had this many rows of other
# classes among typical rows. A small cluster's share is noisy, and no row's chance may be 0.
PRIOR_OTHER_ROWS = 2
# There is a cluster for every so many rows that a class keeps, up to a number that is quick to use.
KEPT_ROWS_PER_CLUSTER = 10
MAX_CLUSTERS = 128


@dataclass(frozen=True)
class Thinning:
    """The thinned `dataset`, and the `cell_counts` of its training rows before it was thinned."""

    dataset: Dataset
    cell_counts: CellCounts
    prefers_boundary: bool


@dataclass(frozen=True)
class _Task:
    columns: list[Column]
    encoder: Encoder
    classes: Classes
    clustering: Clustering | None


@dataclass(frozen=True)
class _ChunkStrata:
    """The class and the cluster of each training row of a chunk."""

    classes: NDArray[np.int16]
    clusters: NDArray[np.uint8]
    cell_counts: CellCounts


def kept_sizes(sizes: IntArray, shrink: float | None) -> IntArray:
    """Return how many rows each class keeps. Below 1, `shrink` is a share of the largest class."""
    if shrink is None:
        return sizes
    limit = shrink if shrink >= 1 else max(shrink * sizes.max() + 0.5, 1)  # a half rounds up
    return np.minimum(sizes, int(limit))


def thin(
    dataset: Dataset, sample: TableSample, profile: Profile, kept: Classes, settings: Settings
) -> Thinning:
    """Remove training rows until the classes have the sizes of `kept`."""
    assert sample.classes is not None
    is_thinned = kept.sizes < sample.classes.sizes
    clustering = None
    # New rows would repeat the preference of the rows that they are made from.
    grows_again = needed_rows(kept, settings)[0][is_thinned].any()
    if settings.weight_column is not None and profile.encoder.n_features and not grows_again:
        clustering = _fit_clusters(dataset, sample, profile, kept, settings.seed)

    task = _Task(profile.columns, profile.encoder, kept, clustering)
    parts = list(dataset.run_pass("Shrinking", partial(_stratify_chunk, task), dataset.chunks))
    is_kept, weights = _draw_rows(
        np.concatenate([part.classes for part in parts]),
        np.concatenate([part.clusters for part in parts]),
        kept.sizes,
        generator(settings.seed, Stream.SHRINK),
    )
    masks = np.split(is_kept, np.cumsum([len(part.classes) for part in parts])[:-1])
    chunk_weights = np.split(weights, np.cumsum([mask.sum() for mask in masks])[:-1])
    return Thinning(
        dataset=dataset.keeping(masks, chunk_weights),
        cell_counts=sum((part.cell_counts for part in parts[1:]), parts[0].cell_counts),
        prefers_boundary=clustering is not None,
    )


def stratum_quotas(sizes: IntArray, preference: FloatArray, total: int) -> IntArray:
    """Share `total` rows among strata, so that a row's chance goes with its stratum's `preference`.

    No stratum gives more rows than it has. Each that has any gives one, or its rows would have
    nothing to stand for them.
    """
    quotas = np.minimum(sizes, 1)
    while n_left := total - int(quotas.sum()):
        wanted = np.where(quotas < sizes, sizes * preference, 0)
        quotas = np.minimum(quotas + largest_remainder_quotas(wanted / wanted.sum(), n_left), sizes)
    return quotas


def _fit_clusters(
    dataset: Dataset, sample: TableSample, profile: Profile, kept: Classes, seed: int
) -> Clustering | None:
    """Cluster as K-means SMOTE does, whatever the method, or return None if few rows are kept."""
    assert sample.classes is not None
    n_clusters = min(int(kept.sizes[0]) // KEPT_ROWS_PER_CLUSTER, MAX_CLUSTERS)
    if n_clusters < 2:
        return None
    sizes = sample.classes.sizes
    small_classes = np.flatnonzero(kept.sizes == sizes).tolist() or [len(sizes) - 1]
    method = KMeansSmote(
        KMeansOptions(clusters=n_clusters), safeguards.DEFAULT, profile.encoder.n_features
    )
    points = LabelledPoints(profile.points, sample.row_classes, sizes)
    clusterings = fit_clusters(method, points, small_classes, seed, dataset.executor.map_here)
    return clusterings[small_classes[0]]


def _stratify_chunk(task: _Task, chunk: Chunk) -> _ChunkStrata:
    all_cells = chunk.training_cells()
    clusters, counts = np.zeros(len(all_cells), np.uint8), []
    for rows in in_slices(all_cells):
        cells = all_cells[rows]
        cell_counts, numbers = read_cells(task.columns, cells)
        counts.append(cell_counts)
        if task.clustering is not None:
            clusters[rows] = task.clustering.assign(task.encoder.transform(cells, numbers))[0]
    classes = task.classes.of_rows(all_cells).astype(np.int16)
    return _ChunkStrata(classes, clusters, sum(counts[1:], counts[0]))


def _draw_rows(
    classes: IntArray, clusters: IntArray, kept_sizes: IntArray, rng: np.random.Generator
) -> tuple[BoolArray, FloatArray]:
    """Return which rows are kept, and how many rows each kept one stands for."""
    n_clusters = int(clusters.max()) + 1
    n_labelled = np.bincount(clusters[classes != UNLABELLED], minlength=n_clusters)
    class_sizes = np.bincount(classes[classes != UNLABELLED])
    is_kept = np.ones(len(classes), bool)
    # The last row is for the unlabelled rows, whose class is -1.
    weights = np.ones((len(kept_sizes) + 1, n_clusters))
    for class_index in np.flatnonzero(kept_sizes < class_sizes):
        is_in_class = classes == class_index
        strata = rows_by_cluster(clusters[is_in_class], n_clusters)
        sizes = np.array([len(stratum) for stratum in strata])
        n_others = n_labelled - sizes
        n_prior_rows = PRIOR_OTHER_ROWS * n_labelled.sum() / n_others.sum()
        other_share = (n_others + PRIOR_OTHER_ROWS) / (n_labelled + n_prior_rows)
        quotas = stratum_quotas(sizes, other_share**BOUNDARY_POWER, int(kept_sizes[class_index]))
        is_drawn = np.zeros(sizes.sum(), bool)
        for stratum, quota in zip(strata, quotas, strict=True):
            is_drawn[rng.choice(stratum, quota, replace=False)] = True
        is_kept[is_in_class] = is_drawn
        weights[class_index] = sizes / quotas.clip(min=1)
    return is_kept, weights[classes[is_kept], clusters[is_kept]]
