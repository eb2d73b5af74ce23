"""The one way in, for the commands, the Python classes and evaluation.

`fit` turns a table into a plan for its new rows. It is `prepare` and then `plan_new_rows`, which
are apart so that several methods can be tried on one prepared table. A plan's rows are made by
`make_new_rows` in memory, or by `pipeline.write` as they are written.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import IntArray
from cksmote_cli.arrays import joined
from cksmote_cli.columns.labels.classes import Label
from cksmote_cli.columns.labels.targets import needed_rows
from cksmote_cli.columns.labels.warnings import label_warnings
from cksmote_cli.core import safeguards
from cksmote_cli.core.method import LabelledPoints
from cksmote_cli.core.registry import method_class
from cksmote_cli.core.steps import fit_clusters
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.assign import assign_rows
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.label import NoObviousLabel, choose_label
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan, plan_classes
from cksmote_cli.pipeline.profile import profile_columns
from cksmote_cli.pipeline.rules import learn_rules, parse_declared_rules
from cksmote_cli.pipeline.sample import SampleSize, draw_sample
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.pipeline.split.holdout import group_rows, hold_out

_NO_FEATURES = (
    "No column is a number or a category, so new rows only repeat real ones. "
    "Name one with --numeric or --categorical."
)


def fit(
    dataset: Dataset, options: MethodOptions, settings: Settings, *, test_size: float | None = None
) -> SamplingPlan:
    """Plan the new rows of a table, after holding out `test_size` of its rows if that is given."""
    return plan_new_rows(prepare(dataset, settings, test_size=test_size), options)


def prepare(
    dataset: Dataset,
    settings: Settings,
    *,
    test_size: float | None = None,
    for_folds: bool = False,
    sample_size: SampleSize | None = None,
) -> PreparedTable:
    """Choose the label, hold out test rows, draw a sample, and learn the roles and rules.

    `for_folds` finds the rows that cross-validation must keep together, and holds none out.
    """
    declared_rules = parse_declared_rules(dataset.table, settings)
    label = _require_label(dataset, settings)
    grouping, n_held_out = Grouping(), {}
    if test_size is not None:
        split = hold_out(dataset, label, test_size, settings)
        dataset = dataset.holding_out(split.held_out)
        grouping, n_held_out = split.grouping, split.n_held_out
    elif for_folds:
        grouping = group_rows(dataset, label, settings)

    sample = draw_sample(dataset, label, settings.seed, sample_size)
    assert sample.classes is not None
    sample.classes.check_usable()
    in_force = safeguards_for(settings)
    profile = profile_columns(
        dataset.table,
        sample,
        settings,
        scaling=in_force.scaling,
        subject_columns=grouping.columns,
    )
    return PreparedTable(
        dataset=dataset,
        settings=settings,
        safeguards=in_force,
        grouping=grouping,
        n_held_out=n_held_out,
        sample=sample,
        classes=sample.classes,
        profile=profile,
        rules=learn_rules(sample, profile, declared_rules, settings),
        warnings=(*label_warnings(sample.classes), *dataset.table.warnings, *grouping.warnings),
    )


def plan_new_rows(prepared: PreparedTable, options: MethodOptions) -> SamplingPlan:
    """Fit a method's clusters on the sample, assign every row to them, and plan each class."""
    dataset, classes, profile = prepared.dataset, prepared.classes, prepared.profile
    seed, mapper = prepared.settings.seed, dataset.executor.map_here
    n_new_rows, warnings = needed_rows(classes, prepared.settings)
    growing = np.flatnonzero(n_new_rows).tolist()
    if growing and not profile.encoder.n_features:
        warnings.append(_NO_FEATURES)

    method = method_class(options)(options, prepared.safeguards, profile.encoder.n_features)
    sample = LabelledPoints(profile.points, prepared.sample.row_classes, classes.sizes)
    clusterings = fit_clusters(method, sample, growing, seed, mapper)
    assignment = assign_rows(dataset, profile, classes, clusterings)
    class_plans = plan_classes(
        method,
        clusterings,
        assignment,
        classes=classes,
        n_new_rows=n_new_rows,
        seed=seed,
        mapper=mapper,
    )
    return SamplingPlan(
        prepared=prepared,
        options=options,
        assignment=assignment,
        n_new_rows=n_new_rows,
        class_plans=class_plans,
        warnings=(*warnings, *prepared.warnings),
    )


def make_new_rows(plan: SamplingPlan) -> tuple[pa.RecordBatch, IntArray]:
    """Return all the new rows, and the position in the table of each one's parent."""
    real = plan.assignment.rows.cells
    new_rows = NewRows.of(plan, real)
    built = plan.prepared.dataset.executor.map_here(new_rows.build, new_rows.blocks)
    cells = joined([real.slice(0, 0), *(cells for cells, _ in built)])
    parents = [new_rows.parent_positions(block) for block in new_rows.blocks]
    return cells, np.concatenate([np.zeros(0, np.intp), *parents])


def safeguards_for(settings: Settings) -> safeguards.Safeguards:
    """Return the safeguards of the preset, as `--scale` or `--no-scale` changes them."""
    preset = safeguards.PAPER if settings.preset == "paper" else safeguards.DEFAULT
    return preset if settings.scale is None else replace(preset, standardize=settings.scale)


def _require_label(dataset: Dataset, settings: Settings) -> Label:
    choice = choose_label(dataset, settings)
    if isinstance(choice, NoObviousLabel):
        raise choice.error()
    return choice
