"""Rules that compute one variable from others, whether they were found or declared."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.rows import Rows, Variable, same_values
from cksmote_cli.rules.rule import Rule

Values = Mapping[Variable, FloatArray]

# A rounded result is off by up to half its last decimal. The rest allows for a fitted coefficient.
RESULT_ROUNDING = 0.55
# Arithmetic on doubles is off by up to this share.
DOUBLE_ERROR = 1e-11
# A result with a fixed number of decimals has been rounded since, and is off only by this share.
_STORAGE_ERROR = 1e-15


@dataclass(frozen=True)
class Equation(Rule):
    """`target` = a function of `terms`, to within the target's rounding.

    With `terms_are_rounded`, the target was computed before the terms were rounded, so their
    rounding is allowed for too.
    """

    target: Variable
    terms: tuple[Variable, ...]
    terms_are_rounded: bool

    @abstractmethod
    def compute(self, values: Values) -> FloatArray:
        """Return the function of the terms, which is not finite where it is undefined."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.target, *self.terms)

    @property
    def result(self) -> Variable | None:
        return self.target if self.target.is_interpolated else None

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        """A parent that breaks the equation passes on its own cells, and so its discrepancy.

        New terms are exact, so a new row gets no allowance for their rounding.
        """
        is_missing = np.isnan(rows.values[self.target])
        is_exact = self._is_within_rounding(rows.values[self.target], self.compute(rows.values))
        return is_missing | (is_exact & self.agrees(parents.values))

    def repair(self, rows: Rows, parents: Rows) -> dict[Variable, FloatArray]:
        if self.result is None:
            return {}
        computed = self.target.rounded(self.compute(rows.values))
        parent = parents.values[self.target]
        has_parents_terms = np.ones(len(parent), bool)
        for term in self.terms:
            has_parents_terms &= same_values(rows.values[term], parents.values[term])
        keeps_parents = has_parents_terms | ~np.isfinite(computed) | np.isnan(parent)
        return {self.target: np.where(keeps_parents, parent, computed)}

    def agrees(self, values: Values) -> BoolArray:
        """Return where the target is what the terms give. With a missing cell, it is not."""
        computed = self.compute(values)
        agrees = self._is_within_rounding(values[self.target], computed)
        if self.terms_are_rounded:
            error = np.abs(values[self.target] - computed)
            rows = np.flatnonzero(~agrees & np.isfinite(error))
            doubtful = {term: values[term][rows] for term in self.terms}
            agrees[rows] = error[rows] <= self._tolerance_with_terms(doubtful, computed[rows])
        return agrees

    def _is_within_rounding(self, target: FloatArray, computed: FloatArray) -> BoolArray:
        tolerance = RESULT_ROUNDING * self.target.resolution + _relative_error(
            self.target, computed
        )
        return np.asarray((np.abs(target - computed) <= tolerance) & np.isfinite(computed))

    def _tolerance_with_terms(self, values: Values, computed: FloatArray) -> FloatArray:
        """Allow a whole last decimal of the target, and the effect of each term's rounding."""
        tolerance = self.target.resolution + _relative_error(self.target, computed)
        for term in self.terms:
            rounding = term.resolution / 2 + _relative_error(term, values[term])
            tolerance += self._effect_of(term, rounding, values, computed)
        return np.asarray(tolerance)

    def _effect_of(
        self, term: Variable, change: FloatArray, values: Values, computed: FloatArray
    ) -> FloatArray:
        """Return how far the `computed` result moves when one term rises by `change`."""
        moved = self.compute({**values, term: values[term] + change})
        return np.asarray(np.nan_to_num(np.abs(moved - computed), posinf=0))


def _relative_error(variable: Variable, values: FloatArray) -> FloatArray:
    """Return how far values of this size may be off, beyond the variable's last decimal."""
    least = DOUBLE_ERROR if variable.decimals is None else _STORAGE_ERROR
    return np.asarray(max(variable.relative_error, least) * np.abs(values))
