"""The assignment pass: put every row in a cluster, and gather the rows of the growing classes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import as_array, pooled_array
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.cell_counts import CellCounts, read_cells
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.columns.labels.classes import UNLABELLED, Classes
from cksmote_cli.columns.new_cells.fresh_ids import IdFormat, IdRange
from cksmote_cli.core.clustering import Clustering
from cksmote_cli.core.distances import squared_norms
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.profile import Profile

# A chunk can be one huge Parquet row group, so it is worked on in slices of this many cells.
_SLICE_CELLS = 2_000_000
_NOT_GROWING = -1
# Arrow keeps freed memory for reuse. It is handed back to the system in steps of this size.
_RELEASE_BYTES = 32 << 20


@dataclass(frozen=True)
class GrowingRows:
    """The real rows of the growing classes, in table order. Each array has an entry per row."""

    cells: pa.RecordBatch
    positions: IntArray
    classes: IntArray
    cluster: IntArray
    points: FloatArray


@dataclass(frozen=True)
class Assignment:
    """What the pass learns from some rows.

    `n_other_rows` counts, for each growing class, the rows of other classes in each of its
    clusters. `id_ranges` has the range of the ids that each id column already uses.
    """

    rows: GrowingRows
    n_other_rows: dict[int, IntArray]
    cell_counts: CellCounts
    id_ranges: dict[int, IdRange]


@dataclass(frozen=True)
class _Task:
    """All that a worker needs. It is sent once, so it leaves out the sample."""

    columns: list[Column]
    encoder: Encoder
    ids: dict[int, IdFormat]
    classes: Classes | None
    clusterings: Mapping[int, Clustering]


def assign_rows(
    dataset: Dataset,
    profile: Profile,
    classes: Classes | None,
    clusterings: Mapping[int, Clustering],
) -> Assignment:
    """Assign every training row to the clusters of each class in `clusterings`."""
    task = _Task(profile.columns, profile.encoder, profile.ids, classes, clusterings)
    if classes is not None:
        dataset.cache.give_way_to(classes.sizes[list(clusterings)].sum() / classes.sizes.sum())
    parts, first_row = [], 0
    for part, n_rows in dataset.run_pass(
        "Clustering", partial(_assign_chunk, task), dataset.chunks
    ):
        parts.append(
            replace(part, rows=replace(part.rows, positions=part.rows.positions + first_row))
        )
        first_row += n_rows
    return _combine(parts)


def in_slices(cells: pa.RecordBatch) -> list[slice]:
    """Cut a chunk's rows into slices that are small enough to encode. There is at least one."""
    size = max(_SLICE_CELLS // cells.num_columns, 1)
    return [slice(start, start + size) for start in range(0, max(len(cells), 1), size)]


def _assign_chunk(task: _Task, chunk: Chunk) -> tuple[Assignment, int]:
    """Return the chunk's assignment, with positions in the chunk, and its number of rows."""
    cells, positions = chunk.training_cells(), chunk.training_positions()
    slices = [_assign_slice(task, cells[rows], positions[rows]) for rows in in_slices(cells)]
    # Fresh ids must miss those of the held-out and removed rows too.
    all_cells = chunk.read().cells
    id_ranges = {
        index: id_format.used_range(all_cells.column(index))
        for index, id_format in task.ids.items()
    }
    return replace(_combine(slices), id_ranges=id_ranges), len(all_cells)


def _assign_slice(task: _Task, cells: pa.RecordBatch, positions: IntArray) -> Assignment:
    cell_counts, numbers = read_cells(task.columns, cells)
    classes = task.classes.of_rows(cells) if task.classes else np.full(len(cells), UNLABELLED)
    points = task.encoder.transform(cells, numbers)
    has_radii = any(each.radii is not None for each in task.clusterings.values())
    norms = squared_norms(points) if has_radii else None

    cluster = np.full(len(cells), _NOT_GROWING, np.int32)
    n_other_rows: dict[int, IntArray] = {}
    for clustering, class_indices in _classes_by_clustering(task.clusterings).items():
        n_clusters = len(clustering.centres)
        nearest, is_counted = clustering.assign(points, norms)
        is_counted &= classes != UNLABELLED
        n_counted = np.bincount(nearest, is_counted, n_clusters).astype(np.intp)
        for class_index in class_indices:
            own = np.flatnonzero(classes == class_index)
            cluster[own] = nearest[own]
            n_own = np.bincount(nearest[own][is_counted[own]], minlength=n_clusters)
            n_other_rows[class_index] = n_counted - n_own

    rows = np.flatnonzero(cluster != _NOT_GROWING)
    kept_points = pooled_array((len(rows), points.shape[1]), points.dtype)
    kept_points[:] = points.T.take(rows, axis=1).T
    growing = GrowingRows(
        cells=cells.take(rows),
        positions=positions[rows],
        classes=classes[rows],
        cluster=cluster[rows],
        points=kept_points,
    )
    return Assignment(growing, n_other_rows, cell_counts, id_ranges={})


def _classes_by_clustering(clusterings: Mapping[int, Clustering]) -> dict[Clustering, list[int]]:
    classes: dict[Clustering, list[int]] = {}
    for class_index, clustering in clusterings.items():
        classes.setdefault(clustering, []).append(class_index)
    return classes


def _combine(parts: list[Assignment]) -> Assignment:
    """Add up consecutive parts. This empties `parts`, so that the rows are never held twice."""
    if len(parts) == 1:
        return parts.pop()
    cell_counts = sum((part.cell_counts for part in parts[1:]), parts[0].cell_counts)
    n_other_rows = {
        class_index: np.sum([part.n_other_rows[class_index] for part in parts], axis=0)
        for class_index in parts[0].n_other_rows
    }
    id_ranges = {
        index: _widest(part.id_ranges[index] for part in parts) for index in parts[0].id_ranges
    }
    positions = np.concatenate([part.rows.positions for part in parts])
    classes = np.concatenate([part.rows.classes for part in parts])
    cluster = np.concatenate([part.rows.cluster for part in parts])
    points = np.concatenate([part.rows.points for part in parts])
    schema = parts[0].rows.cells.schema
    columns = list(zip(*(part.rows.cells.columns for part in parts), strict=True))
    parts.clear()
    cells = pa.RecordBatch.from_arrays(list(_concatenated(columns)), schema=schema)
    pa.default_memory_pool().release_unused()
    rows = GrowingRows(cells, positions, classes, cluster, points)
    return Assignment(rows, n_other_rows, cell_counts, id_ranges)


def _concatenated(columns: list[tuple[Array, ...]]) -> Iterator[Array]:
    """Join the pieces of each column, and free them before the next. This empties `columns`."""
    n_freed_bytes = 0
    while columns:
        whole = as_array(pa.chunked_array(columns.pop(0)))
        n_freed_bytes += whole.nbytes
        if n_freed_bytes > _RELEASE_BYTES:
            pa.default_memory_pool().release_unused()
            n_freed_bytes = 0
        yield whole


def _widest(ranges: Iterable[IdRange]) -> IdRange:
    lowest, highest = zip(*ranges, strict=True)
    return min(lowest), max(highest)
