"""Spell cells as CSV text in a given dialect. Arrow's own writer knows too few dialects."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from cksmote_cli.arrays import is_foreign, is_nested, text_buffers, text_bytes, text_list, uuid_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.decimal_text import short_float_text
from cksmote_cli.columns.values import factorize
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.compression import Bytes
from cksmote_cli.tables.csv.dialect import Dialect

# Joining more columns than this at once misses the processor's cache.
_MAX_JOINED_COLUMNS = 32


def check_schema(schema: pa.Schema) -> None:
    """Raise `DataError` if a column's type has no spelling as text."""
    for field in schema:
        if is_foreign(field) or pa.types.is_fixed_size_binary(field.type):
            raise _cannot_hold("binary", field.name)
        if is_nested(field.type):
            raise _cannot_hold("nested", field.name)


def spell_rows(cells: pa.RecordBatch, dialect: Dialect) -> Bytes:
    """Return the bytes of the rows as records, each with its line end."""
    always_quoted = dict(dialect.always_quoted)
    columns = [
        _with_quotes(as_text(cells.column(index), name), dialect, always_quoted.get(index))
        for index, name in enumerate(cells.schema.names)
    ]
    return join_rows(columns, dialect)


def join_rows(columns: list[Array], dialect: Dialect) -> Bytes:
    """Return the bytes of records whose cells are already spelled."""
    columns = [*columns[:-1], _join([columns[-1], ""], dialect.line_end)]
    while len(columns) > 1:
        columns = [
            _join(columns[start : start + _MAX_JOINED_COLUMNS], dialect.separator)
            for start in range(0, len(columns), _MAX_JOINED_COLUMNS)
        ]
    utf8 = text_bytes(columns[0])
    return utf8 if dialect.encoding == "utf-8" else encode(str(utf8, "utf-8"), dialect)


def appended_cells(cells: Sequence[str | None], dialect: Dialect) -> bytes:
    """Return the bytes that add `cells` to the end of a record: each after a separator."""
    spelled = _with_quotes(pa.array(cells, pa.string()), dialect, bare_values=None)
    return encode("".join(f"{dialect.separator}{cell}" for cell in spelled.to_pylist()), dialect)


def appended_by_row(cells: Sequence[Array | str | None], dialect: Dialect) -> Array:
    """Return what `appended_cells` does for each row, where some `cells` have a value per row."""
    n_rows = next(len(cell) for cell in cells if isinstance(cell, pa.Array))
    columns = [
        cell if isinstance(cell, pa.Array) else pa.repeat(pa.scalar(cell, pa.string()), n_rows)
        for cell in cells
    ]
    spelled = [_with_quotes(as_text(column, ""), dialect, bare_values=None) for column in columns]
    text = _join(["", *spelled], dialect.separator)
    if dialect.encoding == "utf-8":
        return text.cast(pa.binary())
    codes, distinct = factorize(text)
    encoded = [encode(each, dialect) for each in text_list(distinct)]
    return pa.array(encoded, pa.binary()).take(codes)


def _join(parts: Sequence[Array | str], separator: str) -> Array:
    """Return the parts of each row, joined. A string is the same part in every row."""
    # The stubs allow neither Python strings nor a mixture of arrays and scalars.
    joined: Array = pc.binary_join_element_wise(*parts, separator)  # type: ignore[call-overload]
    return joined


def encode(text: str, dialect: Dialect) -> bytes:
    """Return `text` in the input's encoding, or raise `DataError` if that cannot hold it."""
    try:
        return dialect.encode(text)
    except UnicodeEncodeError as error:
        culprit = quoted(text[error.start : error.end])
        raise DataError(
            f"The input's encoding, {dialect.encoding}, cannot hold {culprit}."
        ) from None


def _cannot_hold(description: str, name: str) -> DataError:
    return DataError(
        f"CSV cannot hold the {description} column {quoted(name)}. Write Parquet instead."
    )


