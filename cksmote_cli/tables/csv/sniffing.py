"""Work out a CSV file's dialect from its first lines."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice
from typing import NamedTuple

import numpy as np

from cksmote_cli.columns.numbers.grammar import is_missing, is_number
from cksmote_cli.errors import UsageError
from cksmote_cli.tables.csv.dialect import BLANKS, Dialect
from cksmote_cli.tables.csv.escapes import has_escaped_quotes, n_with_text_after_quote
from cksmote_cli.tables.table import MAX_COLUMNS

_SEP_LINE = re.compile(r'"?sep=(.)"?[\t;,]*\r?\n?$', re.IGNORECASE)
_DELIMITERS = "\t;|,"  # in order of trust: a comma is the likeliest to be part of a cell
_NAMED_DELIMITERS = {
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
}
# Enough rows and cells to judge a dialect on.
_JUDGED_ROWS = 200
_JUDGED_CELLS = 2000
# Spaces are mostly part of cells, so beside another delimiter their evidence counts for less.
_SPACE_WEIGHT = 0.6
# Other readers take 'yes' with its quotes, so single quotes must explain twice as much.
_SINGLE_QUOTE_WEIGHT = 0.5
# A file is padded if a space follows this share of its delimiters.
_PADDED_SHARE = 0.75
# Splitting lines with more cells than this is slow, so they are counted first.
_FAR_TOO_MANY_CELLS = 5 * MAX_COLUMNS
_MORE_COMMAS_THAN_ANY_TEXT = 1_000_000
_QUOTED_TEXT = re.compile(r'"[^"]*"')


class _Score(NamedTuple):
    """How well a dialect explains some lines, with the weightiest evidence first."""

    has_columns: bool = False
    share_of_usual_width: float = 0
    is_tab: bool = False
    n_numbers: float = 0


def sniff_dialect(lines: list[str], encoding: str, delimiter: str | None) -> Dialect:
    """Return the candidate under which the most lines have the same number of cells."""
    declared = _SEP_LINE.match(lines[0])
    if delimiter is None and declared:
        delimiter = declared[1]
    below_comments = list(dropwhile(lambda line: line[0] in "#\r\n", lines))
    judged = below_comments if len(below_comments) > 1 else lines
    text = "".join(judged)
    has_other_delimiter = re.search(r"[\t;|]|\D,|,\D", _QUOTED_TEXT.sub("", text)) is not None
    candidates = list(_candidates(text, encoding, delimiter))
    best = candidates[0]
    if len(candidates) > 1:
        best = max(candidates, key=lambda dialect: _score(judged, dialect, has_other_delimiter))
    # A quoted line break often differs from the records' own, so the first line's end counts.
    first = next(line for line in lines if line.strip(BLANKS))
    return replace(best, line_end=first[len(first.rstrip("\r\n")) :] or "\n")


def excessive_width(lines: list[str], delimiter: str | None) -> int | None:
    """Return the number of columns if there are far too many, without splitting the lines."""
    long_lines = [line for line in lines if len(line) > _FAR_TOO_MANY_CELLS]
    if not long_lines:
        return None
    marks = _DELIMITERS if delimiter is None else _given_delimiter(delimiter)
    if delimiter is None and not any(mark in long_lines[-1] for mark in marks):
        marks = " "
    widths: Counter[int] = Counter()
    for line in long_lines:
        units = np.frombuffer(line.encode(), np.uint8)
        bare = units[~np.logical_xor.accumulate(units == ord('"'))]
        widths[1 + max(int(np.count_nonzero(bare == ord(mark))) for mark in marks)] += 1
    # Long text has many commas too, but not the same number in every line.
    width, n_lines = widths.most_common(1)[0]
    if width > _FAR_TOO_MANY_CELLS and (n_lines > 1 or len(lines) == 1):
        return width
    return min(widths) if min(widths) > _MORE_COMMAS_THAN_ANY_TEXT else None


def _given_delimiter(given: str) -> str:
    delimiter = _NAMED_DELIMITERS.get(given.lower(), given)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise UsageError(f"--delimiter must be one ASCII character or 'tab', not {given!r}.")
    return delimiter


def _candidates(text: str, encoding: str, given: str | None) -> Iterator[Dialect]:
    """Yield the dialects that `text` may have. Of two that fit equally, the earlier wins."""
    delimiters = [mark for mark in _DELIMITERS + " " if mark in text] or [","]
    for delimiter in delimiters if given is None else [_given_delimiter(given)]:
        for dialect in _spacings(text, Dialect(encoding, delimiter)):
            if has_escaped_quotes(text, dialect):
                yield replace(dialect, backslash_escapes=True)
            yield dialect
            if "'" in text and delimiter != "'":
                yield replace(dialect, quote="'")


def _spacings(text: str, plain: Dialect) -> list[Dialect]:
    """Return `plain` and its form with more spaces between cells, the likelier one first."""
    delimiter = plain.delimiter
    if delimiter == " ":
        spaced = replace(plain, whitespace_delimited=True)
        bare = _QUOTED_TEXT.sub('""', text)
        is_likely = re.search(r"  |\t|^ | \r?$", bare, re.MULTILINE) is not None
    elif 2 * text.count(delimiter + " ") > text.count(delimiter):
        spaced = replace(plain, padded=True)
        bare = _QUOTED_TEXT.sub('""', text)
        n_inner = len(re.findall(re.escape(delimiter) + ".", bare))
        is_likely = bare.count(delimiter + " ") > _PADDED_SHARE * n_inner
    else:
        return [plain]
    return [spaced, plain] if is_likely else [plain, spaced]


def _score(lines: list[str], dialect: Dialect, has_other_delimiter: bool) -> _Score:
    """Score a dialect. `has_other_delimiter` says that something besides spaces may be one."""
    rows = [row for row in dialect.split_lines(lines) if any(row)]
    if not rows:
        return _Score()
    counts = Counter(map(len, rows))
    width = max(counts, key=lambda width: (counts[width], width))
    share = counts[width] / len(rows)
    if dialect.delimiter == " " and has_other_delimiter:
        share *= _SPACE_WEIGHT
    cells = islice((cell for row in rows for cell in row), _JUDGED_CELLS)
    n_numbers: float = sum(map(is_number, cells))
    if dialect.quote != '"':
        n_numbers *= _SINGLE_QUOTE_WEIGHT
    return _Score(
        has_columns=width > 1,
        share_of_usual_width=share,
        is_tab=dialect.delimiter == "\t",
        n_numbers=n_numbers,
    )


def with_quoting_habits(dialect: Dialect, text: str, width: int) -> Dialect:
    """Return `dialect` with the way in which the records of `text` use quotes, for new rows."""
    if dialect.quote not in text:
        return dialect
    return replace(
        dialect,
        always_quoted=_quoted_columns(text, dialect, width),
        bare_quotes=n_with_text_after_quote(text, dialect) > 0,
    )


def _quoted_columns(
    text: str, dialect: Dialect, width: int
) -> tuple[tuple[int, tuple[str, ...]], ...]:
    """Return the columns whose cells are quoted whether they need it or not."""
    quote, delimiter = re.escape(dialect.quote), re.escape(dialect.delimiter)
    escaped = rf"\\.|[^{quote}\\]" if dialect.backslash_escapes else f"[^{quote}]"
    after = (
        r"[ \t]+" if dialect.whitespace_delimited else delimiter + (" ?" if dialect.padded else "")
    )
    cell = re.compile(
        rf"(?:{quote}((?:{escaped}|{quote}{quote})*+){quote}|([^{delimiter}\r\n]*))({after}|"
        rf"[\r\n]+ *|$)"
    )
    needlessly_quoted: set[int] = set()
    bare: list[set[str]] = [set() for _ in range(width)]
    column = 0
    for match in islice(cell.finditer(text.lstrip(" ")), width * _JUDGED_ROWS):
        inner, plain, ending = match.groups()
        if column < width and inner is None:
            bare[column].add(plain)
        elif column < width and inner and not re.search(rf"[{quote}{delimiter}\r\n]", inner):
            needlessly_quoted.add(column)
        column = 0 if ending[:1] in "\r\n" else column + 1
    return tuple(
        (column, tuple(sorted(bare[column])))
        for column in sorted(needlessly_quoted)
        if all(map(is_missing, bare[column]))
    )
