"""Count the distinct values of a column's sample, and pick a few to show."""

import numpy as np
import pyarrow.compute as pc

from cksmote_cli.arrays import as_mask, is_empty_text, is_nested, is_text
from cksmote_cli.arrow_types import Array
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.values import factorize, spellings
from cksmote_cli.report.analysis.scales import shortened

N_EXAMPLES = 6


def distinct_and_examples(column: Column, cells: Array) -> tuple[int | None, list[str]]:
    """Return the number of distinct values and the commonest few. Missing cells are neither."""
    if is_nested(cells.type):
        return None, []
    codes, distinct = factorize(cells)
    counts = np.bincount(codes, minlength=len(distinct))
    if column.notation is None:
        is_filled = as_mask(distinct.is_valid())
        if is_text(distinct.type):
            is_filled &= ~as_mask(is_empty_text(pc.utf8_trim_whitespace(distinct)))
        n_distinct, order_by = int(is_filled.sum()), -counts.astype(float)
    else:
        order_by = column.notation.read(distinct).values
        is_filled = ~np.isnan(order_by)
        n_distinct = len(np.unique(order_by[is_filled]))
    commonest = np.argsort(-counts * is_filled, kind="stable")[: min(N_EXAMPLES, is_filled.sum())]
    shown = commonest[np.argsort(order_by[commonest], kind="stable")]
    return n_distinct, [shortened(text.strip()) for text in spellings(distinct.take(shown))]
