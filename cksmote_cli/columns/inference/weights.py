"""Recognise the weights of `--weight-column` by their values, whatever the column was named.

They give the class away, so a model that is scored with them as a feature looks perfect.
"""

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray

# A weight belongs to a class, or to its rows in one cluster, so it has this many rows on average.
_MIN_ROWS_PER_WEIGHT = 4


def are_class_weights(values: FloatArray, classes: IntArray) -> bool:
    """Return whether a few positive values, not all whole, each belong to one class.

    The exception is 1, which a row of any class weighs if nothing was added or removed near it.
    """
    if not (values > 0).all() or (values == np.rint(values)).all():
        return False
    weights, weight_of_row = np.unique(values, return_inverse=True)
    if _MIN_ROWS_PER_WEIGHT * len(weights) > len(values):
        return False
    class_of_weight = np.zeros(len(weights), classes.dtype)
    class_of_weight[weight_of_row] = classes
    return bool(((class_of_weight[weight_of_row] == classes) | (values == 1)).all())
