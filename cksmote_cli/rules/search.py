"""Find all the rules of a sample."""

from collections.abc import Callable, Sequence

import numpy as np

from cksmote_cli.rules.calendar import find_days_in_months
from cksmote_cli.rules.clock import find_clock_times
from cksmote_cli.rules.fixed_by_key import (
    find_fixed_by_factor,
    find_fixed_by_number,
    find_fixed_by_several_keys,
)
from cksmote_cli.rules.formula_search import find_formulas
from cksmote_cli.rules.known_values import find_known_values
from cksmote_cli.rules.order import find_orders
from cksmote_cli.rules.range_by_key import find_ranges_by_key
from cksmote_cli.rules.rows import Sample
from cksmote_cli.rules.rule import Rule
from cksmote_cli.rules.special_values import find_special_values
from cksmote_cli.rules.step import find_steps

# Given the sample and the rules found so far, a finder returns more rules.
Finder = Callable[[Sample, Sequence[Rule]], list[Rule]]

FINDERS: tuple[Finder, ...] = (
    find_special_values,
    find_steps,
    find_known_values,
    find_fixed_by_factor,
    find_formulas,
    find_fixed_by_number,
    find_fixed_by_several_keys,
    find_ranges_by_key,
    find_orders,
    find_days_in_months,
    find_clock_times,
)


def find_rules(sample: Sample, declared: Sequence[Rule]) -> list[Rule]:
    """Return the `declared` rules and all that are found and do not just say the same."""
    rules = list(declared)
    with np.errstate(all="ignore"):  # a missing or overflowing value fails a test by itself
        for finder in FINDERS:
            rules += finder(sample, rules)
    said = {rule.describe().replace(" ", "") for rule in declared}
    found = rules[len(declared) :]
    return [*declared, *(rule for rule in found if rule.describe().replace(" ", "") not in said)]
