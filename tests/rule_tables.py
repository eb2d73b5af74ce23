"""Hand columns of NumPy values straight to the rules, without a file in between."""

from dataclasses import replace

import numpy as np

from cksmote_cli.rules.digits import relative_error
from cksmote_cli.rules.enforce import enforce, in_repair_order
from cksmote_cli.rules.rows import Factor, Rows, Sample, Variable
from cksmote_cli.rules.search import find_rules
from cksmote_cli.rules.special_values import special_values_of


def decimals_of(values):
    filled = values[~np.isnan(values)]
    return next((d for d in range(9) if (np.round(filled, d) == filled).all()), None)


def sample_of(**columns):
    """Columns of text are factors, and all others are interpolated."""
    values, levels = {}, {}
    for index, (name, cells) in enumerate(columns.items()):
        cells = np.asarray(cells)
        if cells.dtype.kind == "U":
            levels[Factor(name, index)] = np.unique(cells, return_inverse=True)[1]
        else:
            cells = cells.astype(float)
            variable = Variable(name, index, True, decimals_of(cells))
            error = relative_error(cells, variable.resolution)
            values[replace(variable, relative_error=error)] = cells
    return Sample(Rows(values, levels), np.zeros(len(cells), int), list(levels))


def found(kind=None, **columns):
    """The descriptions of the rules of one kind, or of all kinds."""
    rules = find_rules(sample_of(**columns), [])
    return [rule.describe() for rule in rules if kind in (None, rule.kind)]


def new_rows(n_rows=2000, **columns):
    """Rows between random pairs of rows, after the rules that are found. Also their parents."""
    sample, rng = sample_of(**columns), np.random.default_rng(0)
    rules = find_rules(sample, [])
    parent_rows, other_rows = rng.integers(sample.n_rows, size=(2, n_rows))
    parents, others, gap = (
        sample.rows.take(parent_rows),
        sample.rows.take(other_rows),
        rng.random(n_rows) / 2,
    )
    between = {}
    for variable, start in parents.values.items():
        end, special = others.values[variable], special_values_of(rules, variable)
        stays = np.isnan(end) | np.isin(start, special) | np.isin(end, special)
        between[variable] = np.where(stays, start, variable.rounded(start + gap * (end - start)))
    made = enforce(in_repair_order(rules), Rows(between, parents.levels), parents)
    names = {
        factor.name: np.unique(columns[factor.name])[codes]
        for factor, codes in parents.levels.items()
    }
    return (
        {variable.name: values for variable, values in made.items()} | names,
        {variable.name: values for variable, values in parents.values.items()},
    )
