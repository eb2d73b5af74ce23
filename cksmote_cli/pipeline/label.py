"""Choose the label column. A wrong guess would silently ruin the table, so it must be obvious."""

from dataclasses import dataclass

from cksmote_cli.columns.labels.classes import Classes, Label
from cksmote_cli.columns.labels.guess import likely_labels, named_like_label
from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.named_columns import dropped_columns
from cksmote_cli.pipeline.sample import TableSample, draw_sample

# How many columns, and how many classes of each, the error lists.
_LISTED_COLUMNS = 4
_LISTED_CLASSES = 3


@dataclass(frozen=True)
class NoObviousLabel:
    """The columns that could be the label, likeliest first, and the sample that shows them."""

    candidates: list[Classes]
    sample: TableSample

    def error(self) -> UsageError:
        hint = "No column has few values."
        if self.candidates:
            listed = "; ".join(map(_describe, self.candidates[:_LISTED_COLUMNS]))
            where = "" if self.sample.has_every_row else " in a sample"
            hint = f"Likely, with their counts{where}: {listed}."
        return UsageError(f"Name the class column with --label.\n{hint}")


def choose_label(dataset: Dataset, settings: Settings) -> Label | NoObviousLabel:
    """Return the given or declared label, else one named like it, else the only possible one."""
    table = dataset.table
    if settings.label is not None:
        named = [table.column_index(settings.label, "--label")]
    elif table.declared_label is not None:
        named = [table.declared_label]
    else:
        named = named_like_label(table.schema.names)
    dropped = dropped_columns(table, settings, label_column=None)
    if settings.label is None:
        named = [index for index in named if index not in dropped]
    if len(named) == 1:
        return Label.of(named[0], table.schema.field(named[0]), settings)
    sample = draw_sample(dataset.dropping(dropped), None, settings.seed)
    candidates = likely_labels(sample.cells, settings)
    return candidates[0].label if len(candidates) == 1 else NoObviousLabel(candidates, sample)


def _describe(classes: Classes) -> str:
    counts = [f"{quoted(name)} {size:,}" for name, size in classes.sizes_by_name.items()]
    if len(counts) > _LISTED_CLASSES:
        counts[_LISTED_CLASSES:] = ["..."]
    return f"{quoted(classes.label.name)} ({', '.join(counts)})"
