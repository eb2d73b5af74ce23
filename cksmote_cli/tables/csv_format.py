"""Write CSV: original records keep their bytes, and new rows are spelled in the same dialect."""

import bz2
import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cksmote_cli.arrays import is_foreign, is_nested, text_bytes, uuid_text
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables import records
from cksmote_cli.tables.csv_piece import CsvPiece
from cksmote_cli.tables.csv_source import CsvTable
from cksmote_cli.tables.dialect import Dialect

# Each block is compressed on its own, so that threads share the work; all three formats read
# such blocks as one stream. gzip's default level is several times slower for little gain.
COMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": lambda data: zlib.compress(data, 4, wbits=31),
    ".bz2": bz2.compress,
    ".zst": lambda data: pa.compress(data, "zstd"),
}
# Joining more columns than this at once misses the processor's cache.
_JOINED_COLUMNS = 32


@dataclass(frozen=True)
class CsvFormat:
    """`header` is the encoded start of every file; `compression` is a key of `COMPRESSORS`."""

    dialect: Dialect
    header: bytes
    compression: str = ""

    @property
    def extension(self) -> str:
        return ".csv" + self.compression

    @classmethod
    def fresh(cls, schema: pa.Schema, dialect: Dialect, compression: str) -> "CsvFormat":
        """Return the format for a table that was not CSV before."""
        for field in schema:
            is_opaque = is_foreign(field) or pa.types.is_fixed_size_binary(field.type)
            if is_nested(field.type) or is_opaque:
                raise _cannot_hold("binary" if is_opaque else "nested", field.name)
        names = _appendix(schema.names, dialect).removeprefix(dialect.separator)
        return cls(dialect, dialect.encode(names + dialect.line_end), compression)

    @classmethod
    def like(cls, table: CsvTable, added: list[str], compression: str) -> "CsvFormat":
        """Return the input's own format, with `added` names at the end of its header."""
        dialect, header = table.dialect, table.preamble
        if table.openings and table.openings[-1].offset == len(header):
            header += dialect.encode(dialect.line_end)
        for at, n_empty, is_header in reversed(table.openings if added else []):
            cells = [None] * n_empty + [name if is_header else None for name in added]
            header = header[:at] + _encode(_appendix(cells, dialect), dialect) + header[at:]
        return cls(dialect, header, compression)

    def encode(self, cells: pa.RecordBatch) -> Any:
        dialect, always = self.dialect, dict(self.dialect.quoted)
        columns = [
            _spell(_as_text(column, name), dialect, always.get(index))
            for index, (name, column) in enumerate(
                zip(cells.schema.names, cells.columns, strict=True)
            )
        ]
        columns[-1] = pc.binary_join_element_wise(columns[-1], "", dialect.line_end)
        lines = text_bytes(_joined(columns, dialect.separator))
        if dialect.encoding != "utf-8":
            lines = _encode(str(lines, "utf-8"), dialect)
        return self._compress(lines)

    def copy(
        self,
        piece: CsvPiece,
        added: list[str | None],
        wanted: NDArray[np.bool_] | None,
        rows: NDArray[np.intp] | None,
        *,
        rest: bool,
    ) -> Any:
        """Return the piece's own bytes, with `added` cells before the line end of each data row.

        `rows` are the records that are data rows and `wanted` says which of them to keep; both
        may be None when nothing is added or left out. `rest` keeps the other records too.
        """
        dialect, raw = self.dialect, piece.raw()
        if not raw.endswith((dialect.encode("\n"), dialect.encode("\r"))):
            raw += dialect.encode(dialect.line_end)
        if rows is None:
            return self._compress(raw)
        units = dialect.units(raw)
        cell_stops, stops = records.record_bounds(units, dialect)
        # Each record is two halves, its cells and its line end, and added cells go between them.
        bounds = np.append(0, np.column_stack([cell_stops, stops])) * units.itemsize
        halves = pa.Array.from_buffers(
            pa.binary(),
            len(bounds) - 1,
            [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(raw)],
        )
        n_records = len(halves) // 2
        keep = np.full(n_records, rest)
        keep[rows] = True if wanted is None else wanted
        # Data rows get the added cells, blank lines nothing, and other records empty cells.
        endings = [_appendix(added, dialect), "", _appendix([None] * len(added), dialect)]
        ending = np.zeros(n_records, np.intp)
        if len(rows) < n_records:
            ending = np.where(records.blank_records(units, stops), 1, 2)
            ending[rows] = 0
        parts = pa.concat_arrays([halves, pa.array([_encode(text, dialect) for text in endings])])
        kept = np.flatnonzero(keep)
        order = np.column_stack([2 * kept, len(halves) + ending[kept], 2 * kept + 1]).ravel()
        return self._compress(text_bytes(parts.take(order)))

    def write(self, stream: Any, blocks: Iterable[Any]) -> None:
        stream.write(self._compress(self.header))
        for block in blocks:
            stream.write(block)

    def _compress(self, data: Any) -> Any:
        return COMPRESSORS[self.compression](data) if self.compression and len(data) else data


