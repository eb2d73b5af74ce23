"""Work out a CSV file's dialect from its first lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from cksmote_cli.errors import UsageError
from cksmote_cli.tables.dialect import Dialect
from cksmote_cli.tables.inputs import InputFile
from cksmote_cli.tables.location import failing_as

SEP_LINE = re.compile(r'"?sep=(.)"?[\t;,]*\r?\n?$', re.IGNORECASE)
NUMBER = re.compile(r"[-+]?[$€£]?(\d[\d.,\u00a0\u202f]*\d|\d\.?|[.,]\d+)([eE][-+]?\d+)?\s?[%€]?$")

_DELIMITERS = "\t;|,"  # in order of trust: a comma is the likeliest to be part of a cell
_NAMED_DELIMITERS = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}
_JUDGED_ROWS = 200
_JUDGED_CELLS = 2000
_EVIDENCE_BYTES = 1 << 16
_EVIDENCE_BLOCKS, _EVIDENCE_LINES = 8, 1000
_WORD_BREAKS = bytes.maketrans(b',;"', b"   ")
_SCAN_BYTES = 1 << 20
_WIDE_CHARACTERS = re.compile(rb"(\0[^\0]){2}|\0\0\0[^\0]\0\0\0")


def encoding_evidence(file: InputFile) -> bytes:
    """The file's distinct words that are not plain ASCII, however far down they are.

    A table is mostly digits and repeats, which would drown what its few accents have to say.
    """
    words: dict[bytes, None] = {}
    with failing_as(f"read {file.name}"), file.stream() as stream:
        block = stream.read(_SCAN_BYTES)
        if _WIDE_CHARACTERS.search(block, 0, 256):
            return bytes(block[:_EVIDENCE_BYTES])
        # The first words, usually column names, hint at the language.
        context = b" ".join(re.findall(rb"[A-Za-z]{2,}", block[:200])[:12])
        n_blocks = 0
        while block and n_blocks < _EVIDENCE_BLOCKS:
            following = stream.read(_SCAN_BYTES)
            if not block.isascii():
                lines = block.splitlines()
                if following and len(lines) > 1:  # the last line may stop inside a character
                    following = lines.pop() + b"\n" * block.endswith((b"\n", b"\r")) + following
                text = b" ".join([line for line in lines if not line.isascii()][:_EVIDENCE_LINES])
                words |= dict.fromkeys(
                    word for word in text.translate(_WORD_BREAKS).split() if not word.isascii()
                )
                n_blocks += 1
            block = following
    return b" ".join([context, *words, b""]) if words else b""


def guess_encoding(evidence: Iterable[bytes]) -> str | None:
    """None when the bytes are not text."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB  # or a lone accent may be taken for a DOS or Mac code page
    return chardet.detect(b"".join(evidence), encoding_era=era, prefer_superset=True)["encoding"]


def sniff_dialect(lines: list[str], encoding: str, delimiter: str | None) -> Dialect:
    """The candidate under which the most lines have the same number of cells."""
    if delimiter is None and (declared := SEP_LINE.match(lines[0])):
        delimiter = declared[1]
    text = "".join(lines)
    is_spaced = re.search(r"[\t;|]|\D,|,\D", re.sub(r'"[^"]*"', "", text)) is None
    best = max(
        _candidates(text, encoding, delimiter), key=lambda dialect: _fit(lines, dialect, is_spaced)
    )
    # A quoted line break often differs from the records' own, so the first line's end counts.
    return replace(best, line_end=lines[0][len(lines[0].rstrip("\r\n")) :] or "\n")


