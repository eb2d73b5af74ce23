"""From a survey to what every method needs: the label, the roles and the distance space."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.arrays import is_foreign
from cksmote_cli.columns.ids import FreshIds
from cksmote_cli.columns.label_warnings import label_warnings
from cksmote_cli.columns.labels import Classes, Label, likely_labels, named_like_label
from cksmote_cli.columns.roles import Column, Origin, assign_roles
from cksmote_cli.columns.space import Space
from cksmote_cli.errors import UsageError, quoted
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.survey import Survey, survey
from cksmote_cli.settings import ROLE_FLAGS, Role, Settings

_SUGGESTED_LABELS, _SUGGESTED_CLASSES = 4, 3


class NoLabelError(UsageError):
    """The label is not obvious, and a wrong guess would ruin the table silently."""

    def __init__(self, surveyed: Survey, likely: list[Classes]) -> None:
        def counts(classes: Classes) -> str:
            pairs = zip(classes.names[:_SUGGESTED_CLASSES], classes.sizes, strict=False)
            more = ", ..." if len(classes.keys) > _SUGGESTED_CLASSES else ""
            return ", ".join(f"{quoted(name)} {size:,}" for name, size in pairs) + more

        listed = "; ".join(
            f"{quoted(c.label.name)} ({counts(c)})" for c in likely[:_SUGGESTED_LABELS]
        )
        sampled = " in a sample" if len(surveyed.sample) < surveyed.n_rows else ""
        hint = (
            f"Likely, with their counts{sampled}: {listed}."
            if likely
            else "No column has few values."
        )
        super().__init__(f"Name the class column with --label.\n{hint}")
        self.survey, self.likely = surveyed, likely


def choose_label(dataset: Dataset, settings: Settings) -> Label:
    """The one given, else the one named like a label, else the only one that could be."""
    schema = dataset.table.schema
    if settings.columns.label is not None:
        found = [dataset.column(settings.columns.label, "--label")]
    elif len(found := named_like_label(schema.names)) != 1:
        surveyed = survey(dataset, None, settings.seed)
        likely = likely_labels(surveyed.sample, settings)
        if len(likely) != 1:
            raise NoLabelError(surveyed, likely)
        return likely[0].label
    return Label.of(found[0], schema.field(found[0]), settings)


def group_column(dataset: Dataset, settings: Settings, label: Label) -> int | None:
    if settings.columns.group is None:
        return None
    index = dataset.column(settings.columns.group, "--group")
    if index == label.index:
        raise UsageError("--group names the label. Name the column that says whose row it is.")
    return index


@dataclass(frozen=True)
class Study:
    """The (number columns, n) `numbers` and (n, d) `points` are those of the survey's sample."""

    survey: Survey
    columns: list[Column]
    numbers: np.ndarray
    space: Space
    points: np.ndarray
    ids: dict[int, FreshIds]

    @property
    def classes(self) -> Classes:
        assert self.survey.classes is not None
        return self.survey.classes

    @property
    def warnings(self) -> list[str]:
        """What the user should know about how the label was read."""
        return label_warnings(self.survey.classes) if self.survey.classes else []


def study(dataset: Dataset, surveyed: Survey, settings: Settings) -> Study:
    if surveyed.classes:
        surveyed.classes.check_usable()
    sample = surveyed.sample
    origin = _origin(dataset, surveyed, settings)
    columns, numbers = assign_roles(sample, origin, settings.columns)
    space = Space.fit(columns, sample, numbers, settings.scaled)
    ids = {c.index: FreshIds.like(c, sample.column(c.index)) for c in columns if c.role is Role.ID}
    return Study(
        surveyed, columns, numbers, space, np.ascontiguousarray(space.points(sample, numbers)), ids
    )


def _origin(dataset: Dataset, surveyed: Survey, settings: Settings) -> Origin:
    table = dataset.table
    decided = dict.fromkeys(table.partition_columns, (Role.CARRY, "key=value folder"))
    decided |= {
        at: (Role.CARRY, "extension type")
        for at, field in enumerate(table.schema)
        if is_foreign(field)
    }
    label = surveyed.classes and surveyed.classes.label
    if label:
        if (group := group_column(dataset, settings, label)) is not None:
            decided[group] = Role.CARRY, "the group"
        decided[label.index] = Role.LABEL, "the classes"
    pinned: dict[int, Role] = {}
    for name, role in settings.columns.pinned:
        index = dataset.column(name, ROLE_FLAGS[role])
        shown = quoted(table.schema.names[index])
        if label and index == label.index:
            raise UsageError(
                f"{ROLE_FLAGS[role]} names the label, {quoted(label.name)}, "
                "which has no other role."
            )
        if pinned.setdefault(index, role) is not role:
            raise UsageError(
                f"{ROLE_FLAGS[pinned[index]]} and {ROLE_FLAGS[role]} both name {shown}."
            )
    unnamed = {at for at, name in enumerate(table.given_names or []) if not name.strip()}
    return Origin(
        positions=surveyed.positions,
        untyped=table.untyped,
        comma_delimited=table.description.get("delimiter", "").startswith("comma"),
        unnamed=table.index_columns | unnamed,
        decided={index: why for index, why in decided.items() if index not in pinned},
        pinned=pinned,
    )
