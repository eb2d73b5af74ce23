"""Split by time: the latest rows are held out, and the rows of one instant stay together.

Time alone decides, as a model in use meets old customers again. With `--group`, a group counts at
the time of its last row, so it is held out whole if any of its rows is late enough.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cksmote_cli.array_types import BoolArray
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.pipeline.dataset import Chunk, Dataset
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.pipeline.split.scan import RowScan
from cksmote_cli.pipeline.split.subjects import group_by_column, listed_columns
from cksmote_cli.pipeline.split.time_column import TimeColumn


@dataclass(frozen=True)
class TimeCut:
    """Where a split by time fell.

    Every training row is earlier than `first_test_time`, which is spelled as in the table. So are
    `n_earlier_test_rows` rows that were held out with their group.
    """

    column: str
    first_test_time: str
    n_earlier_test_rows: int


def group_for_time(scan: RowScan, names: list[str]) -> Grouping:
    """Return the groups of `--group`, if it is given, with the time at which each row counts."""
    assert scan.time_column is not None
    assert scan.times is not None
    times, name = scan.times, quoted(scan.time_column.name)
    people = tuple(scan.candidates.people)
    note = (
        f"Time alone decides the split, so a {listed_columns(people, names)} that recurs may be "
        "on both sides. To test on new ones only, add --group."
    )
    grouping = Grouping(columns=people, notes=(note,) if people else ())
    if scan.group_column is not None:
        groups = group_by_column(scan.group_column, scan.id_codes[scan.group_column]).groups
        assert groups is not None
        last_times = np.full(groups.max() + 1, np.nan)
        np.fmax.at(last_times, groups, times)
        times = last_times[groups]
        grouping = Grouping(groups=groups, subjects=groups, columns=(scan.group_column,))
    if n_undated := int(np.isnan(times).sum()):
        warning = f"{n_undated:,} rows have no time in {name}. They are only used for training."
        grouping = replace(grouping, warnings=(warning,))
    return replace(grouping, times=times)


def latest_rows(scan: RowScan, grouping: Grouping, share: float) -> BoolArray:
    """Mark the rows from the instant on that comes nearest to holding out `share` of all rows."""
    assert scan.time_column is not None
    assert grouping.times is not None
    times = grouping.times
    dated = times[~np.isnan(times)]
    n_earlier = int(np.clip(len(dated) - round(share * len(times)), 0, len(dated) - 1))
    choices = []
    if len(dated):
        dated.partition(n_earlier)
        instant = dated[n_earlier]
        choices = [
            rows for rows in (times >= instant, times > instant) if 0 < rows.sum() < len(dated)
        ]
    if not choices:
        subject = "row has" if grouping.groups is None else "group ends at"
        raise DataError(
            f"--time cannot split the table: every {subject} the same time in "
            f"{quoted(scan.time_column.name)}."
        )
    best: BoolArray = min(choices, key=lambda rows: abs(rows.sum() - share * len(times)))
    return best


def time_cut(
    dataset: Dataset, scan: RowScan, grouping: Grouping, is_held_out: BoolArray
) -> TimeCut:
    """Describe the cut that `latest_rows` made."""
    assert scan.time_column is not None
    assert scan.times is not None
    assert grouping.times is not None
    first_time = grouping.times[is_held_out].min()
    row = int(np.argmax(scan.times == first_time))
    chunk_starts = np.cumsum([0, *scan.chunk_sizes])
    index = int(np.searchsorted(chunk_starts, row, side="right")) - 1
    spell = partial(_spell_time, scan.time_column, row - int(chunk_starts[index]))
    return TimeCut(
        column=scan.time_column.name,
        first_test_time=next(dataset.map(spell, [dataset.chunks[index]])),
        n_earlier_test_rows=int((is_held_out & (scan.times < first_time)).sum()),
    )


def _spell_time(column: TimeColumn, row: int, chunk: Chunk) -> str:
    return column.spell(chunk.training_cells(), row)
