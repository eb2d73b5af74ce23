"""Pass 1: count the rows of each class, and draw a sample that holds even the rarest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import joined
from cksmote_cli.columns.labels import UNLABELLED, Classes, Label, count_spellings
from cksmote_cli.pipeline.dataset import Chunk, Dataset

SAMPLE_ROWS = 20_000
SAMPLE_CELLS = 1_000_000  # a wide table's sample has fewer rows, down to CLASS_ROWS
# Each class gives at least this many rows, or its even share of the sample if that is less.
CLASS_ROWS = 1000


@dataclass(frozen=True)
class Survey:
    """`classes` is None without a label. Sampled rows have a class, and a `chance` by class."""

    n_rows: int
    skipped: Counter[str]
    classes: Classes | None
    sample: pa.RecordBatch
    positions: np.ndarray
    sample_classes: np.ndarray
    chance: np.ndarray


@dataclass(frozen=True)
class SampleSize:
    rows: int = SAMPLE_ROWS
    class_rows: int = CLASS_ROWS

    @classmethod
    def for_width(cls, n_columns: int) -> "SampleSize":
        return cls(min(SAMPLE_ROWS, max(SAMPLE_CELLS // n_columns, CLASS_ROWS)))

    def chances(self, class_sizes: np.ndarray, n_rows: int) -> np.ndarray:
        """The chance of a row of each class to be drawn. It only falls as more rows are seen."""
        least = min(self.class_rows, max(2 * self.rows // max(len(class_sizes), 1), 30))
        return np.asarray(np.maximum(self.rows / max(n_rows, 1), least / class_sizes).clip(max=1))


@dataclass(frozen=True)
class _Count:
    n_rows: int
    skipped: Counter[str]
    labels: Counter[str]


def lots(positions: np.ndarray, seed: int) -> np.ndarray:
    """A uniform number for each row that depends only on its rising position and the seed."""
    if not len(positions):
        return np.zeros(0)
    first = int(positions[0])
    stream = np.random.Generator(np.random.PCG64([seed, 1]).advance(first))
    return np.asarray(stream.random(int(positions[-1]) - first + 1)[positions - first])


def _labels(label: Label | None, cells: pa.RecordBatch) -> tuple[np.ndarray, list[str]]:
    return label.read(cells) if label else (np.zeros(len(cells), np.intp), [""])


def _count(label: Label | None, chunk: Chunk) -> _Count:
    labels = count_spellings(*_labels(label, chunk.training()[0]))
    return _Count(len(chunk.rows().cells), chunk.rows().skipped, labels)


def _draw(
    label: Label | None, seed: int, job: tuple[Chunk, dict[str, float]]
) -> tuple[pa.RecordBatch, np.ndarray, np.ndarray]:
    chunk, chances = job
    cells, positions = chunk.training()
    codes, spelled = _labels(label, cells)
    lot = lots(positions, seed)
    drawn = np.flatnonzero(lot < np.array([chances[spelling] for spelling in spelled])[codes])
    return cells if len(drawn) == len(cells) else cells.take(drawn), positions[drawn], lot[drawn]


def survey(
    dataset: Dataset, label: Label | None, seed: int, size: SampleSize | None = None
) -> Survey:
    """A chunk is drawn from as soon as those before it are counted, so it is parsed only once.

    Early chunks give more rows than needed, as the table's size is not yet known. The surplus is
    dropped at the end, which leaves the same sample however the table was cut.
    """
    size = size or SampleSize.for_width(len(dataset.table.schema))
    skipped: Counter[str] = Counter()
    labels: Counter[str] = Counter()
    by_class: Counter[str] = Counter()

    def counted() -> Iterator[tuple[Chunk, dict[str, float]]]:
        n_rows = 0
        counts = dataset.map(partial(_count, label))
        for chunk, count in zip(dataset.chunks, counts, strict=True):
            chunk.first_row, chunk.n_rows = n_rows, count.n_rows
            n_rows += count.n_rows
            skipped.update(count.skipped)
            labels.update(count.labels)
            keys = {spelling: label.key(spelling) if label else "" for spelling in count.labels}
            for spelling, key in keys.items():
                if key is not None and count.labels[spelling]:
                    by_class[key] += count.labels[spelling]
            if label:
                label.check_few(len(by_class))
            chance = dict(zip(by_class, chances().tolist(), strict=True))
            yield (
                chunk,
                {
                    spelling: 0 if key is None else chance.get(key, 0)
                    for spelling, key in keys.items()
                },
            )

    def chances() -> np.ndarray:
        return size.chances(np.array(list(by_class.values())), labels.total())

    draws = list(dataset.finish(dataset.map(partial(_draw, label, seed), counted()), "Reading"))
    classes = Classes.from_counts(label, labels) if label else None
    final = dict(zip(by_class, chances(), strict=True))
    chance = np.array([final[key] for key in (classes.keys if classes else [""])])

    kept = []
    for cells, positions, lot in draws:
        of_rows = classes.of_rows(cells) if classes else np.zeros(len(cells), np.int16)
        keep = (of_rows != UNLABELLED) & (lot < np.append(chance, 0)[of_rows])
        kept.append((cells if keep.all() else cells.filter(keep), positions[keep], of_rows[keep]))
    batches, all_positions, all_classes = zip(*kept, strict=True)
    n_rows = sum(chunk.n_rows for chunk in dataset.chunks)
    sample = joined(list(batches))
    return Survey(
        n_rows,
        skipped,
        classes,
        sample,
        np.concatenate(all_positions),
        np.concatenate(all_classes),
        chance,
    )
