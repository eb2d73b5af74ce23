"""The label column: which one it is, its classes, and how many new rows each class gets."""

# OLD NAMES
from cksmote_cli.columns.labels.classes import UNLABELLED, Classes, Label, count_spellings
from cksmote_cli.columns.labels.guess import likely_labels, named_like_label
from cksmote_cli.columns.labels.targets import needed_rows

__all__ = [
    "UNLABELLED",
    "Classes",
    "Label",
    "count_spellings",
    "likely_labels",
    "named_like_label",
    "needed_rows",
]
# END OF OLD NAMES
