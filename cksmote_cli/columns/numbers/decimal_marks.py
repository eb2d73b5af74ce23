"""Find the decimal mark of each text column of numbers."""

import re
from dataclasses import dataclass

import pyarrow.compute as pc

from cksmote_cli.arrays import (
    as_mask,
    text_bytes,
    text_list,
)
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.notation import Notation, bare_numbers, probe, tidy
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted

_LIST = re.compile(r"[0-9]{1,2}(,[0-9]{1,2})+")
# A question seldom offers more choices than this.
_MAX_CHOICES = 20
# A column mixes marked and unmarked numbers when it has this many of each.
_MIN_MIXED_CELLS = 5


@dataclass(frozen=True)
class _Clues:
    """What a column's own cells say about its decimal mark.

    `mark` is the one that reads more of them, if either does. `ambiguous_cell` has a different
    value under each. `choices` are the cells' parts, if every cell with a comma could be a list.
    `is_list` says that they are lists, whatever the other columns hold.
    """

    mark: str | None = None
    ambiguous_cell: str | None = None
    choices: frozenset[str] = frozenset()
    is_list: bool = False


def decimal_marks(
    columns: dict[str, Array], *, comma_delimited: bool, declared_numbers: set[str]
) -> tuple[dict[str, str], str]:
    """Return the decimal mark of each column, and the table's usual one.

    A column goes by its own cells, and else by the other columns'. A list of choices such as
    `1,2` gets a point, under which those cells are not numbers, unless it is among the
    `declared_numbers`.
    """
    with_comma = {name for name, text in columns.items() if b"," in text_bytes(text).to_pybytes()}
    clues = {}
    for name, text in columns.items():
        if comma_delimited and not with_comma and Notation().read(probe(text)).is_plain:
            clues[name] = _Clues()
        else:
            clues[name] = _clues(text, has_comma=name in with_comma)

    votes = [own.mark for own in clues.values() if not own.choices]
    commas_are_unlikely = "," not in votes and (comma_delimited or "." in votes)
    lists = {
        name for name, own in clues.items() if own.is_list or (own.choices and commas_are_unlikely)
    } - declared_numbers
    votes = [own.mark for name, own in clues.items() if name not in lists]
    if not any(votes) and not comma_delimited:
        for name, own in clues.items():
            if own.ambiguous_cell:
                raise DataError(
                    f"In column {quoted(name)}, the mark in {quoted(own.ambiguous_cell)} may set "
                    "off decimals or thousands. Name the decimal mark: --decimal , or --decimal ."
                )
    usual = "," if votes.count(",") > votes.count(".") else "."
    marks = {name: "." if name in lists else own.mark or usual for name, own in clues.items()}
    return marks, usual


def _clues(text: Array, *, has_comma: bool) -> _Clues:
    marked = text.filter(pc.or_(pc.match_substring(text, "."), pc.match_substring(text, ",")))
    cells = tidy(probe(marked))
    with_point = as_mask(bare_numbers(cells, ".").is_valid())
    with_comma = as_mask(bare_numbers(cells, ",").is_valid())
    mark = None
    if with_point.sum() != with_comma.sum():
        mark = "." if with_point.sum() > with_comma.sum() else ","

    # Beside 667, 1.416 may well be a thousand. In a column of the likes of 1.416, it is not.
    n_unmarked = len(text) - text.null_count - len(marked)
    is_mixed = len(marked) >= _MIN_MIXED_CELLS and n_unmarked > _MIN_MIXED_CELLS
    either = with_point & with_comma
    ambiguous_cell = None
    if either.any() and (has_comma or is_mixed):
        ambiguous_cell = cells[int(either.argmax())].as_py()

    lists = [cell for cell in text_list(cells) if "," in cell] if mark == "," else []
    if not lists or not all(map(_LIST.fullmatch, lists)):
        return _Clues(mark, ambiguous_cell)
    parts = [cell.split(",") for cell in lists]
    choices = frozenset(choice for listed in parts for choice in listed)
    if any(len(listed) > 2 for listed in parts):
        return _Clues(mark, ambiguous_cell, choices, is_list=True)
    if not _could_be_pairs_of_choices(parts):
        return _Clues(mark, ambiguous_cell)
    each_stands_alone = choices <= set(text_list(pc.unique(tidy(text))))
    return _Clues(mark, ambiguous_cell, choices, is_list=each_stands_alone)


def _could_be_pairs_of_choices(pairs: list[list[str]]) -> bool:
    """Return False if the cells look measured: `3,3`, `2,0`, `1,75`, or nothing but halves."""
    choices = {str(choice) for choice in range(1, _MAX_CHOICES + 1)}
    return any(second != "5" for _, second in pairs) and all(
        first != second and {first, second} <= choices for first, second in pairs
    )
