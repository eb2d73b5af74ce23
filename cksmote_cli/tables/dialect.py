"""How a CSV file is spelled."""

import codecs
import csv
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cksmote_cli.errors import UsageError

BOM = "\ufeff"
# Far above real use, and low enough to refuse a file that is not a table before memory runs out.
MAX_COLUMNS = 10_000
MAX_RECORD_BYTES = 16 << 20

csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_RECORD_BYTES))


@dataclass(frozen=True)
class Dialect:
    """`padded`: a space follows each delimiter. `runs`: any run of blanks is one delimiter.

    `quoted` has an entry for each column whose cells are always quoted, with the values that
    stand bare all the same (R's NA). `encoding` never writes a byte order mark of its own.
    """

    encoding: str = "utf-8"
    delimiter: str = ","
    quote: str = '"'
    backslash: bool = False
    padded: bool = False
    runs: bool = False
    line_end: str = "\n"
    quoted: tuple[tuple[int, tuple[str, ...]], ...] = ()

    @property
    def separator(self) -> str:
        return self.delimiter + " " * self.padded

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding)

    def units(self, raw: bytes) -> np.ndarray:
        """`raw` as code units, in which delimiters, quotes and line ends have their ASCII value."""
        newline = self.encode("\n")
        unit = np.dtype(f"{'<' if newline[0] else '>'}u{len(newline)}")
        return np.frombuffer(raw, unit, len(raw) // unit.itemsize)

    def split_lines(self, lines: Iterable[str]) -> Any:
        """A `csv.reader` over a few lines; whole files go through Arrow."""
        if self.runs:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar="\\" if self.backslash else None,
            skipinitialspace=self.padded or self.runs,
        )


def codec_for(encoding: str, start: bytes) -> str:
    """The codec that reads a file beginning with `start` and leaves its byte order mark as text."""
    try:
        name = codecs.lookup(encoding).name
        if name in ("utf-16", "utf-32"):
            name += "-be" if start.lstrip(b"\0").startswith(b"\xfe\xff") else "-le"
        name = {"utf-8-sig": "utf-8", "ascii": "utf-8"}.get(name, name)
        if ",\n".encode(name).replace(b"\0", b"") == b",\n":
            return name
    except LookupError:
        pass
    raise UsageError(f"Cannot read the encoding {encoding!r}. Try --encoding utf-8 or cp1252.")