def _candidates(text: str, encoding: str, given: str | None) -> Iterator[Dialect]:
    delimiters = [mark for mark in _DELIMITERS + " " if mark in text] or [","]
    if given is not None:
        delimiters = [_NAMED_DELIMITERS.get(given.lower(), given)]
        if len(delimiters[0]) != 1 or not delimiters[0].isascii() or delimiters[0] in '"\r\n\0':
            raise UsageError(f"--delimiter must be one ASCII character or 'tab', not {given!r}.")
    for delimiter in delimiters:
        plain = Dialect(encoding, delimiter)
        spacings = [plain]
        if delimiter == " ":
            spacings = [plain, replace(plain, runs=True)]
            if re.search(r"  |\t|^ | \r?$", re.sub(r'"[^"]*"', '""', text), re.MULTILINE):
                spacings.reverse()
        elif 2 * text.count(delimiter + " ") > text.count(delimiter):
            spacings.append(replace(plain, padded=True))
            if _is_padded(text, delimiter):
                spacings.reverse()
        for dialect in spacings:
            if re.search(
                rf'\\"[^"{re.escape(delimiter)}\r\n]|\\""(?![^{re.escape(delimiter)}\r\n])', text
            ):
                yield replace(dialect, backslash=True)
            yield dialect
            if "'" in text and delimiter != "'":
                yield replace(dialect, quote="'")


def _is_padded(text: str, delimiter: str) -> bool:
    """Whether nearly every delimiter outside quotes has a space after it."""
    bare = re.sub(r'"[^"]*"', '""', text)
    return bare.count(delimiter + " ") > 0.75 * len(re.findall(re.escape(delimiter) + ".", bare))


def _fit(lines: list[str], dialect: Dialect, is_spaced: bool) -> tuple[bool, float, bool, float]:
    """Sorts by: has columns; share of rows of the usual width; is a tab; cells that are numbers.

    Spaces are mostly part of cells, unless the text `is_spaced`: has no other likely delimiter.
    """
    rows = [row for row in dialect.split_lines(lines) if any(row)]
    if not rows:
        return False, 0.0, False, 0
    width, n_alike = Counter(map(len, rows)).most_common(1)[0]
    cells = [cell.strip() for row in rows[: 2 + _JUDGED_CELLS // width] for cell in row][
        :_JUDGED_CELLS
    ]
    share = n_alike / len(rows)
    if dialect.delimiter == " " and not is_spaced:
        share *= 0.6
    n_numbers = sum(NUMBER.match(cell) is not None for cell in cells)
    # Other readers take 'yes' with its quotes, so single quotes must explain much more.
    return (
        width > 1,
        share,
        dialect.delimiter == "\t",
        n_numbers / (1 if dialect.quote == '"' else 2),
    )


def quoted_columns(
    text: str, dialect: Dialect, width: int
) -> tuple[tuple[int, tuple[str, ...]], ...]:
    """The columns in the records of `text` whose cells are quoted whether they need it or not."""
    if dialect.quote not in text:
        return ()
    quote, delimiter = re.escape(dialect.quote), re.escape(dialect.delimiter)
    escaped = rf"\\.|[^{quote}\\]" if dialect.backslash else f"[^{quote}]"
    after = r"[ \t]+" if dialect.runs else delimiter + " ?" * dialect.padded
    cell = re.compile(
        rf"(?:{quote}((?:{escaped}|{quote}{quote})*+){quote}|([^{delimiter}\r\n]*))({after}|"
        rf"[\r\n]+ *|$)"
    )
    needless: set[int] = set()
    bare: list[set[str]] = [set() for _ in range(width)]
    column = 0
    for match in islice(cell.finditer(text.lstrip(" ")), width * _JUDGED_ROWS):
        inner, plain, ending = match.groups()
        if column < width and inner is None:
            bare[column].add(plain)
        elif column < width and inner and not re.search(rf"[{quote}{delimiter}\r\n]", inner):
            needless.add(column)
        column = 0 if ending[:1] in "\r\n" else column + 1
    return tuple(
        (column, tuple(sorted(bare[column])))
        for column in sorted(needless)
        if bare[column] <= {"", "NA", "NULL", "NaN", "nan", "\\N"}
    )
