"""How a CSV file is spelled."""

import codecs
import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cksmote_cli.errors import UsageError

if TYPE_CHECKING:
    from _csv import Reader

BOM = "\ufeff"
BLANKS = " \t\r\n\x1a"  # with the end-of-file mark of DOS
# Far above real use, and low enough to refuse an unclosed quote before memory runs out.
MAX_RECORD_BYTES = 16 << 20
TOO_LONG = f"a record is over the limit of {MAX_RECORD_BYTES >> 20} MB, or a quote is never closed"

# Text as an array of bytes, or for UTF-16 and UTF-32, of wider code units.
Units = NDArray[np.unsignedinteger[Any]]

# Python's reader must not fail before our own limit does. A head can hold several records.
csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_RECORD_BYTES))


@dataclass(frozen=True)
class Dialect:
    """The encoding, delimiter and quoting of a CSV file.

    Attributes:
        encoding: A codec that never writes a byte order mark of its own.
        backslash_escapes: Inside quotes, a backslash escapes a quote or another backslash.
        padded: A space follows each delimiter.
        whitespace_delimited: Any run of spaces and tabs is one delimiter.
        always_quoted: An entry for each column whose cells are always quoted, with the values that
            stand bare all the same (R's NA).
        bare_quotes: A cell such as `"Hi" she said` is written as it is, not quoted again.
    """

    encoding: str = "utf-8"
    delimiter: str = ","
    quote: str = '"'
    backslash_escapes: bool = False
    padded: bool = False
    whitespace_delimited: bool = False
    line_end: str = "\n"
    always_quoted: tuple[tuple[int, tuple[str, ...]], ...] = ()
    bare_quotes: bool = False

    @property
    def separator(self) -> str:
        """What is written between two cells."""
        return self.delimiter + " " if self.padded else self.delimiter

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding)

    def with_line_end(self, raw: bytes) -> bytes:
        """Return some lines with a line end after the last one too."""
        is_ended = raw.endswith((self.encode("\n"), self.encode("\r")))
        return raw if is_ended else raw + self.encode(self.line_end)

    def units(self, raw: bytes) -> Units:
        """Return `raw` as code units: delimiters, quotes and line ends have their ASCII value."""
        newline = self.encode("\n")
        byte_order = "<" if newline.startswith(b"\n") else ">"
        unit = np.dtype(f"{byte_order}u{len(newline)}")
        return np.frombuffer(raw, unit, len(raw) // unit.itemsize)

    def split_lines(self, lines: Iterable[str]) -> "Reader":
        """Return a `csv.reader` over a few lines; whole files go through Arrow."""
        if self.whitespace_delimited:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        text = self.with_standard_quotes("".join(lines))
        return csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self.delimiter,
            quotechar=self.quote,
            skipinitialspace=self.padded or self.whitespace_delimited,
        )

    def quoted_cells(self) -> re.Pattern[str]:
        """Return a pattern for a cell that starts with a quote.

        Its groups are the text inside the quotes and any text after the closing one.
        """
        quote, delimiter = re.escape(self.quote), re.escape(self.delimiter)
        at_cell_start = rf"(?<![^{delimiter}\r\n]{quote})"
        if self.padded:
            at_cell_start = f"(?:{at_cell_start}|(?<={delimiter} {quote}))"
        text = rf"[^{quote}\\]++|\\." if self.backslash_escapes else f"[^{quote}]++"
        inside = f"(?:{text}|{quote}{quote})*+"
        return re.compile(rf"{quote}{at_cell_start}({inside}){quote}([^{delimiter}\r\n]*)", re.S)

    def with_standard_quotes(self, text: str) -> str:
        """Return the records in `text` with their cells quoted as RFC 4180 has it.

        Parsers take a backslash for an escape outside quotes too, and drop the quotes of a cell
        such as `"Hi" she said`. Rewriting such cells first keeps every character.
        """
        quote = self.quote
        doubled = quote + quote
        escape = re.compile(rf"\\([\\{quote}])")

        def rewrite(cell: re.Match[str]) -> str:
            inside, after = cell.groups()
            if after.strip(BLANKS):
                return quote + cell[0].replace(quote, doubled) + quote
            if self.backslash_escapes and "\\" in inside:
                inside = escape.sub(lambda match: match[1].replace(quote, doubled), inside)
                return quote + inside + quote + after
            return cell[0]

        return self.quoted_cells().sub(rewrite, text)


def codec_for(encoding: str, start: bytes) -> str:
    """Return the codec for a file that begins with `start`. It keeps a byte order mark as text."""
    try:
        name = codecs.lookup(encoding).name
        if name in ("utf-16", "utf-32"):
            name += "-be" if start.lstrip(b"\0").startswith(b"\xfe\xff") else "-le"
        name = {"utf-8-sig": "utf-8", "ascii": "utf-8"}.get(name, name)
        # Records are found in the bytes, so delimiters and line ends must have their ASCII values.
        if ",\n".encode(name).replace(b"\0", b"") == b",\n":
            return name
    except LookupError:
        pass
    raise UsageError(f"Cannot read the encoding {encoding!r}. Try --encoding utf-8 or cp1252.")
