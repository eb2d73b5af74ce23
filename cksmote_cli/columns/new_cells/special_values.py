"""Find the values of a number column that mark a state instead of measuring something.

0 for no capital gain and -1 for never are such special values. A new row copies one from its
parent, and never moves toward one.
"""

import numpy as np

from cksmote_cli.array_types import FloatArray

# A value is special when this share of the cells hold it,
_MAJORITY_SHARE = 0.5
# or when this share do and it is this many times as common as the next value.
_MIN_SHARE = 0.05
_MIN_LEAD = 4
# Fewer cells can agree by chance.
_MIN_CELLS = 5
# More common values than this are the steps of a scale.
_MAX_DOMINANT_VALUES = 3


def find_special_values(values: FloatArray, sample_values: FloatArray) -> FloatArray:
    """Return the values that dominate either the growing classes or a sample of all classes."""
    return np.union1d(dominant_values(values), dominant_values(sample_values))


def dominant_values(values: FloatArray) -> FloatArray:
    """Return the few values that are far more common than the rest, commonest first."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    n_common = np.count_nonzero(counts >= max(_MIN_CELLS, _MIN_SHARE * counts.sum()))
    if not n_common:
        return distinct[:0]
    order = np.argsort(-counts, kind="stable")
    top = counts[order[: _MAX_DOMINANT_VALUES + 1]]
    stands_out = (top[:-1] >= _MIN_LEAD * top[1:]) | (top[:-1] >= _MAJORITY_SHARE * counts.sum())
    n_dominant = np.flatnonzero(stands_out[:n_common]).max(initial=-1) + 1
    return np.asarray(distinct[order[:n_dominant]])
