"""Pick and project the rows that a before-and-after picture shows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.cell_counts import read_cells
from cksmote_cli.columns.encoder import Encoder
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan

# More points than these only hide each other.
_MAX_OTHER_POINTS = 4000
_MAX_GROWING_POINTS = 1200
_MAX_NEW_POINTS = 1500
_MAX_OUTLINED_CLUSTERS = 8

# Turns (n, features) points into (n, 2).
Projection = Callable[[FloatArray], FloatArray]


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
    points = prepared.profile.points[shown]
    project, axis_titles = _fit_projection(prepared.profile.encoder, points)
    n_real, n_new = int(prepared.classes.sizes.sum()), int(plans[0].n_new_rows.sum())
    return ScatterData(
        axis_titles=axis_titles,
        points=project(points),
        classes=prepared.sample.row_classes[shown],
        class_names=prepared.classes.names,
        growing=growing,
        caption=(
            f"{len(shown):,} of {n_real:,} real rows and "
            f"{min(n_new, _MAX_NEW_POINTS):,} of {n_new:,} new rows"
        ),
        new_by_method=[_new_points(plan, project) for plan in plans],
    )


def _evenly_spaced(n_rows: int, max_rows: int) -> IntArray:
    return np.linspace(0, n_rows, min(n_rows, max_rows), endpoint=False).astype(np.intp)


def _shown_rows(classes: IntArray, growing: list[int]) -> IntArray:
    """Return some rows of the classes that do not grow, and then some of each one that does."""
    others = np.flatnonzero(~np.isin(classes, growing))
    shown = [others[_evenly_spaced(len(others), _MAX_OTHER_POINTS)]]
    for class_index in growing:
        rows = np.flatnonzero(classes == class_index)
        shown.append(rows[_evenly_spaced(len(rows), _MAX_GROWING_POINTS // len(growing) + 1)])
    return np.concatenate(shown)


def _fit_projection(encoder: Encoder, points: FloatArray) -> tuple[Projection, tuple[str, str]]:
    """Return a projection and its axes' titles: two number columns as they are, or else PCA."""
    if len(encoder.number_columns) == encoder.n_features == 2:
        x_title, y_title = (column.name for column in encoder.number_columns)
        return encoder.scaling.restore, (x_title, y_title)
    if points.shape[1] == 1:
        return lambda rows: np.pad(rows, ((0, 0), (0, 1))), ("the only feature", "")
    from sklearn.decomposition import PCA

    with np.errstate(invalid="ignore"):  # identical rows have no variance to explain
        pca = PCA(n_components=2, random_state=0).fit(points)
    x_title, y_title = (
        f"component {number} ({share:.0%} of variance)"
        for number, share in enumerate(np.nan_to_num(pca.explained_variance_ratio_), 1)
    )
    return lambda rows: (rows - pca.mean_) @ pca.components_.T, (x_title, y_title)


def _new_points(plan: SamplingPlan, project: Projection) -> NewPoints:
    """Build an evenly spaced part of a plan's new rows, and project them."""
    profile, real = plan.prepared.profile, plan.assignment.rows
    new_rows = NewRows.of(plan, real.cells)
    wanted = _evenly_spaced(int(plan.n_new_rows.sum()), _MAX_NEW_POINTS)
    points, classes = [real.points[:0]], [real.classes[:0]]
    for block in new_rows.blocks:
        in_class = wanted - block.offset
        in_block = in_class[(in_class >= block.start) & (in_class < block.stop)] - block.start
        cells, _ = new_rows.build(block, in_block)
        _, numbers = read_cells(profile.columns, cells)
        points.append(profile.encoder.transform(cells, numbers))
        classes.append(np.full(len(in_block), block.class_index))
    return NewPoints(
        method_title=plan.options.title,
        points=project(np.concatenate(points)),
        classes=np.concatenate(classes),
        busiest_clusters=[project(real.points[rows]) for rows in _busiest_clusters(new_rows)],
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
