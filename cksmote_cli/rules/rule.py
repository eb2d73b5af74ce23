"""What every kind of rule does, and how much evidence a rule needs."""

from abc import ABC, abstractmethod
from typing import ClassVar

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.rules.rows import Factor, Rows, Variable

# Real tables have a few dirty rows, so a rule may be broken by this share of the sample.
MAX_DIRTY_SHARE = 0.01
# A rule counts only if unrelated columns would break it in at least this many rows. Otherwise a
# small table would have rules by chance, and get only copies of its rows.
MIN_CHANCE_VIOLATIONS = 20
# And the real rows may break it at most this share as often as unrelated columns would.
MAX_SHARE_OF_CHANCE = 0.05


class Rule(ABC):
    """Something that real rows obey. `kind` names it in the report."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def variables(self) -> tuple[Variable, ...]:
        """The variables that take the parent's values where it is broken."""

    @property
    def inputs(self) -> tuple[Variable, ...]:
        """All the variables that it reads."""
        return self.variables

    @property
    def factors(self) -> tuple[Factor, ...]:
        """The factors that it reads."""
        return ()

    @property
    def result(self) -> Variable | None:
        """The variable that it computes from its others, if there is one."""
        return None

    @property
    def moved(self) -> Variable | None:
        """The variable that its repair can move beyond the two rows that a new row lies between."""
        return self.result

    @abstractmethod
    def describe(self) -> str:
        """Say what the rule is, in the table's own words."""

    @abstractmethod
    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        """Return which of the new `rows` obey it. `parents` has the parent of each."""

    def repair(self, rows: Rows, parents: Rows) -> dict[Variable, FloatArray]:
        """Return new values for the variables that it can put right."""
        return {}


def is_more_than_chance(n_violations: int, n_chance_violations: int, n_rows: int) -> bool:
    """Whether rows obey a relation, which they would break if its columns were unrelated.

    Two columns that are nearly always 0 agree in 99% of the rows, so the violations are compared
    with those of chance as well as with the rows.
    """
    return (
        n_chance_violations >= MIN_CHANCE_VIOLATIONS
        and n_violations <= MAX_DIRTY_SHARE * n_rows
        and n_violations <= MAX_SHARE_OF_CHANCE * n_chance_violations
    )


def format_number(value: float) -> str:
    """Write a number for a rule's description, without an exponent where that is short."""
    return f"{value + 0.0:.12g}"