def _joined(columns: list[pa.Array], separator: str) -> pa.Array:
    while len(columns) > 1:
        runs = (
            columns[at : at + _JOINED_COLUMNS] for at in range(0, len(columns), _JOINED_COLUMNS)
        )
        columns = [pc.binary_join_element_wise(*run, separator) for run in runs]
    return columns[0]


def _encode(text: str, dialect: Dialect) -> bytes:
    try:
        return dialect.encode(text)
    except UnicodeEncodeError as error:
        culprit = quoted(text[error.start : error.end])
        raise DataError(
            f"The input's encoding, {dialect.encoding}, cannot hold {culprit}."
        ) from None


def _appendix(cells: list[Any], dialect: Dialect) -> str:
    """Return `cells`, each after a separator."""
    spelled = _spell(pa.array(cells, pa.string()), dialect, None).to_pylist()
    return "".join(dialect.separator + cell for cell in spelled)


def _cannot_hold(what: str, name: str) -> DataError:
    return DataError(f"CSV cannot hold the {what} column {quoted(name)}. Write Parquet instead.")


def _as_text(column: pa.Array, name: str) -> pa.Array:
    if isinstance(column.type, pa.UuidType):
        return uuid_text(column)
    try:
        text = column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise _cannot_hold(str(column.type), name) from None
    if pa.types.is_duration(column.type):
        return pc.binary_join_element_wise(text, column.type.unit, "")
    if pa.types.is_temporal(column.type) and pc.starts_with(text, "<").true_count:
        raise _cannot_hold("out-of-range date", name)  # Arrow writes <value out of range>
    if pa.types.is_floating(column.type):
        # Arrow writes 2.0 as 2, and a reader would take a column of those for integers.
        whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        if whole.true_count:
            return pc.if_else(whole, pc.binary_join_element_wise(text, "0", "."), text)
    return text


def _spell(text: pa.Array, dialect: Dialect, bare: tuple[str, ...] | None) -> pa.Array:
    """Quote the cells that need it, or with `bare`, all but those. Null is a bare empty cell."""
    quote = dialect.quote
    borders = dialect.delimiter + ("\r\n\t" if dialect.runs else "\r\n")
    content = text_bytes(text).to_pybytes()
    if dialect.runs:
        text = text.fill_null("")
    if bare is not None:
        needs = pc.invert(pc.is_in(text, pa.array([value for value in bare if value], pa.string())))
    else:
        needs = pc.equal(text, "")
        if any(character.encode() in content for character in borders + quote):
            needs = pc.or_(needs, _holds_special_characters(text, dialect, borders))
    if needs.true_count:
        inner = text
        if dialect.backslash and b"\\" in content:
            inner = pc.replace_substring(inner, "\\", "\\\\")
        if quote.encode() in content:
            escape = "\\" if dialect.backslash else quote
            inner = pc.replace_substring(inner, quote, escape + quote)
        wrapped = pc.binary_join_element_wise(quote, inner, quote, "")
        text = wrapped if needs.true_count == len(text) else pc.if_else(needs, wrapped, text)
    return text.fill_null("") if text.null_count else text


def _holds_special_characters(text: pa.Array, dialect: Dialect, borders: str) -> pa.Array:
    """Return whether each cell would read back as something else unless it is quoted."""
    quote, border = dialect.quote, re.escape(borders)
    is_special = pc.match_substring_regex(text, f"[{border}{quote}]")
    if not dialect.bare_quotes:
        return is_special
    # The input leaves `"Hi" she said` and `5" nail` bare, and new rows must not stand out.
    plain = rf"[^{border}{quote}]"
    quoted_start = rf"{quote}[^{border}{quote}\\]+{quote} *[^{border}{quote}\s]"
    reads_back = pc.match_substring_regex(text, f"^({quoted_start}|{plain})[^{border}]*$")
    return pc.and_not(is_special, reads_back)
