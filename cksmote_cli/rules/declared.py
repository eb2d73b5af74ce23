"""Rules that the user declares with `--rule`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.errors import DataError
from cksmote_cli.messages import quoted
from cksmote_cli.rules.equation import DOUBLE_ERROR, Equation, Values
from cksmote_cli.rules.expression import Expression, Name, ParsedRule, evaluate, names_in
from cksmote_cli.rules.rows import Rows, Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule, format_number

DECLARED = "declared"
# For each comparison, the signs of left - right that satisfy it.
_ALLOWED_SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


@dataclass(frozen=True, eq=False)
class DeclaredEquation(Equation):
    """`column = arithmetic`, which computes the column."""

    kind = DECLARED

    text: str
    expression: Expression
    columns: Mapping[str, Variable]

    def describe(self) -> str:
        return self.text

    def compute(self, values: Values) -> FloatArray:
        return np.asarray(evaluate(self.expression, lambda name: values[self.columns[name]]))


@dataclass(frozen=True, eq=False)
class DeclaredCondition(Rule):
    """Any other comparison. It says nothing about a row in which one of its cells is missing."""

    kind = DECLARED

    parsed: ParsedRule
    columns: Mapping[str, Variable]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(self.columns.values()))

    def describe(self) -> str:
        return self.parsed.text

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        return self.agrees(rows.values) | ~_is_complete(self, rows.values)

    def agrees(self, values: Values) -> BoolArray:
        def values_of(name: str) -> FloatArray:
            return values[self.columns[name]]

        sides = [evaluate(side, values_of) for side in self.parsed.sides]
        agrees = np.ones(len(values[self.variables[0]]), bool)
        for (left, right), comparison in zip(pairwise(sides), self.parsed.comparisons, strict=True):
            # 0.1 + 0.2 is 0.3, although not in floating point.
            is_equal = np.isclose(left, right, rtol=DOUBLE_ERROR, atol=0)
            sign = np.where(is_equal, 0, np.sign(left - right))
            agrees &= np.isin(sign, _ALLOWED_SIGNS[comparison])
        return agrees


def declare(
    parsed: ParsedRule,
    columns: Mapping[str, Variable],
    sample: Rows,
    row_numbers: IntArray,
    *,
    checks: bool = True,
) -> Rule:
    """Return the rule, or raise `DataError` if the real rows of the `sample` do not obey it.

    `columns` has the variable for each name in the rule. `row_numbers` are for the message.
    Without `checks`, the rule is known to hold in a table of which these rows are a part.
    """
    rule = _as_equation(parsed, columns) or DeclaredCondition(parsed, columns)
    is_complete = _is_complete(rule, sample.values)
    n_rows = int(is_complete.sum())
    if checks and not n_rows:
        raise DataError(
            f"--rule {quoted(parsed.text)} cannot be checked: no row has all its cells."
        )
    with np.errstate(all="ignore"):
        violations = np.flatnonzero(is_complete & ~rule.agrees(sample.values))
        if isinstance(rule, Equation) and len(violations) > MAX_DIRTY_SHARE * n_rows:
            rule = replace(rule, terms_are_rounded=True)
            violations = np.flatnonzero(is_complete & ~rule.agrees(sample.values))
    if checks and len(violations) > MAX_DIRTY_SHARE * n_rows:
        first = violations[0]
        cells = ", ".join(
            f"{quoted(variable.name)} is {format_number(sample.values[variable][first])}"
            for variable in rule.variables
        )
        raise DataError(
            f"The table breaks --rule {quoted(parsed.text)} in {len(violations):,} of "
            f"{n_rows:,} rows checked.\nIn row {row_numbers[first]:,}, {cells}."
        )
    return rule


def _as_equation(parsed: ParsedRule, columns: Mapping[str, Variable]) -> DeclaredEquation | None:
    """Return an equation if one side of an `=` is a column that the other side does not use."""
    if parsed.comparisons != ("=",):
        return None
    for target, expression in (parsed.sides, parsed.sides[::-1]):
        used = names_in(expression)
        terms = tuple(dict.fromkeys(columns[name] for name in parsed.names if name in used))
        if isinstance(target, Name) and terms and columns[target.name] not in terms:
            return DeclaredEquation(
                target=columns[target.name],
                terms=terms,
                terms_are_rounded=False,
                text=parsed.text,
                expression=expression,
                columns=columns,
            )
    return None


def _is_complete(rule: Rule, values: Values) -> BoolArray:
    return np.asarray(~np.isnan([values[variable] for variable in rule.variables]).any(axis=0))
