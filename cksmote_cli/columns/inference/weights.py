"""Recognise the weights of `--weight-column` by their values, whatever the column was named.

They give the class away, so a model that is scored with them as a feature looks perfect.
"""

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.options.rounding import to_significant_digits

# Weights are rounded to keep a text file short. A class's total stays right to a billionth.
WEIGHT_DIGITS = 10
# A dose or a price has at most this many digits. A quotient of two row counts mostly has more.
_MAX_MEASURED_DIGITS = 7
# A weight belongs to a class, or to its rows in one cluster, so it has this many rows on average.
_MIN_ROWS_PER_WEIGHT = 4


def are_class_weights(values: FloatArray, classes: IntArray) -> bool:
    """Return whether a few positive values each belong to one class, and are such as a run writes.

    The exception is 1, which a row of any class weighs if nothing was added or removed near it.
    Belonging to one class is not enough, as a measurement does so if the label was cut from it.
    """
    if not (values > 0).all() or (values == np.rint(values)).all():
        return False
    weights, weight_of_row = np.unique(values, return_inverse=True)
    if _MIN_ROWS_PER_WEIGHT * len(weights) > len(values):
        return False
    class_of_weight = np.zeros(len(weights), classes.dtype)
    class_of_weight[weight_of_row] = classes
    if not ((class_of_weight[weight_of_row] == classes) | (values == 1)).all():
        return False
    if not _fit_digits(weights, _MAX_MEASURED_DIGITS):
        return _fit_digits(weights, WEIGHT_DIGITS)
    # Round weights come of round class sizes: one for each class, and below 1 for one that grew.
    return bool(weights[0] < 1) and _is_fixed_by_class(values, classes)


def _fit_digits(values: FloatArray, n_digits: int) -> bool:
    return all(to_significant_digits(value, n_digits) == value for value in values.tolist())


def _is_fixed_by_class(values: FloatArray, classes: IntArray) -> bool:
    _, first_rows, class_of_row = np.unique(classes, return_index=True, return_inverse=True)
    return bool((values == values[first_rows][class_of_row]).all())
