"""Pick and project the rows that a before-and-after picture shows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cksmote_cli.columns.facts import examine
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan as Plan

# More points than these only hide each other.
_SHOWN_OTHERS, _SHOWN_GROWN, _SHOWN_NEW = 4000, 1200, 1500

_OUTLINED = 8


@dataclass(frozen=True)
class Outcome:
    """(n, 2) new rows of one method with their classes, and the rows of its busiest clusters."""

    title: str
    points: np.ndarray
    classes: np.ndarray
    clusters: list[np.ndarray]


@dataclass(frozen=True)
class Scene:
    """(n, 2) real rows with their classes, of which those in `grown` get new rows."""

    axes: tuple[str, str]
    points: np.ndarray
    classes: np.ndarray
    names: list[str]
    grown: list[int]
    caption: str
    outcomes: list[Outcome]


Projection = Callable[[np.ndarray], np.ndarray]


def _evenly(n_rows: int, most: int) -> np.ndarray:
    return np.linspace(0, n_rows, min(n_rows, most), endpoint=False).astype(np.intp)


def scene_of(plans: list[Plan]) -> Scene:
    """The plans are of the same table."""
    study, grown = plans[0].prepared, list(plans[0].class_plans)
    classes = study.sample.row_classes
    groups = [(~np.isin(classes, grown), _SHOWN_OTHERS)]
    groups += [(classes == which, _SHOWN_GROWN // len(grown) + 1) for which in grown]
    shown = np.concatenate(
        [np.flatnonzero(rows)[_evenly(rows.sum(), most)] for rows, most in groups]
    )
    project, axes = _projection(plans[0], study.profile.points[shown])
    n_real, n_new = int(study.classes.sizes.sum()), int(plans[0].n_new_rows.sum())
    caption = (
        f"{len(shown):,} of {n_real:,} real rows and {min(n_new, _SHOWN_NEW):,} of {n_new:,} new "
        "rows"
    )
    outcomes = [_outcome(plan, project) for plan in plans]
    return Scene(
        axes,
        project(study.profile.points[shown]),
        classes[shown],
        study.classes.names,
        grown,
        caption,
        outcomes,
    )


def _projection(plan: Plan, points: np.ndarray) -> tuple[Projection, tuple[str, str]]:
    """Two number columns are drawn as they are; anything more, on its principal components."""
    space = plan.prepared.profile.encoder
    if len(space.axes) == 2 and not space.categories:
        first, second = (column.name for column in space.axes)
        return lambda rows: rows * space.unit + space.centre, (first, second)
    if points.shape[1] == 1:
        return lambda rows: np.pad(rows, ((0, 0), (0, 1))), ("the only feature", "")
    from sklearn.decomposition import PCA

    with np.errstate(invalid="ignore"):  # identical rows have no variance to explain
        pca = PCA(2, random_state=0).fit(points)
    first, second = (
        f"component {n} ({share:.0%} of variance)"
        for n, share in enumerate(np.nan_to_num(pca.explained_variance_ratio_), 1)
    )
    return lambda rows: (rows - pca.mean_) @ pca.components_.T, (first, second)


def _outcome(plan: Plan, project: Projection) -> Outcome:
    study, pool = plan.prepared.profile, plan.assignment.rows
    new_rows = NewRows.of(plan, pool.cells)
    wanted = _evenly(int(plan.n_new_rows.sum()), _SHOWN_NEW)
    points, classes = [pool.points[:0]], [pool.classes[:0]]
    for block in new_rows.blocks:
        rows = wanted - block.offset
        rows = rows[(rows >= block.start) & (rows < block.stop)] - block.start
        cells = new_rows.build(block, rows)[0]
        points.append(study.encoder.points(cells, examine(study.columns, cells)[1]))
        classes.append(np.full(len(rows), block.which))
    clusters = []
    for grown in new_rows.classes.values():
        members = [grown.rows[rows] for rows in grown.interpolation.members()]
        clusters += [
            (quota, rows)
            for quota, rows in zip(grown.interpolation.quotas, members, strict=True)
            if quota
        ]
    clusters.sort(key=lambda cluster: -cluster[0])
    busiest = [project(pool.points[rows]) for _, rows in clusters[:_OUTLINED]]
    return Outcome(
        plan.options.title, project(np.concatenate(points)), np.concatenate(classes), busiest
    )
