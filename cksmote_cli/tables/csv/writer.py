"""Write CSV: original records keep their bytes, and new rows are spelled in the same dialect."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import BoolArray, IntArray
from cksmote_cli.arrays import text_bytes
from cksmote_cli.tables.compression import Bytes, Compression
from cksmote_cli.tables.csv import records, spelling
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.csv.piece import CsvPiece
from cksmote_cli.tables.csv.reader import CsvTable
from cksmote_cli.tables.format import OriginalRows, OutputSpec, Suffixes, Writer

# The types of record, which differ in what is appended to them when columns are added.
_DATA_ROW, _BLANK_LINE, _OTHER_RECORD = range(3)


@dataclass(frozen=True)
class CsvWriter(Writer[Bytes]):
    """A segment is the bytes of some records, compressed by itself. `header` starts every file."""

    dialect: Dialect
    header: bytes
    compression: Compression | None

    @classmethod
    def of(cls, spec: OutputSpec, suffixes: Suffixes) -> "CsvWriter":
        """Return a writer in the dialect of a CSV source, or else in a standard one."""
        if isinstance(spec.source, CsvTable):
            table = spec.source
            added = [table.schema.names[index] for index in sorted(table.partition_columns)]
            added += [field.name for field in spec.added_fields]
            return cls(table.dialect, _extended_preamble(table, added), suffixes.compression)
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
        dialect, raw = self.dialect, rows.piece.raw()
        if not raw.endswith((dialect.encode("\n"), dialect.encode("\r"))):
            raw += dialect.encode(dialect.line_end)
        added_cells = [*rows.piece.file.partition_values, *rows.added_cells]
        if not added_cells and rows.is_wanted is None:
            return self._compress(raw)  # the usual case, which needs no parsing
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
        return self._compress(edited)

    def write(self, stream: BinaryIO, segments: Iterable[Bytes]) -> None:
        stream.write(self._compress(self.header))
        for segment in segments:
            stream.write(segment)

    def _compress(self, data: Bytes) -> Bytes:
        return self.compression.compress(data) if self.compression and len(data) else data


def _extended_preamble(table: CsvTable, added_names: list[str]) -> bytes:
    """Return the input's lines above its data, with names added to the end of the header."""
    dialect, preamble = table.dialect, table.preamble_bytes
    if table.row_ends and table.row_ends[-1].offset == len(preamble):
        preamble += dialect.encode(dialect.line_end)  # the file ends with its header
    if not added_names:
        return preamble
    for end in reversed(table.row_ends):  # from the last, so that the other offsets stay true
        cells = [name if end.is_header else None for name in added_names]
        if end.lacks_last_cell:
            cells.insert(0, None)
        added = spelling.appended_cells(cells, dialect)
        preamble = preamble[: end.offset] + added + preamble[end.offset :]
    return preamble


def _edit_records(
    raw: bytes,
    dialect: Dialect,
    *,
    data_records: IntArray,
    is_wanted: BoolArray | None,
    added_cells: Sequence[str | None],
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
    additions = {
        _DATA_ROW: spelling.appended_cells(added_cells, dialect),
        _BLANK_LINE: b"",
        _OTHER_RECORD: spelling.appended_cells([None] * len(added_cells), dialect),
    }

    # One array holds each record's cells and its line end in turn, and then the additions.
    # Taking three of its entries for each kept record puts the output together in one step.
    offsets = np.append(0, np.column_stack([cell_stops, stops])) * units.itemsize
    buffers = [None, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(raw)]
    halves = pa.Array.from_buffers(pa.binary(), 2 * n_records, buffers)
    entries = pa.concat_arrays([halves, pa.array(list(additions.values()), pa.binary())])
    kept = np.flatnonzero(is_kept)
    order = np.column_stack([2 * kept, len(halves) + record_types[kept], 2 * kept + 1]).ravel()
    return text_bytes(entries.take(order))
