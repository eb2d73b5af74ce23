"""The module of each role."""

from cksmote_cli.columns.roles import carry, category, id, label, number
from cksmote_cli.columns.roles.protocol import RoleModule
from cksmote_cli.options.roles import Role

# A row's coordinates come in this order.
ROLE_MODULES: dict[Role, RoleModule] = {
    Role.NUMBER: number,
    Role.CATEGORY: category,
    Role.ID: id,
    Role.CARRY: carry,
    Role.LABEL: label,
}
