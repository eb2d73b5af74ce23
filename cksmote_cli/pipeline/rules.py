"""Learn a table's rules from its sample, and apply them to blocks of new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.column import Column
from cksmote_cli.columns.new_cells.protocol import Steps
from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted
from cksmote_cli.options.roles import Role
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.profile import Profile
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.rules.declared import declare
from cksmote_cli.rules.enforce import Bounds, enforce, in_repair_order
from cksmote_cli.rules.expression import ParsedRule, parse_rule
from cksmote_cli.rules.reader import RowReader
from cksmote_cli.rules.rows import Rows, Sample, Variable
from cksmote_cli.rules.rule import Rule
from cksmote_cli.rules.search import find_rules
from cksmote_cli.rules.special_values import SpecialValues, special_values_of
from cksmote_cli.tables.table import Table


@dataclass(frozen=True)
class DeclaredRule:
    """A rule as the user wrote it, and the column for each name in it."""

    parsed: ParsedRule
    columns: dict[str, int]


@dataclass(frozen=True)
class TableRules:
    """The rules of a table, and the reader of what they are about. With no rules there is none."""

    rules: Sequence[Rule] = ()
    reader: RowReader | None = None

    @property
    def special_values(self) -> dict[int, FloatArray]:
        """The values that interpolation must leave alone, by column."""
        return {
            rule.variable.column: np.array(rule.values)
            for rule in self.rules
            if isinstance(rule, SpecialValues)
        }


def parse_declared_rules(table: Table, settings: Settings) -> list[DeclaredRule]:
    """Parse each `--rule` and find its columns, which needs none of the table's rows."""
    return [
        DeclaredRule(parsed, {name: table.column_index(name, "--rule") for name in parsed.names})
        for parsed in map(parse_rule, settings.rules or ())
    ]


def learn_rules(
    sample: TableSample, profile: Profile, declared: Sequence[DeclaredRule], settings: Settings
) -> TableRules:
    """Check the `declared` rules against the sample, and search it for more."""
    searches = not (settings.no_rules or settings.preset == "paper") and len(profile.numbers) > 0
    if not searches and not declared:
        return TableRules()
    reader = RowReader(profile.columns, sample.cells, profile.numbers)
    rules = []
    for rule in declared:
        variables = {
            name: _variable(reader, profile.columns[index]) for name, index in rule.columns.items()
        }
        row_numbers, checks = sample.positions + 1, not settings.rules_are_checked
        rules.append(
            declare(rule.parsed, variables, reader.sample_rows(), row_numbers, checks=checks)
        )
    if searches:
        rows = reader.sample_rows()
        categories = [
            factor for factor in rows.levels if profile.columns[factor.column].role is Role.CATEGORY
        ]
        rules = find_rules(Sample(rows, sample.row_classes, categories), rules)
    return TableRules(rules, reader)


def _variable(reader: RowReader, column: Column) -> Variable:
    variable = reader.variable_of(column)
    if variable is None:
        if column.role in (Role.LABEL, Role.ID):
            reason = f"is the {column.role}"
        elif column.role is Role.NUMBER:
            reason = "has numbers of over 15 digits"
        else:
            reason = "holds no numbers of up to 15 digits, and no readable dates"
        raise UsageError(f"--rule cannot use column {quoted(column.name)}, which {reason}.")
    return variable


@dataclass(frozen=True)
class Enforcer:
    """Applies the rules to new rows. `real` has the growing classes' rows as the rules see them."""

    real: Rows
    rules_by_class: dict[int, list[Rule]]

    @classmethod
    def of(
        cls, table_rules: TableRules, cells: pa.RecordBatch, class_rows: Mapping[int, IntArray]
    ) -> "Enforcer | None":
        """Return None if no rule can change a cell. `cells` are in the input's own types."""
        rules = in_repair_order(
            [rule for rule in table_rules.rules if any(v.is_interpolated for v in rule.variables)]
        )
        if not rules or table_rules.reader is None:
            return None
        real = table_rules.reader.read(
            cells,
            variables=dict.fromkeys(variable for rule in rules for variable in rule.inputs),
            factors=dict.fromkeys(factor for rule in rules for factor in rule.factors),
        )
        moved = dict.fromkeys(rule.moved for rule in rules if rule.moved is not None)
        rules_by_class = {}
        for class_index, rows in class_rows.items():
            bounds = [
                Bounds.around(
                    variable, real.values[variable][rows], special_values_of(rules, variable)
                )
                for variable in moved
            ]
            rules_by_class[class_index] = [*rules, *bounds]
        return cls(real, rules_by_class)

    def apply(self, steps: Steps, values: Mapping[int, FloatArray]) -> None:
        """Change the interpolated `values` of a block. NaN stands for the parent's cell."""
        parents = self.real.take(steps.parent)
        new = dict(parents.values)
        interpolated = [variable for variable in new if variable.is_interpolated]
        for variable in interpolated:
            new[variable] = given = values[variable.column]
            if (is_copied := np.isnan(given)).any():
                new[variable] = np.where(is_copied, parents.values[variable], given)
        final = enforce(self.rules_by_class[steps.class_index], Rows(new, parents.levels), parents)
        changes = {
            variable: np.flatnonzero(final[variable] != new[variable])
            for variable in interpolated
            if final[variable] is not new[variable]
        }
        for variable, rows in changes.items():
            changed = final[variable][rows]
            is_parents = changed == parents.values[variable][rows]
            values[variable.column][rows] = np.where(is_parents, np.nan, changed)
