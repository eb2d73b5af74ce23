"""What is known of a column once its role is decided."""

from dataclasses import dataclass

from cksmote_cli.columns.date_formats import DateFormat
from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.options.roles import Role


@dataclass(frozen=True)
class Column:
    """A column and its role. `reason` tells the user why it has that role.

    `notation` is set where the cells are read as numbers, whatever the role. `decimal_mark` also
    applies to labels and codes, when they are stored as numbers. `date_format` is set for a
    carried column whose dates can be read, and `is_weight` for one of sample weights.
    """

    index: int
    name: str
    role: Role
    reason: str
    notation: Notation | None = None
    decimal_mark: str = "."
    date_format: DateFormat | None = None
    is_weight: bool = False

    @property
    def holds_quantities(self) -> bool:
        """Whether the cells are amounts, so that 1.5 and 1.50 are one value and not two codes."""
        return self.role is Role.NUMBER or self.is_weight
