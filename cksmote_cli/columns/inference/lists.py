"""Tell lists of ids, such as `101,102`, from numbers with a decimal comma or grouped digits."""

import re

import pyarrow.compute as pc

from cksmote_cli.arrays import text_bytes, text_list
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers.notation import matches, probe, tidy

_ITEM = "[1-9][0-9]*"
_LIST = rf"{_ITEM}(?:[, ]{_ITEM})+"
# One number in ten has a 0 after its comma, as 101,002 does. So many different groups before and
# after the comma, and never such a 0, do not occur by chance.
_MIN_ITEMS_WITHOUT_ZERO = 100
# In lists, at least this share of the different items occur both first and later.
_MIN_SHARED_ITEMS = 0.5
# Prices such as 49,95 and 29,49 share their parts too, but end in only a few ways.
_CENTS_DIGITS = 2
_MAX_PRICE_ENDINGS = 5


def holds_lists_of_ids(text: Array) -> bool:
    """Return whether the cells are lists, although each could be read as one number.

    A list's items are drawn from one set, and none starts with 0. What follows the comma in a
    number is either round or anything from 000 to 999.
    """
    content = text_bytes(text).to_pybytes()
    if (b"," not in content and b" " not in content) or not _are_all_lists(probe(text)):
        return False  # which spares nearly all columns a look at every cell
    cells = pc.unique(text)
    if not _are_all_lists(cells):
        return False
    lists = [re.findall(_ITEM, cell) for cell in text_list(cells)]
    first = {item for items in lists for item in items[:1]}
    later = {item for items in lists for item in items[1:]}
    if all(len(item) == 1 for item in later):
        return False  # tenths are from 1 to 9 too, so `decimal_marks` looks for other evidence
    if max(map(len, later)) == _CENTS_DIGITS and len(later) <= _MAX_PRICE_ENDINGS:
        return False
    is_one_set = len(first & later) >= _MIN_SHARED_ITEMS * len(first | later)
    return is_one_set or min(len(first), len(later)) >= _MIN_ITEMS_WITHOUT_ZERO


def _are_all_lists(text: Array) -> bool:
    """Return whether some cell has several items, and every other has one or no digit at all."""
    cells = tidy(text.drop_null())
    is_list = matches(cells, _LIST)
    return bool(is_list.any() and (is_list | matches(cells, f"{_ITEM}|[^0-9]*")).all())
