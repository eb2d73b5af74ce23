"""Read the declarations above `@data`."""

import re
from dataclasses import dataclass, field, replace

from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.tables.arff import cells
from cksmote_cli.tables.csv.dialect import BLANKS, BOM, Dialect
from cksmote_cli.tables.csv.lines import decode
from cksmote_cli.tables.input_file import InputFile
from cksmote_cli.tables.table import check_width

_FIRST_READ_BYTES = 1 << 16
# Room for the most columns, each with hundreds of nominal values.
_MAX_HEADER_BYTES = 64 << 20
_DATA_LINE = re.compile(rb"[\r\n][ \t]*+@data[ \t]*+(%[^\r\n]*+)?(\r\n?|\n|\Z)", re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_KEYWORD = re.compile(r"@(relation|attribute|input|output|data)s?\b[ \t]*(.*)", re.IGNORECASE)
_RANGE = r"[\[(][^\])]*+[\])]"
_ATTRIBUTE = re.compile(
    rf"""(?P<name>{cells.QUOTED}|[^\s{{'"][^\s{{]*+(?:[ \t]++[^\s{{]++)*?)[ \t]*+
    (?: \{{(?P<values>(?:{cells.QUOTED}|[^}}])*+)\}}
      | (?:numeric|real|integer|(?=\[))[ \t]*+(?P<range>{_RANGE})?
      | (?P<string>string)
      | (?P<date>date)(?:[ \t].*)?
      | (?P<relational>relational)
    )[ \t]*+(?:%.*)?""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Attribute:
    """A declared column. `type` is None for a number without a range.

    Attributes:
        tokens: The values of a nominal column, as they are spelled.
        bounds: The range of a number, as it is spelled but without spaces.
        line: The declaration's place among the header's lines, if it has one.
    """

    name: str
    type: DeclaredType | None
    tokens: tuple[str, ...] = ()
    bounds: str = ""
    line: int | None = field(default=None, compare=False)

    @property
    def token_by_value(self) -> dict[str, str]:
        return {cells.value_of(token): token for token in self.tokens}

    def as_plain_arff(self) -> "Attribute":
        """Return the attribute with its values quoted where ARFF needs that and KEEL does not."""
        return replace(self, tokens=tuple(map(cells.token_for, self.token_by_value)))


@dataclass(frozen=True)
class NameList:
    """KEEL's `@inputs` or `@outputs`, at `line` of the header."""

    line: int
    names: list[str]


@dataclass(frozen=True)
class Header:
    """A file up to its `@data` line, which is the last of `lines`. They keep their line ends."""

    lines: list[str]
    n_bytes: int
    attributes: list[Attribute]
    inputs: NameList | None
    outputs: NameList | None

    @property
    def line_end(self) -> str:
        line = self.lines[0]
        return line[len(line.rstrip("\r\n")) :]


def without_blanks(line: str) -> str:
    return line.strip(BLANKS + BOM)


def read_header(encoding: str, file: InputFile) -> Header:
    """Return the file's header, or raise `DataError` with the line that cannot be read."""
    raw = _header_bytes(file)
    lines = _LINE.findall(decode(raw, file, Dialect(encoding), 0))
    attributes = []
    lists: dict[str, NameList] = {}
    for number, line in enumerate(map(without_blanks, lines)):
        if not line or line.startswith("%"):
            continue
        where = f"{file.name}, line {number + 1}"
        declaration = _KEYWORD.fullmatch(line)
        if declaration is None:
            raise DataError(f"{where}: {quoted(line)} is no declaration. Start a comment with %.")
        keyword, rest = declaration[1].lower(), declaration[2]
        if keyword == "attribute":
            attributes.append(_attribute(rest, number, where))
        elif keyword in ("input", "output"):
            names = map(cells.value_of, filter(None, cells.split_at_commas(rest)))
            lists[keyword] = NameList(number, list(names))
    if not attributes:
        raise DataError(f"{file.name} declares no @attribute.")
    check_width(file.name, len(attributes))
    return Header(lines, len(raw), attributes, lists.get("input"), lists.get("output"))


def _header_bytes(file: InputFile) -> bytes:
    raw = b""
    with file.stream() as stream:
        while len(raw) < _MAX_HEADER_BYTES:
            buffer = stream.read(max(_FIRST_READ_BYTES, len(raw)))
            raw += buffer
            found = _DATA_LINE.search(raw)
            if found and (found.end() < len(raw) or not buffer):  # or the line may go on
                return raw[: found.end()]
            if not buffer:
                raise DataError(f"{file.name} has no @data line under its attributes.")
    raise DataError(f"{file.name} has no @data line in its first {_MAX_HEADER_BYTES >> 20} MB.")


def _attribute(text: str, line: int, where: str) -> Attribute:
    match = _ATTRIBUTE.fullmatch(text)
    if match is None:
        raise DataError(
            f"{where}: {quoted(text)} is not a name and a type, which is numeric, real, integer, "
            "string, date or a {list of values}."
        )
    name = cells.value_of(match["name"])
    if match["relational"]:
        raise DataError(
            f"{where}: {quoted(name)} is a relational attribute, which holds a table in each cell. "
            "Flatten it with Weka's MultiInstanceToPropositional filter."
        )
    if match["values"] is not None:
        return Attribute(name, DeclaredType.NOMINAL, _nominal_tokens(match["values"]), line=line)
    if match["range"]:
        bounds = "".join(match["range"].split())
        return Attribute(name, DeclaredType.BOUNDED_NUMBER, bounds=bounds, line=line)
    if match["string"]:
        return Attribute(name, DeclaredType.TEXT, line=line)
    return Attribute(name, DeclaredType.DATE if match["date"] else None, line=line)


def _nominal_tokens(text: str) -> tuple[str, ...]:
    tokens = cells.split_at_commas(text)
    if len(tokens) <= 1:  # `{very good}` is one value to KEEL, and two to Weka
        tokens += cells.split_at_spaces(text)
    return tuple(dict.fromkeys(filter(None, tokens)))
