"""Warn where reading the label loosely could be hiding a real class."""

from cksmote_cli.columns.labels.classes import Classes
from cksmote_cli.columns.numbers.grammar import is_number
from cksmote_cli.columns.values import level_key
from cksmote_cli.messages import quoted

# How many classes, and how many spellings of each, the warnings list.
_LISTED = 4


def label_warnings(classes: Classes) -> list[str]:
    """Return a warning for merged spellings, and one for each word that was taken for missing."""
    warnings = []
    merged = [spelled for spelled in classes.spellings if _could_be_several_classes(spelled)]
    if merged and classes.label.exact is None:
        listed = "; ".join(", ".join(map(quoted, group[:_LISTED])) for group in merged[:_LISTED])
        warnings.append(
            f"These labels count as one class: {listed}. If they differ, give --exact-labels; "
            "if not, give --no-exact-labels."
        )
    for spelling, n_rows in list(classes.doubtful_missing.items())[:_LISTED]:
        # Markers of a missing value are short and hold no quotes, so this is safe to paste.
        word = level_key(spelling)
        warnings.append(
            f"The label {quoted(word)} counts as missing ({n_rows:,} of the rows). If it is, give "
            f"--na={word}; if it is a class, give its final size with --count={word}=N."
        )
    return warnings


def _could_be_several_classes(spellings: list[str]) -> bool:
    """Return whether spellings differ by more than outer spaces or the form of a number."""
    distinct = set(map(level_key, spellings))
    return len(distinct) > 1 and not all(map(is_number, distinct))
