"""Tell class sizes that somebody asked for from those that a table has by nature."""

import numpy as np

from cksmote_cli.array_types import IntArray

# A chosen --ratio is most often a multiple of this, and a chosen --count of this.
_ROUND_RATIO = 0.05
_ROUND_COUNT = 100


def are_round_sizes(sizes: IntArray, largest: int) -> bool:
    """Return whether each size is a round count, or a round share of the `largest` other class."""
    round_ratios = np.rint(sizes / largest / _ROUND_RATIO) * _ROUND_RATIO
    has_round_ratio = np.abs(round_ratios * largest - sizes) <= 0.5  # to the nearest row
    return bool((has_round_ratio | (sizes % _ROUND_COUNT == 0)).all())
