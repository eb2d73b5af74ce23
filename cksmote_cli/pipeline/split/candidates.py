"""Choose, from the names and the first rows, the columns that a scan of the table looks at."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import is_nested, joined
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.names import named_like_code, named_like_id
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.split.column_names import (
    min_subjects,
    names_a_category_id,
    names_a_marker,
    names_a_subject,
)
from cksmote_cli.pipeline.split.hashing import MISSING_HASH, as_numbers, hash_cells
from cksmote_cli.tables.table import Table

# A fixed number of rows, so that the choice does not depend on how the table is cut into chunks.
_HEAD_ROWS = 1000
# A column with this share of distinct values may be an id of the row.
MIN_DISTINCT_SHARE = 0.95
# Each candidate costs memory for every row, so only so many are taken without a telling name.
_MAX_UNNAMED_IDS = 6
_MAX_MARKERS = 3
# The quick test for copies hashes the most varied columns until they have this many combinations.
_QUICK_HASH_COMBINATIONS = 1e11
_MAX_QUICK_HASH_COLUMNS = 12


@dataclass(frozen=True)
class Candidates:
    """Column indices, without the label.

    `subjects` are named like the id of something that has several rows. `row_ids`, which include
    them, may number the rows. `markers` may mark new rows. `varied` has a few columns of many
    values that are none of the ids. `spans` has the range in the first rows of each unordered
    whole-number column in `row_ids`. `people` are the subjects that are named like a person and
    have many values.
    """

    subjects: list[int]
    people: list[int]
    row_ids: list[int]
    markers: list[int]
    varied: list[int]
    spans: dict[int, float]


@dataclass(frozen=True)
class _HeadSummary:
    """What the first rows show of one column. `span` is None unless it has unordered numbers."""

    n_values: int
    is_nearly_distinct: bool
    has_fractions: bool
    is_binary: bool
    never_falls: bool
    span: float | None


def choose_candidates(
    table: Table, head: pa.RecordBatch, *, known: Collection[int | None], dropped: Collection[int]
) -> Candidates:
    """Return the columns worth a look. The scan of all rows decides what each of them is.

    `known` are the columns whose part is settled, such as the label. A `dropped` column may still
    name a subject or mark new rows, but rows that differ only in it are copies.
    """
    names = table.schema.names
    summaries = {
        column: _summarize(cells)
        for column, cells in enumerate(head.columns)
        if column not in known and not is_nested(cells.type)
    }
    # pandas writes its index to a CSV file as a column without a name.
    blank_names = {
        column for column, name in enumerate(table.given_names or []) if not name.strip()
    }
    index_columns = blank_names | table.index_columns

    subjects, named_ids, unnamed_ids = [], [], []
    spans: dict[int, float] = {}
    for column, summary in summaries.items():
        name = names[column]
        if summary.has_fractions:
            continue
        if names_a_subject(name) or (named_like_id(name) and not names_a_category_id(name)):
            subjects.append(column)
            named_ids.append(column)
        elif summary.is_nearly_distinct and (column in index_columns or named_like_code(name)):
            named_ids.append(column)
        elif summary.is_nearly_distinct:
            unnamed_ids.append(column)
            if summary.span is not None:
                spans[column] = summary.span
    unnamed_ids.sort(key=lambda column: spans.get(column, 0))
    row_ids = named_ids + unnamed_ids[:_MAX_UNNAMED_IDS]

    n_values = {
        column: each.n_values
        for column, each in summaries.items()
        if column not in row_ids and column not in dropped
    }
    return Candidates(
        subjects=subjects,
        people=[
            column
            for column in subjects
            if names_a_subject(names[column])
            and summaries[column].n_values >= min_subjects(names[column])
        ],
        row_ids=row_ids,
        markers=_marker_columns(summaries, names),
        varied=_most_varied(n_values),
        spans=spans,
    )


def first_rows(dataset: Dataset) -> pa.RecordBatch:
    """Return the first training rows of the table."""
    batches, n_wanted = [], _HEAD_ROWS
    for chunk in dataset.chunks:
        batches.append(next(dataset.map(partial(_head_of_chunk, n_wanted), [chunk])))
        n_wanted -= len(batches[-1])
        if not n_wanted:
            break
    return joined(batches)


def _head_of_chunk(n_rows: int, chunk: Chunk) -> pa.RecordBatch:
    cells = chunk.training_cells()
    return cells.take(np.arange(min(n_rows, len(cells))))  # a slice would pickle the whole chunk


def _summarize(cells: Array) -> _HeadSummary:
    hashes, numbers = hash_cells(cells), as_numbers(cells)
    n_values, n_filled = len(np.unique(hashes)), int((hashes != MISSING_HASH).sum())
    present = numbers[~np.isnan(numbers)]
    steps = np.diff(present)
    is_mostly_numbers = len(present) >= n_values / 2
    is_unordered = (steps < 0).any() and (steps > 0).any()
    return _HeadSummary(
        n_values=n_values,
        is_nearly_distinct=n_filled > 0 and n_values >= MIN_DISTINCT_SHARE * n_filled,
        has_fractions=bool((present != np.rint(present)).any()),
        is_binary=bool(np.isin(numbers, (0, 1)).all()),
        never_falls=bool((steps >= 0).all()),
        span=float(np.ptp(present)) if is_mostly_numbers and is_unordered else None,
    )


def _marker_columns(summaries: dict[int, _HeadSummary], names: list[str]) -> list[int]:
    """Return columns that `--synthetic-column` may have written, best by name, else the last."""
    markers = [
        column
        for column, summary in summaries.items()
        if summary.is_binary and (summary.never_falls or names_a_marker(names[column]))
    ]
    markers.sort(key=lambda column: names_a_marker(names[column]))
    return markers[-_MAX_MARKERS:]


def _most_varied(n_values: dict[int, int]) -> list[int]:
    """Return a few columns in which two rows are unlikely to agree, unless they are copies."""
    chosen, n_combinations = [], 1
    for column in sorted(n_values, key=lambda column: -n_values[column])[:_MAX_QUICK_HASH_COLUMNS]:
        chosen.append(column)
        n_combinations *= n_values[column]
        if n_combinations >= _QUICK_HASH_COMBINATIONS:
            break
    return chosen
