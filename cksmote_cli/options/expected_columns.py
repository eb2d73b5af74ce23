"""What the `[columns]` table of a config file says about the input's columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from cksmote_cli.options.roles import Role


class Contents(StrEnum):
    """What most of a column's filled cells are."""

    NUMBERS = "numbers"
    DATES = "dates"
    TEXT = "text"
    OTHER = "other"


@dataclass(frozen=True)
class ExpectedColumn:
    """Without a `role`, it is detected. Without `holds`, the column may hold anything."""

    role: Role | None = None
    holds: Contents | None = None


@dataclass(frozen=True)
class ExpectedColumns:
    """Every column that the input must have, and no other. `source` names the file."""

    source: str
    by_name: Mapping[str, ExpectedColumn]
