"""Give longer gaps to a class whose short ones would round back to its real rows.

A fifth of the way from 2 visits to 3 is mostly 2 again. Where all numbers are such small counts,
many new rows would only repeat real ones.
"""

from dataclasses import replace

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.columns.numbers.precision import probe_rows
from cksmote_cli.core.interpolation import HALFWAY
from cksmote_cli.pipeline.new_rows import NewRows
from cksmote_cli.pipeline.plan import SamplingPlan

# A class's gaps reach halfway if over this share of a trial of its new rows repeat a real one.
MAX_REPEAT_SHARE = 0.1
TRIAL_ROWS = 500
# No trial is needed if a column is so fine that over this share of a few of its cells differ.
FINE_COLUMN_SHARE = 0.5


def with_gaps_that_move(plan: SamplingPlan) -> SamplingPlan:
    """Return the plan, with longer gaps for each class that a trial shows to need them."""
    class_plans, numbers = dict(plan.class_plans), plan.prepared.profile.numbers
    tried = [index for index, each in class_plans.items() if each.interpolation.gap_limit < HALFWAY]
    if not tried or not len(numbers) or any(map(_is_fine, numbers)):
        return plan
    new_rows = NewRows.for_samples(plan)
    for class_index in tried:
        n_new_rows, class_plan = int(plan.n_new_rows[class_index]), class_plans[class_index]
        rows = np.arange(0, n_new_rows, n_new_rows // TRIAL_ROWS + 1)
        _, n_repeats = new_rows.build_some(class_index, rows)
        if n_repeats > MAX_REPEAT_SHARE * len(rows):
            interpolation = replace(class_plan.interpolation, gap_limit=HALFWAY)
            class_plans[class_index] = replace(class_plan, interpolation=interpolation)
    return replace(plan, class_plans=class_plans)


def _is_fine(values: FloatArray) -> bool:
    probe = values[np.unique(probe_rows(len(values)))]
    return len(np.unique(probe)) > FINE_COLUMN_SHARE * len(probe)
