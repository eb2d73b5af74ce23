"""Pass 2: place every row in a cluster, and gather the rows of the classes being grown."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import joined
from cksmote_cli.columns.facts import Facts, examine
from cksmote_cli.columns.ids import FreshIds, Span
from cksmote_cli.columns.labels import UNLABELLED, Classes
from cksmote_cli.columns.roles import Column
from cksmote_cli.columns.space import Space
from cksmote_cli.core.clustering import Clustering
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.study import Study

_SLICE_CELLS = 2_000_000


@dataclass(frozen=True)
class Pool:
    """The rows of the classes being grown, in table order, with the cluster of each."""

    cells: pa.RecordBatch
    positions: np.ndarray
    classes: np.ndarray
    cluster: np.ndarray
    points: np.ndarray


@dataclass(frozen=True)
class Assignment:
    """`other_rows` counts, for each grown class, the rows of other classes in its clusters."""

    facts: Facts
    id_spans: dict[int, Span]
    other_rows: dict[int, np.ndarray]
    pool: Pool


@dataclass(frozen=True)
class _Task:
    columns: list[Column]
    space: Space
    ids: dict[int, FreshIds]
    classes: Classes | None
    clusterings: dict[int, Clustering]


def _assign_chunk(task: _Task, chunk: Chunk) -> Assignment:
    """A Parquet row group can be huge, so a chunk is worked on in slices."""
    cells, positions = chunk.training()
    size = max(_SLICE_CELLS // cells.num_columns, 1)
    starts = range(0, max(len(cells), 1), size)
    found = _combined(
        _assign_rows(task, cells.slice(at, size), positions[at : at + size]) for at in starts
    )
    # Fresh ids must miss those of the held-out rows too.
    spans = {at: ids.span(chunk.rows().cells.column(at)) for at, ids in task.ids.items()}
    return replace(found, id_spans=spans)


def _assign_rows(task: _Task, cells: pa.RecordBatch, positions: np.ndarray) -> Assignment:
    facts, numbers = examine(task.columns, cells)
    classes = task.classes.of_rows(cells) if task.classes else np.full(len(cells), UNLABELLED)
    points = np.ascontiguousarray(task.space.points(cells, numbers))

    cluster = np.full(len(cells), -1, np.int32)
    other_rows, placed = {}, {}
    for which, clustering in task.clusterings.items():
        n_clusters = len(clustering.centres)
        if clustering not in placed:
            nearest, within = clustering.assign(points)
            within &= classes != UNLABELLED
            placed = {
                clustering: (nearest, within, np.bincount(nearest[within], minlength=n_clusters))
            }
        nearest, within, n_within = placed[clustering]
        own = np.flatnonzero(classes == which)
        cluster[own] = nearest[own]
        other_rows[which] = n_within - np.bincount(nearest[own][within[own]], minlength=n_clusters)

    rows = np.flatnonzero(cluster >= 0)
    pool = Pool(cells.take(rows), positions[rows], classes[rows], cluster[rows], points[rows])
    return Assignment(facts, {}, other_rows, pool)


def assign(dataset: Dataset, study: Study, clusterings: dict[int, Clustering]) -> Assignment:
    task = _Task(study.columns, study.space, study.ids, study.survey.classes, clusterings)
    return _combined(dataset.finish(dataset.map(partial(_assign_chunk, task)), "Clustering"))


def _combined(parts: Iterator[Assignment]) -> Assignment:
    first = next(parts)
    facts, spans, other_rows, pools = first.facts, first.id_spans, first.other_rows, [first.pool]
    for part in parts:
        facts += part.facts
        for index, (least, most) in part.id_spans.items():
            spans[index] = min(spans[index][0], least), max(spans[index][1], most)
        for which, counts in part.other_rows.items():
            other_rows[which] += counts
        pools.append(part.pool)
    return Assignment(facts, spans, other_rows, _merged(pools) if pools[1:] else first.pool)


def _merged(pools: list[Pool]) -> Pool:
    """Empties `pools`, a field at a time, so that the rows are never held twice over."""
    parts = {field.name: [getattr(pool, field.name) for pool in pools] for field in fields(Pool)}
    pools.clear()
    cells = joined(parts.pop("cells"))
    pa.default_memory_pool().release_unused()
    arrays = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
    return Pool(cells, **arrays)
