"""Pick a few of many rows without drawing at random."""

import numpy as np

from cksmote_cli.array_types import IntArray


def evenly_spaced(n_rows: int, max_rows: int) -> IntArray:
    """Return up to `max_rows` of the numbers below `n_rows`, at even steps."""
    return np.linspace(0, n_rows, min(n_rows, max_rows), endpoint=False).astype(np.intp)
