"""Choose, from the names and the first rows, the columns that a scan of the table looks at."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import is_nested, joined
from cksmote_cli.columns import names
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.split.hashing import MISSING_HASH, as_numbers, hash_cells

# A fixed number of rows, so that the choice does not depend on how the table is cut into chunks.
_HEAD_ROWS = 1000
# A column with this share of distinct values may be an id of the row.
NEARLY_DISTINCT = 0.95
# Each candidate costs memory for every row, so only so many are taken without a telling name.
_MOST_UNNAMED_IDS = 6
_MOST_MARKERS = 3
# The quick test for copies hashes the most varied columns until they have this many combinations.
_SCREEN_COMBINATIONS = 1e11
_MOST_SCREEN_COLUMNS = 12

_SUBJECTS = (
    "patient|pat|subject|subj|participant|person|individual|respondent|user|customer|cust|client|"
    "member|employee|student|account|acct|household|family|donor|speaker|author|reviewer|player|"
    "driver|borrower|applicant|subscriber|visitor|animal"
)
# A `patient_number` names someone, but a `family_number` or a `visitor_num` may count them.
_NUMBERED_SUBJECTS = "patient|subject|participant|user|customer|cust|client|member|employee|account"
_SUBJECT_NAME = re.compile(
    rf"(.* )?({_SUBJECTS}) ?(id|uuid|guid|no|nr|nbr|key|code|ref|hash|identifier|name|e ?mail)"
    rf"|(.* )?({_NUMBERED_SUBJECTS}) ?(num|number)"
    rf"|(id )?({_SUBJECTS})|(.* )?(mrn|ssn|usubjid)|e ?mail( address)?|[ups]id"
)
# The id of a kind of thing, such as `admission_type_id`, is a category however many values it has.
_KIND_NAME = re.compile(
    r"(.* )?(type|kind|category|class|status|source|disposition|reason|level|code|diagnosis|"
    r"country|state|region|language|currency) ?id"
)
_MARKER_NAME = re.compile(r"(is )?(synthetic|synth|smote|oversampled)( row| flag)?")


@dataclass(frozen=True)
class Candidates:
    """Column indices, without the label.

    `subjects` are named like the id of something that has several rows. `row_ids` may number the
    rows. `markers` may mark new rows. `screen` has a few varied columns that are none of the ids.
    `spans` has the range in the first rows of each unordered whole-number column in `row_ids`.
    """

    subjects: list[int]
    row_ids: list[int]
    markers: list[int]
    screen: list[int]
    spans: dict[int, float]


def _as_words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def names_a_subject(name: str) -> bool:
    """Return whether `name` is like `patient_id` or `customer`: it says whose row it is."""
    return _SUBJECT_NAME.fullmatch(_as_words(name)) is not None


def names_a_marker(name: str) -> bool:
    """Return whether `name` is like `is_synthetic`."""
    return _MARKER_NAME.fullmatch(_as_words(name)) is not None


def _first_rows(n_rows: int, chunk: Chunk) -> pa.RecordBatch:
    cells = chunk.training_cells()
    return cells.take(np.arange(min(n_rows, len(cells))))


def _head(dataset: Dataset) -> pa.RecordBatch:
    batches, n_wanted = [], _HEAD_ROWS
    for chunk in dataset.chunks:
        batches.append(next(dataset.map(partial(_first_rows, n_wanted), [chunk])))
        n_wanted -= len(batches[-1])
        if not n_wanted:
            break
    return joined(batches)


def choose_candidates(dataset: Dataset, label: int, group: int | None) -> Candidates:
    """Return the columns worth a look. The scan of all rows decides what each of them is."""
    head, table = _head(dataset), dataset.table
    unnamed = {at for at, name in enumerate(table.given_names or []) if not name.strip()}
    subjects, named_ids, other_ids, markers = [], [], [], []
    spans: dict[int, float] = {}
    n_values: dict[int, int] = {}
    for at, (name, cells) in enumerate(zip(table.schema.names, head.columns, strict=True)):
        if at in (label, group) or is_nested(cells.type):
            continue
        numbers, hashes = as_numbers(cells), hash_cells(cells)
        found = numbers[~np.isnan(numbers)]
        n_values[at] = len(np.unique(hashes))
        is_distinct = n_values[at] >= NEARLY_DISTINCT * (hashes != MISSING_HASH).sum() > 0
        steps = np.diff(found)
        if np.isin(numbers, (0, 1)).all() and (names_a_marker(name) or (steps >= 0).all()):
            markers.append(at)
        if (found != np.rint(found)).any():
            continue  # a measurement
        is_named_id = names.named_like_id(name)
        if names_a_subject(name) or (is_named_id and not _KIND_NAME.fullmatch(_as_words(name))):
            subjects.append(at)
            named_ids.append(at)
        elif is_distinct and (at in unnamed | table.index_columns or names.named_like_code(name)):
            named_ids.append(at)
        elif is_distinct:
            other_ids.append(at)
            if len(found) >= n_values[at] / 2 and (steps < 0).any() and (steps > 0).any():
                spans[at] = float(np.ptp(found))

    other_ids.sort(key=lambda at: spans.get(at, 0))
    row_ids = named_ids + other_ids[:_MOST_UNNAMED_IDS]
    markers.sort(key=lambda at: names_a_marker(table.schema.names[at]))
    screen = _most_varied({at: count for at, count in n_values.items() if at not in row_ids})
    return Candidates(subjects, row_ids, markers[-_MOST_MARKERS:], screen, spans)


def _most_varied(n_values: dict[int, int]) -> list[int]:
    chosen, combinations = [], 1
    for at in sorted(n_values, key=lambda at: -n_values[at])[:_MOST_SCREEN_COLUMNS]:
        chosen.append(at)
        combinations *= n_values[at]
        if combinations >= _SCREEN_COMBINATIONS:
            break
    return chosen
