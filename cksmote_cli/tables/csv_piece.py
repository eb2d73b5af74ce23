"""Parse a range of whole records of a CSV file. Every cell stays text; a bare empty one is null."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from cksmote_cli.arrays import as_batch, text_bytes
from cksmote_cli.errors import DataError, quoted
from cksmote_cli.tables import records
from cksmote_cli.tables.dialect import BOM, Dialect
from cksmote_cli.tables.inputs import InputFile
from cksmote_cli.tables.table import Rows

BLANKS = " \t\r\n\x1a"  # with the end-of-file mark of DOS
_COUNT_BYTES = 1 << 22


@dataclass(frozen=True)
class CsvPiece:
    """Bytes `start` to `stop`. Those from `rows_stop` on are a totals row or blank."""

    file: InputFile
    dialect: Dialect
    schema: pa.Schema
    header: tuple[str, ...] | None
    start: int
    rows_stop: int
    stop: int

    def raw(self) -> bytes:
        raw = self.file.read(self.start, self.stop)
        if len(raw) != self.stop - self.start:
            raise DataError(f"{self.file.name} changed while it was being read. Run again.")
        return raw

    def read(self) -> Rows:
        raw = self.raw()[: self.rows_stop - self.start]
        cells, blank_lines = self._parse(raw)
        record = np.delete(np.arange(len(cells) + len(blank_lines)), blank_lines)
        blank = _rows_equal(cells, [""] * cells.num_columns)
        repeated = _rows_equal(cells, self.header) if self.header else blank[:0]
        skipped = Counter(
            {
                "blank rows": len(blank) + len(blank_lines),
                "repeated headers": len(repeated),
                "totals rows": int(self.rows_stop < self.stop),
            }
        )
        if len(blank) or len(repeated):
            data = np.delete(np.arange(len(cells)), np.concatenate([blank, repeated]))
            cells, record = cells.take(data), record[data]
        folders = [pa.repeat(pa.scalar(v, pa.string()), len(cells)) for _, v in self.file.partition]
        cells = pa.RecordBatch.from_arrays(cells.columns + folders, schema=self.schema)
        return Rows(cells, +skipped, record)

    def _parse(self, raw: bytes) -> tuple[pa.RecordBatch, list[int]]:
        """The records of full width, and the numbers of the others, which are all blank."""
        dialect = self.dialect
        names = [str(index) for index in range(len(self.schema) - len(self.file.partition))]
        blank_lines: list[int] = []
        ragged: list[Any] = []

        def on_odd_row(row: Any) -> str:
            if row.text.strip(BLANKS + dialect.delimiter):
                ragged.append(row)
                return "error"
            blank_lines.append(row.number - 1)
            return "skip"

        utf8 = self._as_utf8(raw)
        schema = pa.schema(dict.fromkeys(names, pa.string()))
        try:
            table = csv.read_csv(
                pa.BufferReader(utf8 or b"\n"),
                csv.ReadOptions(use_threads=False, block_size=len(utf8) + 2, column_names=names),
                csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    quote_char=dialect.quote,
                    escape_char="\\" if dialect.backslash else False,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_odd_row,
                ),
                csv.ConvertOptions(
                    check_utf8=False,
                    column_types=schema,
                    null_values=[""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid as error:
            self.check_quotes(raw)
            raise (
                self._ragged(raw, ragged[0])
                if ragged
                else DataError(f"Cannot read {self.file.name} as CSV: {error}")
            ) from None
        # An unclosed quote puts a line break into a cell, unless it is on the file's last line.
        is_quoted = dialect.encode(dialect.quote) in raw
        if is_quoted and (_may_hold_line_break(table) or not utf8.endswith((b"\n", b"\r"))):
            self.check_quotes(raw)
        return as_batch(table.slice(0, len(table) if utf8 else 0)), blank_lines

    def _as_utf8(self, raw: bytes) -> bytes:
        dialect = self.dialect
        if not (raw.isascii() and dialect.encoding == "utf-8"):
            try:
                text = raw.decode(dialect.encoding)
            except UnicodeDecodeError as error:
                raise self.error_at(
                    error.start, f"the bytes are not {dialect.encoding}. Name the right --encoding"
                ) from None
            raw = raw if dialect.encoding == "utf-8" else text.encode()
        return records.without_padding(raw, dialect) if dialect.padded or dialect.runs else raw

    def check_quotes(self, raw: bytes) -> None:
        units = self.dialect.units(raw)
        if (position := records.unclosed_quote(units, self.dialect)) is not None:
            problem = "a quote opens here and is never closed. Close it, or double it inside quotes"
            raise self.error_at(position * units.itemsize, problem)

    def _ragged(self, raw: bytes, row: Any) -> DataError:
        units = self.dialect.units(raw)
        starts = np.append(0, records.record_bounds(units, self.dialect)[1])
        return self.error_at(
            int(starts[min(row.number, len(starts)) - 1]) * units.itemsize,
            f"{row.actual_columns} cells where the table has {row.expected_columns}: "
            f"{quoted(row.text)}. Mend the row, or check --delimiter and --skip-lines",
        )

    def error_at(self, offset: int, problem: str) -> DataError:
        """An error that names the line of the piece's byte `offset`."""
        line, left, last_unit = 1, self.start + offset, 0
        with self.file.stream() as stream:
            while left > 0 and len(
                units := self.dialect.units(stream.read(min(left, _COUNT_BYTES)))
            ):
                split_crlf = last_unit == ord("\r") and units[0] == ord("\n")
                line += len(records.line_ends(units)) - int(split_crlf)
                left, last_unit = left - _COUNT_BYTES, units[-1]
        return DataError(f"{self.file.name}, line {line}: {problem}.")


def _may_hold_line_break(table: pa.Table) -> bool:
    cells = (text_bytes(chunk).to_pybytes() for column in table.columns for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in cells)


def _rows_equal(cells: pa.RecordBatch, wanted: Any) -> np.ndarray:
    """The rows whose cells are `wanted`, outer blanks aside."""
    rows = None
    for column, value in zip(cells.columns, wanted, strict=True):
        left = column if rows is None else column.take(rows)
        same = pc.equal(pc.utf8_trim(left, BLANKS + BOM), value.strip(BLANKS))
        found = np.flatnonzero(same.fill_null(not value.strip()).to_numpy(zero_copy_only=False))
        rows = found if rows is None else rows[found]
        if not len(rows):
            break
    assert rows is not None
    return rows
