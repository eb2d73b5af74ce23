"""Find the columns that could be the label, by their names and by their cells."""

import pyarrow as pa

from cksmote_cli.arrays import is_nested
from cksmote_cli.columns.labels.classes import MAX_CLASSES, Classes, Label, count_spellings
from cksmote_cli.columns.values import factorize, spellings
from cksmote_cli.errors import DataError
from cksmote_cli.options.settings import Settings

_LABEL_NAMES = {"label", "class", "target", "y", "outcome"}
# A column with more different cells than this is offered only if it is named like a label.
_MAX_SPELLINGS = 100
# A label's classes have two rows each on average, but even a tiny table may have this many.
_CLASSES_ALWAYS_ALLOWED = 2


def named_like_label(names: list[str]) -> list[int]:
    """Return the columns that have a name such as `class` or `target`."""
    loose = [name.strip().casefold() for name in names]
    wanted = _LABEL_NAMES - {"y"} if "x" in loose else _LABEL_NAMES  # beside x, y is a coordinate
    return [index for index, name in enumerate(loose) if name in wanted]


def likely_labels(sample: pa.RecordBatch, settings: Settings) -> list[Classes]:
    """Return the classes of each column that could be the label, likeliest first.

    Columns named like a label come first, then the last column, then those with fewest classes.
    """
    named = named_like_label(sample.schema.names)
    candidates = []
    for index in reversed(range(sample.num_columns)):
        if is_nested(sample.field(index).type):
            continue
        codes, values = factorize(sample.column(index))
        if len(values) > (MAX_CLASSES if index in named else _MAX_SPELLINGS):
            continue
        counts = count_spellings(codes, spellings(values))
        classes = Classes.from_counts(Label.of(index, sample.field(index), settings), counts)
        try:
            classes.check_usable()
        except DataError:
            continue
        if len(classes.keys) <= max(len(sample) // 2, _CLASSES_ALWAYS_ALLOWED):
            candidates.append(classes)

    def rank(classes: Classes) -> tuple[bool, bool, int]:
        index = classes.label.index
        return index not in named, index != sample.num_columns - 1, len(classes.keys)

    return sorted(candidates, key=rank)
