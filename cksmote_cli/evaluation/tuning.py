"""Plan the new rows with the settings as given, or as `--ratio auto` and `--tune` choose them."""

from dataclasses import dataclass, replace

from cksmote_cli import api
from cksmote_cli.options.declaration import as_arguments
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import TuneOptions
from cksmote_cli.options.value_types import AUTO
from cksmote_cli.pipeline.plan import PreparedTable, SamplingPlan
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.pipeline.split.holdout import refuse_own_output


@dataclass(frozen=True)
class ChosenPlan:
    """A plan, and the rows that were kept together on the way to it.

    `tuned_flags` make it again without a search. They are None if no search was asked for.
    """

    plan: SamplingPlan
    grouping: Grouping
    tuned_flags: str | None = None


def choose_plan(prepared: PreparedTable, method: MethodOptions, tuning: TuneOptions) -> ChosenPlan:
    """Return the plan of a table's new rows, after cross-validation if the options ask for it."""
    if tuning.tune or prepared.settings.ratio == AUTO:
        return _tuned_plan(prepared, method, tuning)
    return ChosenPlan(api.plan_new_rows(prepared, method), prepared.grouping)


def _tuned_plan(prepared: PreparedTable, method: MethodOptions, tuning: TuneOptions) -> ChosenPlan:
    """Choose the ratio under `--ratio auto`, and then the method's settings under `--tune`."""
    from cksmote_cli.evaluation.search import Search  # loads the classifiers

    search, flags = None, []
    if prepared.settings.ratio == AUTO:
        search = Search(prepared, tuning.cross_validation())
        ratio = search.choose_ratio(method)
        prepared = replace(prepared, settings=replace(prepared.settings, ratio=ratio))
        flags = ["--ratio", f"{ratio:g}"]
    plan = api.plan_new_rows(prepared, method)
    if tuning.tune:
        if plan.class_plans:
            search = search or Search(prepared, tuning.cross_validation())
            plan = search.choose_settings(plan)
        flags += as_arguments(plan.options, with_defaults=True)

    grouping = prepared.grouping
    if search is None:
        # There is nothing to tune, perhaps because the table is an output of ours.
        warnings = refuse_own_output(prepared.dataset, prepared.classes.label, prepared.settings)
    else:
        flag = "--tune" if tuning.tune else "--ratio auto"
        warnings = [f"{flag}: {each}" for each in search.warnings if each not in plan.warnings]
        # A split's grouping covers the whole table, and that of the folds only the training rows.
        if not prepared.n_held_out:
            grouping = search.grouping
    plan = replace(plan, warnings=tuple(dict.fromkeys([*plan.warnings, *warnings])))
    return ChosenPlan(plan, grouping, " ".join(flags))
