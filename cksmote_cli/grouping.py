"""Sort rows by the number of their group."""

import numpy as np

from cksmote_cli.array_types import IntArray


def stable_order(groups: IntArray) -> IntArray:
    """Return the rows group by group, each in its own order. Groups are numbered from 0."""
    # NumPy sorts integers of up to 16 bits by radix, in linear time.
    narrow = groups.astype(np.min_scalar_type(groups.max(initial=0)))
    return np.argsort(narrow, kind="stable")
