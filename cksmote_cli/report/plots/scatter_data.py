"""Pick the rows that the scatter plot of a table with two number columns shows."""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan
from cksmote_cli.pipeline.split.spacing import evenly_spaced
from cksmote_cli.report.analysis.findings import sample_new_rows

# More points than these only hide each other.
_MAX_OTHER_POINTS = 4000
_MAX_GROWING_POINTS = 1200
_MAX_NEW_POINTS = 1500
_MAX_OUTLINED_CLUSTERS = 8


@dataclass(frozen=True)
class NewPoints:
    """One method's (n, 2) new rows, and the real rows of the clusters that made most of them."""

    method_title: str
    points: FloatArray
    classes: IntArray
    busiest_clusters: list[FloatArray]


@dataclass(frozen=True)
class ScatterData:
    """The (n, 2) real rows with their `classes`, of which those in `growing` get new rows."""

    axis_titles: tuple[str, str]
    points: FloatArray
    classes: IntArray
    class_names: list[str]
    growing: list[int]
    caption: str
    new_by_method: list[NewPoints]


def scatter_data(plans: list[SamplingPlan]) -> ScatterData:
    """Return what to draw for some plans of the same table."""
    prepared, growing = plans[0].prepared, list(plans[0].class_plans)
    shown = _shown_rows(prepared.sample.row_classes, growing)
    encoder = prepared.profile.encoder
    x_title, y_title = (column.name for column in encoder.number_columns)
    n_real, n_new = int(prepared.classes.sizes.sum()), int(plans[0].n_new_rows.sum())
    new_by_method = [_new_points(plan) for plan in plans]
    return ScatterData(
        axis_titles=(x_title, y_title),
        points=encoder.scaling.restore(prepared.profile.points[shown]),
        classes=prepared.sample.row_classes[shown],
        class_names=prepared.classes.names,
        growing=growing,
        caption=(
            f"{len(shown):,} of {n_real:,} real rows and "
            f"{len(new_by_method[0].points):,} of {n_new:,} new rows"
        ),
        new_by_method=new_by_method,
    )


def _shown_rows(classes: IntArray, growing: list[int]) -> IntArray:
    """Return some rows of the classes that do not grow, and then some of each one that does."""
    others = np.flatnonzero(~np.isin(classes, growing))
    shown = [others[evenly_spaced(len(others), _MAX_OTHER_POINTS)]]
    for class_index in growing:
        rows = np.flatnonzero(classes == class_index)
        shown.append(rows[evenly_spaced(len(rows), _MAX_GROWING_POINTS // len(growing) + 1)])
    return np.concatenate(shown)


def _new_points(plan: SamplingPlan) -> NewPoints:
    """Build some of each class's new rows."""
    profile, real = plan.prepared.profile, plan.assignment.rows
    new_rows, restore = NewRows.for_samples(plan), profile.encoder.scaling.restore
    points, classes = [real.points[:0]], [real.classes[:0]]
    for class_index in plan.class_plans:
        n_points = _MAX_NEW_POINTS // len(plan.class_plans)
        cells = sample_new_rows(plan, new_rows, class_index, n_points)
        points.append(profile.points_of(cells))
        classes.append(np.full(len(cells), class_index))
    return NewPoints(
        method_title=plan.options.title,
        points=restore(np.concatenate(points)),
        classes=np.concatenate(classes),
        busiest_clusters=[restore(real.points[rows]) for rows in _busiest_clusters(new_rows)],
    )


def _busiest_clusters(new_rows: NewRows) -> list[IntArray]:
    """Return the real rows of each of the clusters that make the most new rows."""
    clusters = []
    for grown in new_rows.classes.values():
        interpolation = grown.interpolation
        for quota, members in zip(interpolation.quotas, interpolation.members(), strict=True):
            if quota:
                clusters.append((quota, grown.rows[members]))
    clusters.sort(key=lambda cluster: -cluster[0])
    return [rows for _, rows in clusters[:_MAX_OUTLINED_CLUSTERS]]
