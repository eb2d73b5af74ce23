"""Pass 2: place every row in a cluster, and gather the rows of the classes being grown."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Pool:
    """The rows of the classes being grown, in table order, with the cluster of each."""

    cells: pa.RecordBatch
    positions: np.ndarray
    classes: np.ndarray
    cluster: np.ndarray
    points: np.ndarray
    numbers: np.ndarray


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
    cells, positions = chunk.training()
    facts, numbers = examine(task.columns, cells)
    # Fresh ids must miss those of the held-out rows too.
    spans = {at: ids.span(chunk.rows().cells.column(at)) for at, ids in task.ids.items()}
    classes = task.classes.of_rows(cells) if task.classes else np.full(len(cells), UNLABELLED)
    points = task.space.points(cells, numbers)

    cluster = np.full(len(cells), -1, np.int32)
    other_rows, placed = {}, {}
    for which, clustering in task.clusterings.items():
        n_clusters = len(clustering.centres)
        if clustering not in placed:
            nearest, within = clustering.place(points)
            within &= classes != UNLABELLED
            placed = {
                clustering: (nearest, within, np.bincount(nearest[within], minlength=n_clusters))
            }
        nearest, within, n_within = placed[clustering]
        own = np.flatnonzero(classes == which)
        cluster[own] = nearest[own]
        other_rows[which] = n_within - np.bincount(nearest[own][within[own]], minlength=n_clusters)

    rows = np.flatnonzero(cluster >= 0)
    values = numbers.take(rows, axis=1)
    pool = Pool(
        cells.take(rows), positions[rows], classes[rows], cluster[rows], points[rows], values
    )
    return Assignment(facts, spans, other_rows, pool)


def assign(dataset: Dataset, study: Study, clusterings: dict[int, Clustering]) -> Assignment:
    task = _Task(study.columns, study.space, study.ids, study.survey.classes, clusterings)
    results = dataset.executor.map(partial(_assign_chunk, task), dataset.chunks)
    facts = Facts.of_nothing(len(study.columns))
    spans: dict[int, Span] = {}
    other_rows = {
        which: np.zeros(len(found.centres), np.int64) for which, found in clusterings.items()
    }
    pools = []
    for part in dataset.finish(results, "Clustering"):
        facts += part.facts
        for index, (least, most) in part.id_spans.items():
            known = spans.get(index, (least, most))
            spans[index] = min(known[0], least), max(known[1], most)
        for which, counts in part.other_rows.items():
            other_rows[which] += counts
        pools.append(part.pool)
    return Assignment(facts, spans, other_rows, _merged(pools))


def _merged(pools: list[Pool]) -> Pool:
    return Pool(
        cells=joined([pool.cells for pool in pools]),
        positions=np.concatenate([pool.positions for pool in pools]),
        classes=np.concatenate([pool.classes for pool in pools]),
        cluster=np.concatenate([pool.cluster for pool in pools]),
        points=np.concatenate([pool.points for pool in pools]),
        numbers=np.concatenate([pool.numbers for pool in pools], axis=1),
    )
