"""Parse a range of whole records of a CSV file. Every cell stays text; a bare empty one is null."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import BinaryIO, Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrays import as_batch
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import BLANKS, BOM, Dialect, Units
from cksmote_cli.tables.csv.lines import decode, error_at
from cksmote_cli.tables.csv.swallowed_rows import find_swallowed_rows
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Rows

# Why a line among the data is not data, as the report words it.
BLANK_ROWS = "blank rows"
REPEATED_HEADERS = "repeated headers"

# Enough rows to show what the columns hold.
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class CsvPiece:
    """Bytes `start` to `stop` of a file.

    Attributes:
        header_rows: The header and the units rows under it, which files joined end to end repeat.
        holds_data: False for a totals row, which is copied to a CSV output but never parsed.
        also_skipped: Lines that this piece reports without finding them itself, such as titles.
    """

    file: InputFile
    dialect: Dialect
    schema: pa.Schema
    header_rows: tuple[tuple[str, ...], ...] = ()
    start: int = 0
    stop: int = 0
    holds_data: bool = True
    also_skipped: Counter[str] = field(default_factory=Counter)

    @property
    def width(self) -> int:
        """The number of cells in a record. The schema also has the `key=value` folders."""
        return len(self.schema) - len(self.file.partition)

    def raw(self) -> bytes:
        """Return the stored bytes."""
        return self.file.read_unchanged(self.start, self.stop)

    def read(self) -> Rows:
        cells, row_records, n_records = self._parse(self.raw() if self.holds_data else b"")
        blank = _rows_equal(cells, [""] * self.width)
        repeated = np.empty(0, np.intp)
        for header_row in self.header_rows:
            repeated = np.union1d(repeated, _rows_equal(cells, header_row))
        skipped = self.also_skipped + Counter(
            {BLANK_ROWS: len(blank) + n_records - len(cells), REPEATED_HEADERS: len(repeated)}
        )
        if len(blank) or len(repeated):
            data = np.delete(np.arange(len(cells)), np.concatenate([blank, repeated]))
            cells, row_records = cells.take(data), row_records[data]
        folder_columns = self.file.partition_cells(len(cells))
        cells = pa.RecordBatch.from_arrays(cells.columns + folder_columns, schema=self.schema)
        return Rows(cells, skipped, row_records)

    def check_quotes(self, other_rows: Sequence[Sequence[str]]) -> None:
        """Refuse unpaired quotes in a piece that is never parsed, such as the titles."""
        utf8 = self._as_utf8(self.raw())
        self._check_quotes_are_closed(utf8)
        self._check_no_rows_are_swallowed(utf8, lambda: other_rows)

    def _parse(self, raw: bytes) -> tuple[pa.RecordBatch, IntArray, int]:
        """Return the rows, the number of each one's record, and how many records there are."""
        dialect, utf8 = self.dialect, self._as_utf8(raw)
        if dialect.quote.encode() in utf8:
            has_escapes = dialect.backslash_escapes and b"\\" in utf8
            if has_escapes or not records.has_standard_quotes(_units(utf8), dialect):
                self._check_quotes_are_closed(utf8)
                standard = dialect.with_standard_quotes(utf8.decode()).encode()
                return self._parse_irregular(standard, parsed=None)
        # Nearly always each line is one row, and there is nothing more to find out.
        n_lines = records.count_line_ends(_units(utf8))
        if utf8 and not utf8.endswith((b"\r", b"\n")):
            n_lines += 1
        try:
            cells = self._read_cells(utf8, on_ragged_row=None)
        except pa.ArrowInvalid:
            return self._parse_irregular(utf8, parsed=None)
        if len(cells) == n_lines:
            return cells, np.arange(n_lines), n_lines
        return self._parse_irregular(utf8, cells)

    def _parse_irregular(
        self, utf8: bytes, parsed: pa.RecordBatch | None
    ) -> tuple[pa.RecordBatch, IntArray, int]:
        """Parse standard CSV that may have blank lines, line breaks in cells or ragged rows.

        `parsed` is what Arrow made of the same text, if that has been tried and did not fail.
        """
        units, standard = _units(utf8), self._standard_dialect()
        stops = records.record_bounds(units, standard)[1]
        is_blank = records.blank_records(units, stops, BLANKS + standard.delimiter)
        row_records = np.flatnonzero(~is_blank)
        cells = parsed
        if cells is None or len(cells) != len(row_records):
            ragged: list[csv.InvalidRow] = []

            def on_ragged_row(row: csv.InvalidRow) -> Literal["error"]:
                ragged.append(row)
                return "error"

            filled = units[np.repeat(~is_blank, np.diff(stops, prepend=0))].tobytes()
            try:
                cells = self._read_cells(filled, on_ragged_row)
            except pa.ArrowInvalid as error:
                if not ragged:
                    raise DataError(f"Cannot read {self.file.name} as CSV: {error}") from None
                self._check_no_rows_are_swallowed(utf8, other_rows=lambda: [])
                row = ragged[0]
                assert row.number is not None  # Arrow knows it, as it parses on one thread
                record_starts = np.append(0, stops)
                raise self._error_at(
                    utf8,
                    int(record_starts[row_records[row.number - 1]]),
                    f"{row.actual_columns} cells where the table has {row.expected_columns}: "
                    f"{quoted(row.text)}. Mend the row, or check --delimiter and --skip-lines",
                ) from None
        sample = cells.slice(0, _SAMPLE_ROWS)
        self._check_no_rows_are_swallowed(utf8, lambda: _as_rows(sample))
        return cells, row_records, len(stops)

    def _read_cells(
        self, utf8: bytes, on_ragged_row: Callable[[csv.InvalidRow], Literal["error"]] | None
    ) -> pa.RecordBatch:
        """Parse standard CSV with Arrow, which passes over empty lines."""
        names = [str(index) for index in range(self.width)]
        table = csv.read_csv(
            # Arrow refuses an empty text.
            cast(BinaryIO, pa.BufferReader(utf8 or b"\n")),
            csv.ReadOptions(use_threads=False, block_size=len(utf8) + 2, column_names=names),
            csv.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char=self.dialect.quote,
                newlines_in_values=True,
                invalid_row_handler=on_ragged_row,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=pa.schema(dict.fromkeys(names, pa.string())),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return as_batch(table)

    def _as_utf8(self, raw: bytes) -> bytes:
        """Return the same lines in UTF-8, with no spaces around the delimiters."""
        dialect = self.dialect
        if not (raw.isascii() and dialect.encoding == "utf-8"):
            text = decode(raw, self.file, dialect, self.start)
            raw = raw if dialect.encoding == "utf-8" else text.encode()
        return (
            records.without_padding(raw, dialect)
            if dialect.padded or dialect.whitespace_delimited
            else raw
        )

    def _standard_dialect(self) -> Dialect:
        return Dialect(delimiter=self.dialect.delimiter, quote=self.dialect.quote)

    def _check_quotes_are_closed(self, utf8: bytes) -> None:
        if (position := records.unclosed_quote(_units(utf8), self.dialect)) is not None:
            problem = "a quote opens here and is never closed. Close it, or double it inside quotes"
            raise self._error_at(utf8, position, problem)

    def _check_no_rows_are_swallowed(
        self, utf8: bytes, other_rows: Callable[[], Sequence[Sequence[str]]]
    ) -> None:
        if self.dialect.quote.encode() not in utf8:
            return
        dialect = replace(self.dialect, backslash_escapes=False)
        swallowed = find_swallowed_rows(utf8, dialect, self.width, other_rows)
        if swallowed:
            n_lines = swallowed.last_line - swallowed.first_line
            problem = (
                f"a quote opens here and takes in the next {n_lines:,} "
                "lines, which look like rows. Remove it, or quote that cell and double its quote"
            )
            raise error_at(
                self.file, self.dialect, self.start, problem, lines_below=swallowed.first_line
            )

    def _error_at(self, utf8: bytes, position: int, problem: str) -> DataError:
        """Return an error that names the line of `position` in the piece's converted text."""
        n_lines = records.count_line_ends(_units(utf8)[:position])
        return error_at(self.file, self.dialect, self.start, problem, lines_below=n_lines)


def _as_rows(cells: pa.RecordBatch) -> list[tuple[str, ...]]:
    """Return a few parsed rows as Python strings."""
    return list(zip(*(column.fill_null("").to_pylist() for column in cells.columns), strict=True))


def _units(utf8: bytes) -> Units:
    return np.frombuffer(utf8, np.uint8)


def _rows_equal(cells: pa.RecordBatch, wanted: Sequence[str]) -> IntArray:
    """Return the rows whose cells are `wanted`, outer blanks aside."""
    rows = None
    for column, value in zip(cells.columns, wanted, strict=True):
        remaining = column if rows is None else column.take(rows)
        is_same = pc.equal(pc.utf8_trim(remaining, BLANKS + BOM), pa.scalar(value.strip(BLANKS)))
        matching = np.flatnonzero(
            is_same.fill_null(not value.strip()).to_numpy(zero_copy_only=False)
        )
        rows = matching if rows is None else rows[matching]
        if not len(rows):
            break
    assert rows is not None
    return rows
