"""Record what a table's columns hold, and fail a run whose table differs from that record."""

import numpy as np
import pyarrow as pa

from cksmote_cli.arrays import is_numeric, is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.date_formats import likely_spellings
from cksmote_cli.columns.lookup import as_typed
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.options.expected_columns import Contents, ExpectedColumns
from cksmote_cli.options.settings import Settings
from cksmote_cli.tables.table import Table

# A column's contents are recorded only where they are clear, so that no run fails by chance: this
# share of its cells is filled, and this share of those is of one kind. Later, half will do.
_MIN_FILLED_SHARE = 0.05
_CLEAR_SHARE = 0.9
_ENOUGH_SHARE = 0.5
# Enough to tell those shares apart. Text is slow to examine.
_EXAMINED_CELLS = 1000
_LISTED_COLUMNS = 6


def check_names(table: Table, expected: ExpectedColumns | None) -> None:
    """Raise `DataError` if the table has a new column, or lacks one. Their order is free."""
    if expected is None:
        return
    names = dict.fromkeys(table.schema.names)
    differences = {
        "new": [name for name in names if name not in expected.by_name],
        "missing": [name for name in expected.by_name if name not in names],
    }
    found = [f"{kind} {_listed(columns)}" for kind, columns in differences.items() if columns]
    if found:
        raise _changed_error(table, expected, "; ".join(found))


def check_contents(
    table: Table, sample: pa.RecordBatch, dropped: frozenset[int], settings: Settings
) -> None:
    """Raise `DataError` if a column of the `sample` holds another kind of cell than it should."""
    expected = settings.expected_columns
    if expected is None:
        return
    for index, name in enumerate(table.schema.names):
        holds = expected.by_name[name].holds
        if holds is None or index in dropped:
            continue
        counts = _count_kinds(_some_of(sample.column(index)), settings)
        n_filled = sum(counts.values())
        if not n_filled or counts.get(holds, 0) < _ENOUGH_SHARE * n_filled:
            now = max(counts, key=counts.__getitem__) if n_filled else "nothing"
            raise _changed_error(table, expected, f"{quoted(name)} holds {now}, not {holds}")


def clear_contents(cells: Array, settings: Settings) -> Contents | None:
    """Return what a sample of a column holds, or None if it is too empty or too mixed to say."""
    cells = _some_of(cells)
    counts = _count_kinds(cells, settings)
    n_filled, commonest = sum(counts.values()), max(counts, key=counts.__getitem__)
    is_filled = n_filled >= _MIN_FILLED_SHARE * len(cells)
    return commonest if is_filled and counts[commonest] >= _CLEAR_SHARE * n_filled else None


def _some_of(cells: Array) -> Array:
    return cells.take(np.arange(0, len(cells), len(cells) // _EXAMINED_CELLS + 1))


def _count_kinds(cells: Array, settings: Settings) -> dict[Contents, int]:
    """Count the filled cells of each kind, alike for a CSV file and for its Parquet copy."""
    if isinstance(cells, pa.DictionaryArray):
        cells = cells.dictionary_decode()
    n_valid = len(cells) - cells.null_count
    if pa.types.is_temporal(cells.type):
        return {Contents.DATES: n_valid}
    if pa.types.is_boolean(cells.type):
        return {Contents.TEXT: n_valid}
    if not (is_text(cells.type) or is_numeric(cells.type)):
        return {Contents.OTHER: n_valid}
    na = tuple(map(as_typed, settings.na))
    readings = [Notation(mark, na).read(cells) for mark in ".,"]
    reading = min(readings, key=lambda each: len(each.strays))
    others = cells.take(reading.strays)
    are_dates = len(others) and likely_spellings(others.cast(pa.string()))
    return {
        Contents.NUMBERS: int(np.isfinite(reading.values).sum()),
        Contents.DATES if are_dates else Contents.TEXT: len(others),
    }


def _listed(names: list[str]) -> str:
    listed = ", ".join(map(quoted, names[:_LISTED_COLUMNS]))
    n_more = len(names) - _LISTED_COLUMNS
    return f"{listed} and {n_more:,} more" if n_more > 0 else listed


def _changed_error(table: Table, expected: ExpectedColumns, difference: str) -> DataError:
    return DataError(
        f"The columns of {table.name} differ from those in {expected.source}: {difference}.\n"
        "If the table is right, edit [columns] there, or write it anew with inspect --save-config."
    )
