"""Work out how many new rows each class gets, from `--ratio` and `--count`."""

from difflib import get_close_matches

import numpy as np

from cksmote_cli.array_types import IntArray
from cksmote_cli.columns.labels.classes import Classes
from cksmote_cli.columns.lookup import as_typed
from cksmote_cli.errors import DataError, UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings

# Terabytes of output for even one column.
_MAX_CLASS_SIZE = 10**12
# A class of fewer rows than this gets a warning if it grows to this many times its size.
_TINY_CLASS_ROWS = 10
_TINY_CLASS_GROWTH = 100
# How many classes, and how many near misses of a name, a message lists.
_LISTED_CLASSES = 10
_LISTED_NEAR_MISSES = 3


def needed_rows(classes: Classes, settings: Settings) -> tuple[IntArray, list[str]]:
    """Return how many new rows each class gets, and any warnings about that."""
    sizes, names = classes.sizes, classes.names
    n_new_rows = _requested_rows(classes, settings)
    warnings = []

    is_single = (sizes == 1) & (n_new_rows > 0)
    if is_single.any():
        singles = np.flatnonzero(is_single)[:_LISTED_CLASSES]
        listed = ", ".join(quoted(names[index]) for index in singles)
        n_new_rows[is_single] = 0
        if not n_new_rows.any():
            raise DataError(
                f"Nothing can be made: interpolating needs two rows, and {listed} has one."
            )
        warnings.append(
            f"Classes of one row cannot be interpolated and stay as they are: {listed}."
        )

    for name, size, final_size in zip(names, sizes, sizes + n_new_rows, strict=True):
        if size < _TINY_CLASS_ROWS and final_size >= _TINY_CLASS_GROWTH * size:
            warnings.append(
                f"Class {quoted(name)} grows from {size} rows to {final_size:,}; "
                "so few rows say little about it."
            )
    return n_new_rows, warnings


def _requested_rows(classes: Classes, settings: Settings) -> IntArray:
    """Return the new rows that the options ask for. `--count` alone grows no other class."""
    sizes = classes.sizes
    ratio = settings.growth_ratio
    final_size = _checked_size(ratio * int(sizes[0]) + 0.5, "--ratio")  # a half rounds up
    n_new_rows: IntArray = np.maximum(final_size - sizes, 0)
    for typed_name, count in (settings.counts or {}).items():
        class_index = _find_class(classes, as_typed(typed_name))
        name, size = quoted(classes.names[class_index]), int(sizes[class_index])
        if count < size:
            raise DataError(
                f"--count asks for {count:,} rows of {name}, which has {size:,}"
                f"{' after --shrink' if settings.shrink else ''}. "
                "It is the final size, and only --shrink removes rows."
            )
        if size == 1 and count > size:
            raise DataError(f"Class {name} has one row; interpolating needs two.")
        n_new_rows[class_index] = _checked_size(count, "--count") - size
    return n_new_rows


def _checked_size(size: float, flag: str) -> int:
    if size > _MAX_CLASS_SIZE:
        raise UsageError(f"{flag} asks for more than 10^12 rows, which is the limit.")
    return int(size)


def _find_class(classes: Classes, name: str) -> int:
    key = classes.label.key(name)
    if key in classes.keys:
        return classes.keys.index(key)
    near_misses = get_close_matches(name, classes.names, _LISTED_NEAR_MISSES)
    listed = ", ".join(map(quoted, near_misses or classes.names[:_LISTED_CLASSES]))
    raise UsageError(f"--count: there is no class {quoted(name)}. Try {listed}.")
