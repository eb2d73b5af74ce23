"""Pairs of columns of which one never exceeds the other, such as paid <= loan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.fixed_by_key import copied_variables
from cksmote_cli.rules.rows import Rows, Sample, Variable
from cksmote_cli.rules.rule import Rule, is_more_than_chance

# All pairs of the first MAX_VARIABLES variables are tried on a few rows, of which one may be dirty.
MAX_VARIABLES = 1000
SCREENING_ROWS = 64
# At most this many of the pairs that pass are then judged, on this many rows.
MAX_JUDGED_PAIRS = 1000
JUDGED_ROWS = 2000


@dataclass(frozen=True)
class Order(Rule):
    kind = "order"

    lower: Variable
    upper: Variable

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.lower, self.upper)

    def describe(self) -> str:
        return f"{self.lower.name} <= {self.upper.name}"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        return np.asarray(~(rows.values[self.lower] > rows.values[self.upper]))


def find_orders(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    variables = sample.variables[:MAX_VARIABLES]
    if len(variables) < 2:
        return []
    copied = copied_variables(found)
    changes = np.array([each.is_interpolated and each not in copied for each in variables])
    values = sample.matrix(variables, JUDGED_ROWS)

    # Comparing each row with another row shows how often unrelated columns would break the order.
    first_rows = values[:, :SCREENING_ROWS]
    n_above = _count_above(first_rows, first_rows)
    is_candidate = (n_above <= 1) & (changes | changes[:, None])
    np.fill_diagonal(is_candidate, False)
    if not is_candidate.any():
        return []
    n_above_by_chance = _count_above(first_rows, np.roll(first_rows, 1, axis=1))
    is_candidate &= n_above_by_chance > n_above
    lowers, uppers = np.nonzero(is_candidate)
    likeliest = np.argsort(-n_above_by_chance[lowers, uppers], kind="stable")[:MAX_JUDGED_PAIRS]

    is_ordered = np.zeros_like(is_candidate)
    for lower, upper in zip(lowers[likeliest], uppers[likeliest], strict=True):
        is_ordered[lower, upper] = _is_ordered(values[lower], values[upper])
    is_ordered &= ~is_ordered.T  # equal columns are a formula
    is_complete = np.asarray(~np.isnan(values).any(axis=1))
    is_needed = is_ordered & ~_follows_from_others(is_ordered, is_complete)
    return [Order(variables[lower], variables[upper]) for lower, upper in np.argwhere(is_needed)]


def _count_above(lowers: FloatArray, uppers: FloatArray) -> np.typing.NDArray[np.int8]:
    """Count the rows in which each of the (variables, n) `lowers` exceeds each of the `uppers`."""
    counts = np.zeros((len(lowers), len(uppers)), np.int8)
    for lower, upper in zip(lowers.T, np.ascontiguousarray(uppers.T), strict=True):
        counts += (lower[:, None] > upper).view(np.int8)
    return counts


def _is_ordered(lower: FloatArray, upper: FloatArray) -> bool:
    is_filled = ~(np.isnan(lower) | np.isnan(upper))
    lower, upper = lower[is_filled], upper[is_filled]
    return is_more_than_chance(
        n_violations=int(np.count_nonzero(lower > upper)),
        n_chance_violations=int(np.count_nonzero(lower[1:] > upper[:-1])),
        n_rows=len(lower),
    )


def _follows_from_others(is_ordered: BoolArray, is_complete: BoolArray) -> BoolArray:
    """Return where a <= c follows from a <= b and b <= c, for a b that is never missing."""
    is_middle = is_complete & is_ordered.any(axis=0) & is_ordered.any(axis=1)
    links = is_ordered.astype(np.float32)
    return np.asarray(links[:, is_middle] @ links[is_middle] > 0)
