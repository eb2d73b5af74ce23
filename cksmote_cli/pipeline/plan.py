"""Decide every new row: fit a method on the sample, place all rows, then grow each class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cksmote_cli.columns.labels import needed_rows
from cksmote_cli.core import safeguards
from cksmote_cli.core.ck_smote import CkSmote
from cksmote_cli.core.kmeans_smote import KMeansSmote
from cksmote_cli.core.method import ClassRows, LabelledPoints, Method, NoClusterError
from cksmote_cli.core.steps import ClassPlan, fit_clusters, plan_class
from cksmote_cli.errors import DataError, quoted
from cksmote_cli.pipeline.assign import Assignment, assign
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.study import Study
from cksmote_cli.randomness import Stream, generator
from cksmote_cli.settings import KMeansOptions, MethodOptions, Settings


@dataclass(frozen=True)
class Plan:
    """`needed` has the new rows of every class; `growths` has the classes that need any."""

    study: Study
    options: MethodOptions
    paper: bool
    assignment: Assignment
    needed: np.ndarray
    growths: dict[int, ClassPlan]
    warnings: list[str]


def make_plan(dataset: Dataset, study: Study, options: MethodOptions, settings: Settings) -> Plan:
    classes, mapper = study.classes, dataset.executor.map_here
    in_force = safeguards.PAPER if settings.paper else safeguards.DEFAULT
    method: Method[Any]
    if isinstance(options, KMeansOptions):
        method = KMeansSmote(options, in_force, study.space.n_features)
    else:
        method = CkSmote(options, in_force, study.space.n_features)
    needed, warnings = needed_rows(classes, settings.targets)
    grown = np.flatnonzero(needed).tolist()
    if grown and not study.space.n_features:
        warnings.append(
            "No column is a number or a category, so new rows only repeat real ones. "
            "Name one with --numeric or --categorical."
        )
    warnings += study.warnings + dataset.warnings

    sample = LabelledPoints(study.points, study.survey.sample_classes, classes.sizes)
    clusterings = fit_clusters(method, sample, grown, settings.seed, mapper)
    assignment = assign(dataset, study, clusterings)

    pool, growths = assignment.pool, {}
    for which in grown:
        rows = pool.classes == which if len(grown) > 1 else slice(None)
        size = int(classes.sizes[which])
        table_ratio = (size + 1) / (int(classes.sizes.sum()) - size + 1)
        class_rows = ClassRows(
            pool.points[rows], pool.cluster[rows], assignment.other_rows[which], table_ratio
        )
        try:
            growths[which] = plan_class(
                method,
                clusterings[which],
                class_rows,
                n_new_rows=int(needed[which]),
                rng=generator(settings.seed, Stream.INTERPOLATE, which),
                mapper=mapper,
            )
        except NoClusterError as error:
            raise DataError(f"Class {quoted(classes.names[which])} cannot grow: {error}.") from None
    return Plan(study, options, settings.paper, assignment, needed, growths, warnings)
