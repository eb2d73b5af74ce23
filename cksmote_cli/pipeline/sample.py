"""The sampling pass: count the rows of each class, and draw a sample that holds even the rarest.

A chunk is drawn from as soon as those before it are counted, so it is parsed only once. Early
chunks give more rows than needed, as the table's size is not yet known. The surplus is dropped at
the end, which leaves the same sample however the table was cut into chunks.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import joined
from cksmote_cli.columns.labels.classes import UNLABELLED, Classes, Label, count_spellings
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.randomness import Stream, uniform_by_position

SAMPLE_ROWS = 20_000
# A wide table's sample has fewer rows, so that it has about this many cells.
SAMPLE_CELLS = 1_000_000
# Each class gives this many rows if it can. With many classes, they give fewer: together up to
# this multiple of the sample's rows, but never fewer than MIN_CLASS_ROWS each.
CLASS_ROWS = 1000
ALL_CLASSES_MULTIPLE = 2
MIN_CLASS_ROWS = 30
# The one class that all rows have when there is no label.
_ONLY_CLASS = ""


@dataclass(frozen=True)
class SampleSize:
    n_rows: int
    n_class_rows: int

    @classmethod
    def for_width(cls, n_columns: int) -> "SampleSize":
        return cls(min(SAMPLE_ROWS, max(SAMPLE_CELLS // n_columns, CLASS_ROWS)), CLASS_ROWS)

    def probability(self, class_size: int, n_classes: int, n_table_rows: int) -> float:
        """Return the probability that a row of a class is drawn. It falls as more rows are seen."""
        even_share = max(ALL_CLASSES_MULTIPLE * self.n_rows // n_classes, MIN_CLASS_ROWS)
        n_class_rows = min(self.n_class_rows, even_share)
        return min(max(self.n_rows / n_table_rows, n_class_rows / class_size), 1.0)


@dataclass(frozen=True)
class TableSample:
    """A sample of the training rows, and the counts of the whole table.

    `positions` are the sampled rows' numbers in the table, from 0, and `row_classes` their
    classes. `probabilities` has the probability with which a row of each class was drawn.
    `classes` is None without a label. `n_table_rows` includes the held-out rows.
    """

    cells: pa.RecordBatch
    positions: IntArray
    row_classes: IntArray
    probabilities: FloatArray
    classes: Classes | None
    n_table_rows: int
    skipped_lines: Counter[str]

    @property
    def has_every_row(self) -> bool:
        return bool((self.probabilities == 1).all())


@dataclass(frozen=True)
class _ChunkCounts:
    n_rows: int
    skipped_lines: Counter[str]
    spellings: Counter[str]


@dataclass(frozen=True)
class _DrawJob:
    """`probabilities` go by the spelling of a row's label."""

    chunk: Chunk
    first_row: int
    probabilities: dict[str, float]


@dataclass(frozen=True)
class _Drawn:
    """Each row was drawn because its entry in `uniforms` was below its class's probability."""

    cells: pa.RecordBatch
    positions: IntArray
    uniforms: FloatArray


class _RunningCounts:
    """The counts of the chunks seen so far."""

    def __init__(self, label: Label | None, size: SampleSize) -> None:
        self._label, self._size = label, size
        self._class_sizes: Counter[str] = Counter()
        self.n_rows = 0
        self.skipped_lines: Counter[str] = Counter()
        self.spellings: Counter[str] = Counter()
        self._n_training_rows = 0

    def add(self, counts: _ChunkCounts) -> None:
        self.n_rows += counts.n_rows
        self.skipped_lines.update(counts.skipped_lines)
        self.spellings.update(counts.spellings)
        self._n_training_rows += counts.spellings.total()
        for spelling, count in counts.spellings.items():
            key = self._class_key(spelling)
            if key is not None and count:
                self._class_sizes[key] += count
        if self._label:
            self._label.check_few(len(self._class_sizes))

    def probability(self, spelling: str) -> float:
        """Return the probability of drawing a row whose label has this spelling."""
        key = self._class_key(spelling)
        if key is None or key not in self._class_sizes:
            return 0.0
        return self._size.probability(
            self._class_sizes[key], len(self._class_sizes), self._n_training_rows
        )

    def _class_key(self, spelling: str) -> str | None:
        return self._label.key(spelling) if self._label else _ONLY_CLASS


def draw_sample(
    dataset: Dataset, label: Label | None, seed: int, size: SampleSize | None = None
) -> TableSample:
    """Count and sample the rows that are not held out. Unlabelled rows are never drawn."""
    totals = _RunningCounts(label, size or SampleSize.for_width(len(dataset.table.schema)))

    def jobs() -> Iterator[_DrawJob]:
        all_counts = dataset.map(partial(_count_chunk, label), dataset.chunks)
        for chunk, counts in zip(dataset.chunks, all_counts, strict=True):
            first_row = totals.n_rows
            totals.add(counts)
            probabilities = {each: totals.probability(each) for each in counts.spellings}
            yield _DrawJob(chunk, first_row, probabilities)

    drawn = list(dataset.run_pass("Reading", partial(_draw_from_chunk, label, seed), jobs()))
    classes = Classes.from_counts(label, totals.spellings) if label else None
    names = classes.names if classes else [_ONLY_CLASS]
    probabilities = np.array([totals.probability(name) for name in names])

    batches, positions, row_classes = [], [], []
    for part in drawn:
        classes_of_rows = _classes_of_rows(classes, part.cells)
        is_kept = classes_of_rows != UNLABELLED
        is_kept[is_kept] = part.uniforms[is_kept] < probabilities[classes_of_rows[is_kept]]
        batches.append(part.cells if is_kept.all() else part.cells.filter(pa.array(is_kept)))
        positions.append(part.positions[is_kept])
        row_classes.append(classes_of_rows[is_kept])
    return TableSample(
        cells=joined(batches),
        positions=np.concatenate(positions),
        row_classes=np.concatenate(row_classes),
        probabilities=probabilities,
        classes=classes,
        n_table_rows=totals.n_rows,
        skipped_lines=totals.skipped_lines,
    )


def _count_chunk(label: Label | None, chunk: Chunk) -> _ChunkCounts:
    rows = chunk.read()
    spellings = count_spellings(*_read_labels(label, chunk.training_cells()))
    return _ChunkCounts(len(rows.cells), rows.skipped, spellings)


def _draw_from_chunk(label: Label | None, seed: int, job: _DrawJob) -> _Drawn:
    cells, positions = job.chunk.training_cells(), job.first_row + job.chunk.training_positions()
    codes, spellings = _read_labels(label, cells)
    probabilities = np.array([job.probabilities[spelling] for spelling in spellings])[codes]
    uniforms = uniform_by_position(seed, Stream.SAMPLE, positions)
    rows = np.flatnonzero(uniforms < probabilities)
    if len(rows) < len(cells):
        cells = cells.take(rows)
    return _Drawn(cells, positions[rows], uniforms[rows])


def _read_labels(label: Label | None, cells: pa.RecordBatch) -> tuple[IntArray, list[str]]:
    """Return the spellings of the label, and each row's index among them."""
    if label is None:
        return np.zeros(len(cells), np.intp), [_ONLY_CLASS]
    return label.read(cells)


def _classes_of_rows(classes: Classes | None, cells: pa.RecordBatch) -> IntArray:
    return classes.of_rows(cells) if classes else np.zeros(len(cells), np.int16)
