"""The formulas that can be found: weighted sums, and products of powers."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import FloatArray
from cksmote_cli.rules.equation import Equation, Values
from cksmote_cli.rules.rows import Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, format_number

# A coefficient such as 0.0166667 is written as a division by a whole number up to this.
MAX_DIVISOR = 1_000_000_000
_SAME = 1e-12  # relative


@dataclass(frozen=True)
class Formula(Equation):
    """An equation that is linear once `linearize` has been applied to every variable."""

    kind = "formula"

    coefficients: tuple[float, ...]
    constant: float

    @property
    def weights(self) -> dict[Variable, float]:
        """The size of each variable's coefficient, where the target's is 1."""
        return {self.target: 1.0} | dict(zip(self.terms, map(abs, self.coefficients), strict=True))

    @staticmethod
    @abstractmethod
    def linearize(values: FloatArray) -> FloatArray:
        """Return the values on the scale where the formula is linear."""

    @abstractmethod
    def fitted_constant(self, values: Values) -> float:
        """Return the constant that fits these values best, given the coefficients."""


class Sum(Formula):
    """target = constant + the sum of coefficient * term."""

    @staticmethod
    def linearize(values: FloatArray) -> FloatArray:
        return values

    def compute(self, values: Values) -> FloatArray:
        total = self.coefficients[0] * values[self.terms[0]] + self.constant
        for term, coefficient in zip(self.terms[1:], self.coefficients[1:], strict=True):
            total += coefficient * values[term]
        return total

    def _effect_of(
        self, term: Variable, change: FloatArray, values: Values, computed: FloatArray
    ) -> FloatArray:
        return abs(self.coefficients[self.terms.index(term)]) * change

    def fitted_constant(self, values: Values) -> float:
        return self.constant + _middle(values[self.target] - self.compute(values))

    def describe(self) -> str:
        parts = [
            (coefficient, _scaled(term.name, abs(coefficient)))
            for term, coefficient in zip(self.terms, self.coefficients, strict=True)
        ]
        if self.constant:
            parts.append((self.constant, format_number(abs(self.constant))))
        added = " + ".join(text for sign, text in parts if sign > 0) or "0"
        subtracted = "".join(f" - {text}" for sign, text in parts if sign < 0)
        return f"{self.target.name} = {added}{subtracted}"


class Product(Formula):
    """target = constant * the product of term ** coefficient."""

    @staticmethod
    def linearize(values: FloatArray) -> FloatArray:
        return np.asarray(np.log(np.abs(values)))

    def compute(self, values: Values) -> FloatArray:
        product = self.constant * values[self.terms[0]] ** self.coefficients[0]
        for term, exponent in zip(self.terms[1:], self.coefficients[1:], strict=True):
            product *= values[term] ** exponent
        return product

    def fitted_constant(self, values: Values) -> float:
        return self.constant * _middle(values[self.target] / self.compute(values))

    def describe(self) -> str:
        powers = [
            (exponent, _power(term.name, abs(exponent)))
            for term, exponent in zip(self.terms, self.coefficients, strict=True)
        ]
        multiplied = " * ".join(text for exponent, text in powers if exponent > 0)
        divided = "".join(f" / {text}" for exponent, text in powers if exponent < 0)
        start = _scaled(multiplied, self.constant) if multiplied else format_number(self.constant)
        return f"{self.target.name} = {start}{divided}"


def _middle(values: FloatArray) -> float:
    """Return the middle of the range that the values cover, apart from a few dirty ones."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return np.nan
    n_dirty = round(2 * MAX_DIRTY_SHARE * (len(finite) - 1))
    finite.partition([n_dirty, -1 - n_dirty])
    return float(finite[n_dirty] / 2 + finite[-1 - n_dirty] / 2)


def _scaled(name: str, factor: float) -> str:
    if factor == 1:
        return name
    divisor = 1 / factor
    if 1 < divisor <= MAX_DIVISOR and abs(divisor - round(divisor)) <= _SAME * divisor:
        return f"{name} / {round(divisor)}"
    return f"{format_number(factor)} * {name}"


def _power(name: str, exponent: float) -> str:
    return name if exponent == 1 else f"{name} ** {format_number(exponent)}"
