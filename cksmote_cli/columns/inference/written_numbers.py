"""Judge a text column that has numbers beside other cells: brackets, words or units."""

import numpy as np
import pyarrow.compute as pc

from cksmote_cli.arrays import text_bytes
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.numbers import grammar
from cksmote_cli.columns.numbers.notation import Numbers, matches, tidy

# Fewer whole numbers like (1) or 2- may be footnotes or school grades.
_MIN_WHOLE_NEGATIVES = 10
# A measurement may have a few placeholders in many rows, such as `unknown` and `<0.5`.
_MAX_PLACEHOLDERS = 3
# With fewer different numbers, the column may be a category such as 1, 2, 3 and `more`.
_MIN_MEASURED_VALUES = 20
# Up to this share of cells in another unit are slips, for which no column is given up.
_MAX_OTHER_UNIT_SHARE = 0.01


def has_accounting_signs(text: Array, reading: Numbers) -> bool:
    """Return whether the column writes its negative numbers as `(5.00)` or `5.00-`.

    It must have ordinary numbers too, and none of them with a minus sign.
    """
    if not len(reading.strays) or np.isnan(reading.values).all() or (reading.values < 0).any():
        return False
    strays = tidy(pc.unique(text.take(reading.strays)))
    negatives = strays.filter(matches(strays, "|".join(grammar.ACCOUNTING_NEGATIVES)))
    are_amounts = matches(negatives, f".*[.,{grammar.UNITS}].*")
    return len(negatives) >= _MIN_WHOLE_NEGATIVES or bool(are_amounts.any())


def is_measurement_with_placeholders(text: Array, reading: Numbers) -> bool:
    """Return whether most cells are measured, and all the others are one of a few words."""
    numbers = reading.values[np.isfinite(reading.values)]
    if len(reading.strays) >= len(numbers) or len(np.unique(numbers)) < _MIN_MEASURED_VALUES:
        return False
    if (numbers == np.rint(numbers)).all():
        return False  # whole numbers beside `other` may be codes
    return len(pc.unique(text.take(reading.strays))) <= _MAX_PLACEHOLDERS


def has_mixed_units(text: Array, reading: Numbers) -> bool:
    """Return whether the numbers are on different scales: `$5` beside `€5`, or `5%` beside 0.05."""
    if reading.is_plain:
        return False
    is_amount = np.isfinite(reading.values) & (reading.values != 0)
    cells = tidy(text.filter(is_amount))
    content = text_bytes(cells).to_pybytes()
    units = [unit for unit in grammar.UNITS if unit.encode() in content]
    max_strays = _MAX_OTHER_UNIT_SHARE * len(cells)
    if units != ["%"]:
        counts = [pc.match_substring(cells, unit).true_count for unit in units]
        return sum(counts) - max(counts, default=0) > max_strays
    sizes, is_percent = np.abs(reading.values[is_amount]), matches(cells, ".*%")
    if min(is_percent.sum(), (~is_percent).sum()) <= max_strays:
        return False
    # A bare 5 among percentages has only lost its sign.
    return bool(sizes[~is_percent].max() <= 1 < sizes[is_percent].max())
