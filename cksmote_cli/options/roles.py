"""The names of the roles that a column can have. `columns/roles/` says what each one does."""

from enum import StrEnum


class Role(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ID = "id"
    CARRY = "carry"
    LABEL = "label"


# The option that pins each role. Its flag is the same word.
ROLE_OPTIONS = {
    Role.NUMBER: "numeric",
    Role.CATEGORY: "categorical",
    Role.ID: "id",
    Role.CARRY: "carry",
}
ROLE_FLAGS = {role: f"--{name}" for role, name in ROLE_OPTIONS.items()}
