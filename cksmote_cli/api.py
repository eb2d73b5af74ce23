"""The one way in, for the commands, the Python classes and evaluation.

`prepare` and then `plan_new_rows` turn a table into a plan for its new rows. They are apart so that
several methods can be tried on one prepared table. A plan's rows are made by `make_new_rows` in
memory, or by `pipeline.write` as they are written. They follow the `kept_rows` of the table, and
`row_weights` weighs both.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.arrays import joined
from cksmote_cli.columns.labels.classes import Label
from cksmote_cli.columns.labels.targets import needed_rows
from cksmote_cli.columns.labels.warnings import label_warnings
from cksmote_cli.core import safeguards
from cksmote_cli.core.method import LabelledPoints
from cksmote_cli.core.registry import method_class
from cksmote_cli.core.steps import fit_clusters
from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.assign import assign_rows
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.gaps import with_gaps_that_move
from cksmote_cli.pipeline.label import NoObviousLabel, choose_label
from cksmote_cli.pipeline.named_columns import dropped_columns
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan, plan_classes
from cksmote_cli.pipeline.profile import profile_columns
from cksmote_cli.pipeline.rules import DeclaredRule, learn_rules, parse_declared_rules
from cksmote_cli.pipeline.sample import SampleSize, draw_sample
from cksmote_cli.pipeline.shrink import kept_sizes, thin
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.pipeline.split.holdout import group_rows, hold_out
from cksmote_cli.pipeline.weights import RowWeights

_NO_FEATURES = (
    "No column is a number or a category, so new rows only repeat real ones. "
    "Name one with --numeric or --categorical."
)
_ONE_ROW_KEPT = "--shrink 1 keeps one row of each class. To keep every row, leave it out."


def prepare(
    dataset: Dataset,
    settings: Settings,
    *,
    test_size: float | None = None,
    for_folds: bool = False,
    sample_size: SampleSize | None = None,
) -> PreparedTable:
    """Choose the label, hold out test rows, learn the roles and rules from a sample, and shrink.

    `for_folds` finds the rows that cross-validation must keep together, and neither holds out nor
    removes any. `dataset` may be that of a prepared table, whose held-out rows then stay unseen.
    """
    dataset = dataset.restored()
    declared_rules = parse_declared_rules(dataset.table, settings)
    label = _require_label(dataset, settings)
    dropped = dropped_columns(dataset.table, settings, label.index)
    _check_rules_use_none(dropped, declared_rules)
    grouping, n_held_out, time_cut = Grouping(), {}, None
    if test_size is not None:
        split = hold_out(dataset, label, test_size, settings)
        dataset = dataset.holding_out(split.held_out)
        grouping, n_held_out, time_cut = split.grouping, split.n_held_out, split.time_cut
    elif for_folds:
        grouping = group_rows(dataset, label, settings)

    # The split has seen the dropped columns, because they may say whose row it is, or when.
    dataset = dataset.dropping(dropped)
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
    rules = learn_rules(sample, profile, declared_rules, settings)
    sizes, thinning = kept_sizes(sample.classes.sizes, None if for_folds else settings.shrink), None
    if (sizes < sample.classes.sizes).any():
        thinning = thin(dataset, sample, profile, replace(sample.classes, sizes=sizes), settings)
    warnings = [*label_warnings(sample.classes), *dataset.table.warnings, *grouping.warnings]
    if settings.shrink == 1:  # it may have been meant as a share
        warnings.append(_ONE_ROW_KEPT)
    return PreparedTable(
        dataset=thinning.dataset if thinning else dataset,
        settings=settings,
        safeguards=in_force,
        grouping=grouping,
        n_held_out=n_held_out,
        sample=sample,
        classes=sample.classes,
        profile=profile,
        rules=rules,
        warnings=tuple(warnings),
        kept_sizes=sizes,
        thinning=thinning,
        time_cut=time_cut,
        dropped=dropped,
    )


def plan_new_rows(prepared: PreparedTable, options: MethodOptions) -> SamplingPlan:
    """Fit a method's clusters on the sample, assign every row to them, and plan each class."""
    dataset, classes, profile = prepared.dataset, prepared.kept_classes, prepared.profile
    seed, mapper = prepared.settings.seed, dataset.executor.map_here
    n_new_rows, warnings = needed_rows(classes, prepared.settings)
    growing = np.flatnonzero(n_new_rows).tolist()
    if growing and not profile.encoder.n_features:
        warnings.append(_NO_FEATURES)

    method = method_class(options)(options, prepared.safeguards, profile.encoder.n_features)
    sample = LabelledPoints(profile.points, prepared.sample.row_classes, classes.sizes)
    clusterings = fit_clusters(method, sample, growing, seed, mapper)
    assignment = assign_rows(dataset, profile, classes, clusterings)
    if prepared.thinning:
        assignment = replace(assignment, cell_counts=prepared.thinning.cell_counts)
    class_plans = plan_classes(
        method,
        clusterings,
        assignment,
        classes=classes,
        n_new_rows=n_new_rows,
        seed=seed,
        mapper=mapper,
    )
    plan = SamplingPlan(
        prepared=prepared,
        options=options,
        assignment=assignment,
        n_new_rows=n_new_rows,
        class_plans=class_plans,
        warnings=(*warnings, *prepared.warnings),
    )
    return with_gaps_that_move(plan)


def make_new_rows(plan: SamplingPlan) -> tuple[pa.RecordBatch, IntArray]:
    """Return all the new rows, and the position in the table of each one's parent."""
    real = plan.assignment.rows.cells
    new_rows = NewRows.of(plan, real)
    built = plan.prepared.dataset.executor.map_here(new_rows.build, new_rows.blocks)
    cells = joined([real.slice(0, 0), *(cells for cells, _ in built)])
    parents = [new_rows.parent_positions(block) for block in new_rows.blocks]
    return cells, np.concatenate([np.zeros(0, np.intp), *parents])


def kept_rows(plan: SamplingPlan) -> IntArray:
    """Return the positions in the table of the rows that are neither held out nor removed."""
    masks = [chunk.is_training() for chunk in plan.prepared.dataset.chunks]
    if known := [mask for mask in masks if mask is not None]:
        return np.flatnonzero(np.concatenate(known))
    return np.arange(plan.prepared.sample.n_table_rows)


def row_weights(plan: SamplingPlan) -> FloatArray:
    """Return a weight for each kept row, and then for each new one.

    Under them, each class weighs as many rows as it had. An unlabelled row weighs 1.
    """
    dataset, weights = plan.prepared.dataset, RowWeights.of(plan)
    of_kept_rows = dataset.map(weights.of_training_rows, dataset.chunks)
    return np.concatenate([*of_kept_rows, np.repeat(weights.of_new_rows, plan.n_new_rows)])


def safeguards_for(settings: Settings) -> safeguards.Safeguards:
    """Return the safeguards of the preset, as `--scale` or `--no-scale` changes them."""
    preset = safeguards.PAPER if settings.preset == "paper" else safeguards.DEFAULT
    return preset if settings.scale is None else replace(preset, standardize=settings.scale)


def _check_rules_use_none(dropped: frozenset[int], rules: list[DeclaredRule]) -> None:
    for rule in rules:
        for name, index in rule.columns.items():
            if index in dropped:
                raise UsageError(f"--rule uses column {quoted(name)}, which --drop leaves out.")


def _require_label(dataset: Dataset, settings: Settings) -> Label:
    choice = choose_label(dataset, settings)
    if isinstance(choice, NoObviousLabel):
        raise choice.error()
    return choice
