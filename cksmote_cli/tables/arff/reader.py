"""Open ARFF or KEEL files as one table, with what their header says of the columns."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, zip_longest

import pyarrow as pa

from cksmote_cli.arrays import text_list
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.messages import quoted
from cksmote_cli.options.files import ReadOptions
from cksmote_cli.tables.arff import cells
from cksmote_cli.tables.arff.header import Attribute, Header, NameList, read_header, without_blanks
from cksmote_cli.tables.arff.piece import ArffPiece, split_lines
from cksmote_cli.tables.csv.cutting import cut_offsets
from cksmote_cli.tables.csv.dialect import BLANKS, Dialect
from cksmote_cli.tables.csv.encoding import choose_encoding
from cksmote_cli.tables.csv.header import COMMENTS
from cksmote_cli.tables.csv.lines import count_lines, end_of_filled_lines
from cksmote_cli.tables.csv.parts import LATER_HEADERS
from cksmote_cli.tables.csv.piece import BLANK_ROWS
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import Table, piece_bytes, unique_names

# No quote holds a line break, so cutting into pieces is told of one that never occurs.
_NO_QUOTE = "\0"
# New rows are spelled like the rows in this many bytes.
_STYLE_BYTES = 1 << 16


@dataclass(frozen=True, kw_only=True)
class ArffTable(Table):
    """A table, and what an output of the same kind takes over from it.

    Attributes:
        attributes: One for each column, those of `key=value` folders too.
        input_columns, output_columns: As KEEL has them, whether declared or by default.
        first_rows: The tokens of the first few rows.
    """

    header: Header
    attributes: list[Attribute]
    input_columns: list[int]
    output_columns: list[int]
    is_keel: bool
    dialect: Dialect
    first_rows: list[list[str]]


def open_arff(
    name: str, files: list[InputFile], options: ReadOptions, mapper: Mapper, *, is_keel: bool
) -> ArffTable:
    """Return the table that the files hold together."""
    encoding = choose_encoding(files, options.encoding, mapper)
    headers = list(mapper(partial(read_header, encoding), files))
    header, own = headers[0], headers[0].attributes
    for file, other in zip(files, headers, strict=True):
        _check_alike(own, other.attributes, file)
    files = [file.without_keys([attribute.name for attribute in own]) for file in files]
    attributes = own + _folder_attributes(files)
    names = [attribute.name for attribute in attributes]
    schema = pa.schema([(each, pa.string()) for each in unique_names(names)])

    first_lines = _first_data_lines(files[0], header, encoding)
    dialect = _dialect(first_lines, encoding, header.line_end)
    wholes = [
        ArffPiece(file, dialect, schema, own, start=each.n_bytes, stop=each.n_bytes)
        for file, each in zip(files, headers, strict=True)
    ]
    parts = list(mapper(_cut, wholes))
    pieces = [piece for own_pieces, _ in parts for piece in own_pieces]
    skipped = _skipped_in_headers(headers)
    skipped[BLANK_ROWS] += sum(n_blank for _, n_blank in parts)
    if pieces:
        pieces[0] = replace(pieces[0], also_skipped=skipped)

    inputs, outputs = _inputs_and_outputs(header, is_keel=is_keel)
    declared_types = {index: each.type for index, each in enumerate(own) if each.type}
    unused = set(range(len(own))).difference(inputs, outputs)
    return ArffTable(
        name=name,
        schema=schema,
        pieces=pieces,
        given_names=names,
        is_comma_delimited=True,
        partition_columns=frozenset(range(len(own), len(attributes))),
        declared_label=outputs[0] if len(outputs) == 1 else None,
        declared_types=declared_types | dict.fromkeys(unused, DeclaredType.UNUSED),
        description={"format": "KEEL" if is_keel else "ARFF", "encoding": encoding},
        header=header,
        attributes=attributes,
        input_columns=inputs,
        output_columns=outputs,
        is_keel=is_keel,
        dialect=dialect,
        first_rows=[cells.split_row(line, len(own)) for line in first_lines],
    )


def _check_alike(first: list[Attribute], other: list[Attribute], file: InputFile) -> None:
    for expected, found in zip_longest(first, other):
        if expected != found:
            raise DataError(
                f"{file.name} has another header than the first part, from "
                f"{quoted((found or expected).name)} on. All parts need the same attributes."
            )


def _folder_attributes(files: list[InputFile]) -> list[Attribute]:
    """Return a nominal attribute for each key of the `key=value` folders."""
    attributes = []
    for depth, key in enumerate(files[0].partition_keys):
        values = dict.fromkeys(file.partition_values[depth] for file in files)
        tokens = tuple(cells.token_for(value) for value in values if value is not None)
        attributes.append(Attribute(key, DeclaredType.NOMINAL, tokens))
    return attributes


def _first_data_lines(file: InputFile, header: Header, encoding: str) -> list[str]:
    raw = file.read(header.n_bytes, header.n_bytes + _STYLE_BYTES)
    lines = text_list(split_lines(raw.decode(encoding, "replace")))
    if len(raw) == _STYLE_BYTES and len(lines) > 1:
        lines.pop()  # it may be cut short
    return [line for line in lines if line and not line.startswith("%")]


def _dialect(first_lines: list[str], encoding: str, line_end: str) -> Dialect:
    """Return the dialect in which new rows are written: with the first row's separator."""
    line = first_lines[0] if first_lines else ","
    delimiter = next((mark for mark in ",\t " if mark in line), ",")
    is_padded = 2 * line.count(", ") > line.count(",")
    return Dialect(encoding, delimiter, _NO_QUOTE, padded=is_padded, line_end=line_end)


def _cut(whole: ArffPiece) -> tuple[list[ArffPiece], int]:
    """Return the pieces from the start of `whole` on, and how many blank lines end the file."""
    file, dialect = whole.file, whole.dialect
    *cuts, end = cut_offsets(file, dialect, whole.start, piece_bytes(len(whole.schema)))
    stop = end_of_filled_lines(file, dialect, range(whole.start, end), BLANKS)
    bounds = [*(cut for cut in cuts if cut < stop), stop]
    pieces = [replace(whole, start=first, stop=last) for first, last in pairwise(bounds)]
    return pieces, count_lines(file, dialect, range(stop, end))


def _skipped_in_headers(headers: list[Header]) -> Counter[str]:
    first_lines = list(map(without_blanks, headers[0].lines))
    return Counter(
        {
            BLANK_ROWS: first_lines.count(""),
            COMMENTS: sum(line.startswith("%") for line in first_lines),
            LATER_HEADERS: sum(len(header.lines) for header in headers[1:]),
        }
    )


def _inputs_and_outputs(header: Header, *, is_keel: bool) -> tuple[list[int], list[int]]:
    """Return both lists. In KEEL, each defaults to the rest, and the output to the last column."""
    columns = range(len(header.attributes))
    inputs, outputs = (_columns_of(each, header) for each in (header.inputs, header.outputs))
    if is_keel and header.outputs is None:
        outputs = sorted(set(columns).difference(inputs)) if inputs else [columns[-1]]
    return inputs or [column for column in columns if column not in outputs], outputs


def _columns_of(listed: NameList | None, header: Header) -> list[int]:
    """Return the listed columns, or none if the list does not fit the attributes."""
    exact = {attribute.name: index for index, attribute in enumerate(header.attributes)}
    columns = {name.casefold(): index for name, index in exact.items()} | exact
    names = [name if name in exact else name.casefold() for name in listed.names] if listed else []
    return [columns[name] for name in names] if columns.keys() >= set(names) else []
