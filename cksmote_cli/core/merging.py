"""Merge the clusters that hold a single row of the class, and so could make no new rows."""

from dataclasses import replace

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.core.distances import paired_distances
from cksmote_cli.core.method import ClassRows
from cksmote_cli.core.neighbors import nearest_other_row

# A row is an outlier if its nearest class row is this many times farther than the median row's.
OUTLIER_DISTANCE_MULTIPLE = 5
# That median is estimated from about this many rows.
MEDIAN_DISTANCE_ROWS = 100


def merge_lone_rows(rows: ClassRows, *, except_outliers: bool) -> ClassRows:
    """Merge each cluster that holds one class row with the cluster of the nearest class row.

    Alone, the row would make no new rows, and the class would lose its edges.
    """
    points, cluster = rows.points, rows.cluster
    lone_rows = np.flatnonzero(np.bincount(cluster)[cluster] == 1)
    if not len(lone_rows):
        return rows
    neighbors = nearest_other_row(points, lone_rows)
    if except_outliers:
        distances = paired_distances(points[lone_rows], points[neighbors])
        joins = distances <= OUTLIER_DISTANCE_MULTIPLE * _median_distance_to_nearest(points)
        lone_rows, neighbors = lone_rows[joins], neighbors[joins]

    merged_into = np.arange(len(rows.n_other_rows))
    for row, neighbor in zip(lone_rows, neighbors, strict=True):
        merged_into[merged_into == merged_into[cluster[row]]] = merged_into[cluster[neighbor]]
    _, renumbered = np.unique(merged_into, return_inverse=True)
    n_other_rows = np.bincount(renumbered, weights=rows.n_other_rows).astype(np.int64)
    return replace(rows, cluster=renumbered[cluster], n_other_rows=n_other_rows)


def _median_distance_to_nearest(points: FloatArray) -> float:
    rows = np.arange(0, len(points), len(points) // MEDIAN_DISTANCE_ROWS + 1)
    return float(np.median(paired_distances(points[rows], points[nearest_other_row(points, rows)])))
