"""Write ARFF or KEEL under the input's header. New rows are spelled like the real ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import BinaryIO, cast

import pyarrow as pa

from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.columns.values import factorize
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.arff import cells
from cksmote_cli.tables.arff.header import Attribute
from cksmote_cli.tables.arff.output_header import output_header
from cksmote_cli.tables.arff.piece import ArffPiece
from cksmote_cli.tables.arff.reader import ArffTable
from cksmote_cli.tables.compression import Bytes, Compression, compressed
from cksmote_cli.tables.csv import spelling
from cksmote_cli.tables.csv.dialect import Dialect
from cksmote_cli.tables.format import OriginalRows, OutputSpec, Suffixes, Writer


@dataclass(frozen=True)
class _ColumnStyle:
    """How one column is spelled. `known_tokens` has all the values of a nominal one."""

    attribute: Attribute
    known_tokens: dict[str, str] = field(default_factory=dict)
    quote: str = "'"
    is_always_quoted: bool = False

    @classmethod
    def of(cls, attribute: Attribute, seen: list[str]) -> "_ColumnStyle":
        """Return the style of the `seen` tokens, and else of the declared ones."""
        seen = [token for token in seen if token not in cells.MISSING_TOKENS]
        if attribute.type is DeclaredType.NOMINAL:
            as_seen = {cells.value_of(token): token for token in seen}
            return cls(attribute, attribute.token_by_value | as_seen)
        quotes = [token[0] for token in seen if cells.is_quoted(token)]
        if not quotes:
            return cls(attribute)
        return cls(attribute, quote=quotes[0], is_always_quoted=len(quotes) == len(seen))

    def spell(self, column: Array) -> Array:
        """Return the cells as tokens. A missing one stays null."""
        text = spelling.as_text(column, self.attribute.name)
        is_number = self.attribute.type in (None, DeclaredType.BOUNDED_NUMBER)
        if is_number and not self.is_always_quoted and cells.are_all_bare(text):
            return text
        codes, values = factorize(text)
        distinct = cast("list[str | None]", values.to_pylist())
        tokens = [None if value is None else self._token(value) for value in distinct]
        return pa.array(tokens, pa.string()).take(codes)

    def _token(self, value: str) -> str:
        if self.attribute.type is not DeclaredType.NOMINAL:
            return cells.token_for(value, self.quote, is_always_quoted=self.is_always_quoted)
        if value not in self.known_tokens:
            raise DataError(
                f"A new row has {quoted(value)} in {quoted(self.attribute.name)}, which the header "
                "does not declare. Leave that column a category, or write CSV."
            )
        return self.known_tokens[value]


@dataclass(frozen=True)
class ArffWriter(Writer[Bytes]):
    """A segment is the bytes of some lines, compressed by itself. `header` starts every file.

    `keeps_lines` says that the input's lines suit the output as they are.
    """

    dialect: Dialect
    header: bytes
    styles: list[_ColumnStyle]
    missing_token: str
    keeps_lines: bool
    compression: Compression | None

    @classmethod
    def of(cls, spec: OutputSpec, suffixes: Suffixes, *, is_keel: bool) -> "ArffWriter":
        table = spec.source
        if not isinstance(table, ArffTable) or (is_keel and not table.is_keel):
            name, sources = ("KEEL", "a KEEL") if is_keel else ("ARFF", "an ARFF or KEEL")
            raise UsageError(
                f"{name} takes its header from {sources} input, and only that input's rows can be "
                "written so. Write CSV or Parquet."
            )
        is_same_kind = is_keel == table.is_keel
        first_rows = table.first_rows if is_same_kind else []
        styles = [
            _ColumnStyle.of(
                attribute if is_same_kind else attribute.as_plain_arff(),
                [row[index] for row in first_rows if index < len(row)],
            )
            for index, attribute in enumerate(table.attributes)
            if index not in spec.dropped_columns
        ]
        styles += [_ColumnStyle(Attribute(added.name, None)) for added in spec.added_fields]
        changes_columns = spec.added_fields or spec.dropped_columns or table.partition_columns
        uses_null = is_keel and any("<null>" in row for row in first_rows)
        return cls(
            dialect=table.dialect,
            header=spelling.encode(output_header(table, spec, is_keel=is_keel), table.dialect),
            styles=styles,
            missing_token="<null>" if uses_null else "?",
            keeps_lines=is_same_kind and not changes_columns,
            compression=suffixes.compression,
        )

    def serialize(self, cells: pa.RecordBatch) -> Bytes:
        columns = [
            style.spell(column).fill_null(self.missing_token)
            for style, column in zip(self.styles, cells.columns, strict=True)
        ]
        return compressed(spelling.join_rows(columns, self.dialect), self.compression)

    def copy(self, rows: OriginalRows) -> Bytes | None:
        if not (self.keeps_lines and rows.is_wanted is None):
            return None
        assert isinstance(rows.piece, ArffPiece)
        return compressed(self.dialect.with_line_end(rows.piece.raw()), self.compression)

    def write(self, stream: BinaryIO, segments: Iterable[Bytes]) -> None:
        stream.write(compressed(self.header, self.compression))
        for segment in segments:
            stream.write(segment)
