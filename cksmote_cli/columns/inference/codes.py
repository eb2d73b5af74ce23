"""Recognise codes among the columns that read as numbers."""

import numpy as np
import pyarrow.compute as pc

from cksmote_cli.arrays import text_list
from cksmote_cli.columns import names
from cksmote_cli.columns.declared import DeclaredType
from cksmote_cli.columns.inference.evidence import Evidence
from cksmote_cli.columns.numbers.notation import matches, tidy

# V57, E888.1 or C536379. A measurement's stray text has a sign or a word first, or a unit last.
_LETTER_FIRST = r"[A-Z]{1,2}[0-9]{2,}(?:\.[0-9]+)?[A-Z]?"
# 0001F or 85123A. It could be 1500W, so it counts only as far as its letters differ.
_LETTER_LAST = r"[0-9]{4,}[A-Z]"
# Fewer different cells with a letter could be slips of the hand, such as O5 for 05.
_MIN_LETTERED_CODES = 3
# A code occurs at least this often on average.
_MIN_ROWS_PER_CODE = 2


def holds_codes(column: Evidence) -> bool:
    """Return whether the digits name something instead of measuring it."""
    if column.is_text and _has_leading_zeros(column):
        return True
    has_code_name, name = names.named_like_code(column.name), column.name.casefold()
    if has_code_name and name.endswith("code"):
        return True
    has_classification_name = names.named_like_classification(column.name)
    if has_classification_name and column.n_values * _MIN_ROWS_PER_CODE <= column.n_filled:
        return True
    if has_lettered_codes(column):
        return True
    is_typed_as_text = column.is_text and (
        not column.hints.untyped or column.declared_type is DeclaredType.TEXT
    )
    return column.is_whole and (is_typed_as_text or (has_code_name and name.endswith("key")))


def _has_leading_zeros(column: Evidence) -> bool:
    """Return whether a cell is like 007. Those that read as fractions are spared the search."""
    assert column.reading is not None
    values = column.reading.values
    rows = np.flatnonzero(~(values > np.floor(values)))
    cells = column.cells if len(rows) == len(values) else column.cells.take(rows)
    return len(rows) > 0 and pc.match_substring_regex(cells, r"^\s*0\d+\s*$").true_count > 0


def has_lettered_codes(column: Evidence) -> bool:
    """Return whether the cells that are no numbers are mostly codes, as V57 beside 250.83 is."""
    if not column.is_text or column.reading is None or not len(column.reading.strays):
        return False
    if names.named_like_quantity(column.name):
        return False  # R250 is a price in rand
    strays = pc.unique(tidy(column.cells.take(column.reading.strays)))
    letter_first, letter_last = matches(strays, _LETTER_FIRST), matches(strays, _LETTER_LAST)
    if (letter_first | letter_last).mean() < 1 / 2:
        return False
    last_letters = {code[-1] for code in text_list(strays.filter(letter_last))}
    n_codes = int(letter_first.sum()) + len(last_letters)
    return n_codes >= _MIN_LETTERED_CODES or names.named_like_code_system(column.name)