def as_text(column: Array, name: str) -> Array:
    """Return the cells as text from which a reader can tell their type."""
    if column.type == pa.string():
        return column
    if column.type == pa.float64() and (short := short_float_text(column)) is not None:
        return short
    if isinstance(column.type, pa.UuidType):
        return uuid_text(column)
    try:
        text = column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise _cannot_hold(str(column.type), name) from None
    if pa.types.is_duration(column.type):
        return _join([text, column.type.unit], "")
    if pa.types.is_temporal(column.type) and pc.starts_with(text, "<").true_count:
        raise _cannot_hold("out-of-range date", name)  # Arrow writes <value out of range>
    if pa.types.is_floating(column.type):
        # Arrow writes 2.0 as 2, and a reader would take a column of those for integers.
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        if is_whole.true_count:
            text = pc.if_else(is_whole, _join([text, "0"], "."), text)
    return text


def _with_quotes(text: Array, dialect: Dialect, bare_values: tuple[str, ...] | None) -> Array:
    """Quote the cells that need it, or if `bare_values` are given, all cells but those.

    Null becomes a bare empty cell, and the empty string a quoted one.
    """
    # Searching all the cells' bytes at once spares most columns any work on single cells.
    content = text_bytes(text).to_pybytes()
    if dialect.whitespace_delimited:
        text = text.fill_null("")  # a bare empty cell would vanish between the spaces
    if bare_values is None:
        if _is_plain(text, content, dialect):
            return text
        is_quoted = _needs_quotes(text, content, dialect)
    else:
        filled_values = pa.array([value for value in bare_values if value], pa.string())
        is_quoted = pc.invert(pc.is_in(text, filled_values))
    if is_quoted.true_count:
        wrapped = _join([dialect.quote, _escaped(text, content, dialect), dialect.quote], "")
        are_all_quoted = is_quoted.true_count == len(text)
        text = wrapped if are_all_quoted else pc.if_else(is_quoted, wrapped, text)
    return text.fill_null("") if text.null_count else text


def _escaped(text: Array, content: bytes, dialect: Dialect) -> Array:
    """Return the cells as they are written between quotes. `content` is all their bytes."""
    quote = dialect.quote
    if dialect.backslash_escapes and b"\\" in content:
        text = pc.replace_substring(text, "\\", "\\\\")
    if quote.encode() in content:
        escape = "\\" if dialect.backslash_escapes else quote
        text = pc.replace_substring(text, quote, escape + quote)
    return text


def _is_plain(text: Array, content: bytes, dialect: Dialect) -> bool:
    """Return whether no cell is null or empty, or holds a character that means something."""
    offsets, _ = text_buffers(text)
    has_empty_cells = text.null_count or (offsets[1:] == offsets[:-1]).any()
    return not has_empty_cells and not _has_special_characters(content, dialect)


def _borders(dialect: Dialect) -> str:
    """Return the characters that end a bare cell."""
    return dialect.delimiter + ("\r\n\t" if dialect.whitespace_delimited else "\r\n")


def _has_special_characters(content: bytes, dialect: Dialect) -> bool:
    return any(character.encode() in content for character in _borders(dialect) + dialect.quote)


def _needs_quotes(text: Array, content: bytes, dialect: Dialect) -> pa.BooleanArray:
    """Return whether each cell would read back as something else unless it is quoted."""
    is_empty = pc.equal(text, pa.scalar(""))
    if not _has_special_characters(content, dialect):
        return is_empty
    quote = dialect.quote
    border = re.escape(_borders(dialect))
    is_special = pc.match_substring_regex(text, f"[{border}{quote}]")
    if dialect.bare_quotes:
        # The input leaves `"Hi" she said` and `5" nail` bare, and new rows must not stand out.
        plain = rf"[^{border}{quote}]"
        quoted_start = rf"{quote}[^{border}{quote}\\]+{quote} *[^{border}{quote}\s]"
        reads_back = pc.match_substring_regex(text, f"^({quoted_start}|{plain})[^{border}]*$")
        is_special = pc.and_not(is_special, reads_back)
    return pc.or_(is_empty, is_special)
