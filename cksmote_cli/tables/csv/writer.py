"""Write CSV: original records keep their bytes, and new rows are spelled in the same dialect."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.arrays import text_bytes
from cksmote_cli.arrow_types import Array
from cksmote_cli.tables.compression import Bytes, Compression, compressed
from cksmote_cli.tables.csv import records, spelling
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.dropping import without_columns
from cksmote_cli.tables.csv.piece import CsvPiece
from cksmote_cli.tables.csv.reader import CsvTable
from cksmote_cli.tables.format import OriginalRows, OutputSpec, Suffixes, Writer

# The types of record, which differ in what is appended to them when columns are added.
_BLANK_LINE, _OTHER_RECORD, _DATA_ROW = range(3)


@dataclass(frozen=True)
class CsvWriter(Writer[Bytes]):
    """A segment is the bytes of some records, compressed by itself. `header` starts every file."""

    dialect: Dialect
    header: bytes
    compression: Compression | None
    dropped_columns: frozenset[int] = frozenset()

    @classmethod
    def of(cls, spec: OutputSpec, suffixes: Suffixes) -> "CsvWriter":
        """Return a writer in the dialect of a CSV source, or else in a standard one."""
        if isinstance(spec.source, CsvTable):
            table = spec.source
            added = [table.schema.names[index] for index in sorted(table.partition_columns)]
            added += [field.name for field in spec.added_fields]
            dropped = spec.dropped_columns
            header = _edited_preamble(table, added, dropped)
            return cls(_renumbered(table.dialect, dropped), header, suffixes.compression, dropped)
        spelling.check_schema(spec.schema)
        dialect = Dialect(delimiter="\t" if suffixes.extension == ".tsv" else ",")
        names = spelling.appended_cells(spec.full_schema.names, dialect)
        header = names.removeprefix(dialect.encode(dialect.separator))
        return cls(dialect, header + dialect.encode(dialect.line_end), suffixes.compression)

    def serialize(self, cells: pa.RecordBatch) -> Bytes:
        return self._compress(spelling.spell_rows(cells, self.dialect))

    def copy(self, rows: OriginalRows) -> Bytes | None:
        if not isinstance(rows.piece, CsvPiece):
            return None
        dialect = self.dialect
        raw = dialect.with_line_end(rows.piece.raw())
        added_cells: list[Array | str | None] = [
            *rows.piece.file.partition_values,
            *rows.added_cells,
        ]
        if not added_cells and rows.is_wanted is None:
            # The usual case, which needs no parsing.
            return self._compress(without_columns(raw, dialect, self.dropped_columns))
        data_records = rows.read().records
        assert data_records is not None
        edited = _edit_records(
            raw,
            dialect,
            data_records=data_records,
            is_wanted=rows.is_wanted,
            added_cells=added_cells,
            with_other_records=rows.with_other_lines,
        )
        if self.dropped_columns:
            return self._compress(without_columns(bytes(edited), dialect, self.dropped_columns))
        return self._compress(edited)

    def write(self, stream: BinaryIO, segments: Iterable[Bytes]) -> None:
        stream.write(self._compress(self.header))
        for segment in segments:
            stream.write(segment)

    def _compress(self, data: Bytes) -> Bytes:
        return compressed(data, self.compression)


def _renumbered(dialect: Dialect, dropped: frozenset[int]) -> Dialect:
    """Return the dialect with its habits of quoting moved to the columns' new positions."""
    always_quoted = tuple(
        (column - sum(each < column for each in dropped), bare_values)
        for column, bare_values in dialect.always_quoted
        if column not in dropped
    )
    return replace(dialect, always_quoted=always_quoted)


def _edited_preamble(table: CsvTable, added_names: list[str], dropped: frozenset[int]) -> bytes:
    """Return the input's lines above its data, with columns added to the header and dropped."""
    dialect, preamble = table.dialect, table.preamble_bytes
    if table.row_ends and table.row_ends[-1].offset == len(preamble):
        preamble += dialect.encode(dialect.line_end)  # the file ends with its header
    if not added_names and not dropped:
        return preamble
    for end in reversed(table.row_ends):  # from the last, so that the other offsets stay true
        cells = [name if end.is_header else None for name in added_names]
        if end.lacks_last_cell and added_names:
            cells.insert(0, None)
        row = preamble[end.row_start : end.offset] + spelling.appended_cells(cells, dialect)
        row = without_columns(row, dialect, dropped)
        preamble = preamble[: end.row_start] + row + preamble[end.offset :]
    return preamble


def _edit_records(
    raw: bytes,
    dialect: Dialect,
    *,
    data_records: IntArray,
    is_wanted: BoolArray | None,
    added_cells: Sequence[Array | str | None],
    with_other_records: bool,
) -> pa.Buffer:
    """Return the wanted records of `raw`, with cells added before each line end.

    Data rows get `added_cells`, blank lines nothing, and other records as many empty cells.
    """
    units = dialect.units(raw)
    cell_stops, stops = records.record_bounds(units, dialect)
    n_records = len(stops)
    is_kept = np.full(n_records, with_other_records)
    is_kept[data_records] = True if is_wanted is None else is_wanted

    record_types = np.full(n_records, _DATA_ROW)
    if len(data_records) < n_records:
        record_types = np.where(records.blank_records(units, stops), _BLANK_LINE, _OTHER_RECORD)
        record_types[data_records] = _DATA_ROW
    additions = [b"", spelling.appended_cells([None] * len(added_cells), dialect)]
    same_cells = [cell for cell in added_cells if not isinstance(cell, pa.Array)]
    data_additions: Array = pa.array([spelling.appended_cells(same_cells, dialect)], pa.binary())
    if len(same_cells) < len(added_cells):  # each wanted row has an addition of its own
        data_additions = spelling.appended_by_row(added_cells, dialect)
        record_types[data_records[is_kept[data_records]]] += np.arange(len(data_additions))

    # One array holds each record's cells and its line end in turn, and then the additions.
    # Taking three of its entries for each kept record puts the output together in one step.
    offsets = np.append(0, np.column_stack([cell_stops, stops])) * units.itemsize
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(raw)]
    halves = pa.Array.from_buffers(pa.binary(), 2 * n_records, buffers)
    entries = pa.concat_arrays([halves, pa.array(additions, pa.binary()), data_additions])
    kept = np.flatnonzero(is_kept)
    order = np.column_stack([2 * kept, len(halves) + record_types[kept], 2 * kept + 1]).ravel()
    return text_bytes(entries.take(order))
