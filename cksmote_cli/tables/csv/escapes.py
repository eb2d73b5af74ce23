"""Tell whether a CSV file escapes its quotes with backslashes, however far down it first does."""

import re
from collections import Counter
from dataclasses import replace

from cksmote_cli.tables.csv import records
from cksmote_cli.tables.csv.dialect import BLANKS, Dialect

# The text from a file's first backslash and quote is judged up to this many bytes on.
_JUDGED_BYTES = 1 << 16


class LateEscapesError(Exception):
    """A file escapes quotes with backslashes, which its first lines did not show."""


class EscapeWatch:
    """Looks through a file's buffers for escapes that `dialect` does not expect.

    It is shown the buffers that are read anyway to cut the file, so it costs no pass of its own.
    """

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._is_settled = dialect.backslash_escapes or dialect.quote != '"'

    def check(self, raw: bytes) -> None:
        """Raise `LateEscapesError` if the file's first backslash and quote are an escape.

        `raw` begins at the start of a record.
        """
        dialect = self._dialect
        # One byte is found many times faster than two.
        if self._is_settled or b"\\" not in raw:
            return
        position = raw.find(dialect.encode('\\"'))
        if position < 0:
            return
        start = records.whole_record_bytes(raw[:position], dialect)
        text = raw[start : position + _JUDGED_BYTES].decode(dialect.encoding, "replace")
        if has_escaped_quotes(text, dialect):
            raise LateEscapesError
        # A record that the buffer cuts short comes again with the next one.
        self._is_settled = position + _JUDGED_BYTES <= len(raw)


def has_escaped_quotes(text: str, dialect: Dialect) -> bool:
    """Return whether reading backslashes as escapes leaves fewer quoted cells malformed."""
    if '\\"' not in text:
        return False
    escaping = replace(dialect, backslash_escapes=True)
    n_malformed = n_with_text_after_quote(text, escaping)
    if n_malformed:
        return n_malformed < n_with_text_after_quote(text, dialect)
    # In "a \"b\"" and "5\"", the first quote could not end a cell that is written the usual way.
    border = re.escape(dialect.delimiter) + r"\r\n"
    inside = (match[1] + '"' for match in escaping.quoted_cells().finditer(text))
    sure_escape = re.compile(rf'\\"(?:[^"{border}]|"$)')
    if n_with_text_after_quote(text, dialect):
        return True
    if not any(map(sure_escape.search, inside)):
        return False
    # The exception is "5\"", wide", which as an escape would give its row a cell too many.
    return _n_rows_of_usual_width(text, escaping) >= _n_rows_of_usual_width(text, dialect)


def _n_rows_of_usual_width(text: str, dialect: Dialect) -> int:
    widths = Counter(len(row) for row in dialect.split_lines(text.splitlines(keepends=True)) if row)
    return max(widths.values(), default=0)


def n_with_text_after_quote(text: str, dialect: Dialect) -> int:
    """Return how many cells go on after their closing quote, as `"Hi" she said` does."""
    return sum(bool(match[2].strip(BLANKS)) for match in dialect.quoted_cells().finditer(text))
