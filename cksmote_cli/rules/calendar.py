"""A date that is stored in parts must exist: there is no 30 February."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray
from cksmote_cli.columns.names import as_phrase
from cksmote_cli.rules.rows import Rows, Sample, Variable, same_values
from cksmote_cli.rules.rule import Rule

DAYS_IN_EVERY_MONTH = 28
DAYS_IN_LONGEST_MONTH = 31
_DAY = re.compile(r"\bday( of( the)? month)?\b")


@dataclass(frozen=True)
class DayInMonth(Rule):
    """A day after the 28th comes with its parent's month and year, which are the `other_parts`.

    A month that is text is always the parent's, so it is not among them.
    """

    kind = "calendar"

    day: Variable
    month_name: str
    other_parts: tuple[Variable, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.day, *self.other_parts)

    def describe(self) -> str:
        return f"{self.day.name} is a day that {self.month_name} has"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        same = [same_values(rows.values[each], parents.values[each]) for each in self.variables]
        return np.asarray(~(rows.values[self.day] > DAYS_IN_EVERY_MONTH) | np.all(same, axis=0))


def find_days_in_months(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    """Find columns that run from 1 to 31, named like another but for `day` and `month`."""
    variables = {as_phrase(variable.name): variable for variable in sample.variables}
    names = {as_phrase(factor.name): factor.name for factor in sample.factors}
    names |= {phrase: variable.name for phrase, variable in variables.items()}
    rules: list[Rule] = []
    for day, column in sample.value_counts.items():
        phrase, values = as_phrase(day.name), column.values
        month, year = _DAY.sub("month", phrase), _DAY.sub("year", phrase)
        if month == phrase or month not in names or day.decimals != 0 or not len(values):
            continue
        if values[0] >= 1 and DAYS_IN_EVERY_MONTH < values[-1] <= DAYS_IN_LONGEST_MONTH:
            other_parts = tuple(variables[part] for part in (month, year) if part in variables)
            rules.append(DayInMonth(day, names[month], other_parts))
    return rules
