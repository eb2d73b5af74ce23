"""What is known of a column once its role is decided."""

from dataclasses import dataclass

from cksmote_cli.columns.numbers.notation import Notation
from cksmote_cli.options.roles import Role


@dataclass(frozen=True)
class Column:
    """A column and its role. `reason` tells the user why it has that role.

    `notation` is set where the cells are read as numbers, whatever the role. `decimal_mark` also
    applies to labels and codes, when they are stored as numbers.
    """

    index: int
    name: str
    role: Role
    reason: str
    notation: Notation | None = None
    decimal_mark: str = "."
