"""Find the columns that a few others give, to within their rounding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cksmote_cli.options.rounding import to_significant_digits
from cksmote_cli.rules.equation import Values
from cksmote_cli.rules.fixed_by_key import copied_variables
from cksmote_cli.rules.formula import MAX_DIVISOR, Formula, Product, Sum
from cksmote_cli.rules.known_values import KnownValues
from cksmote_cli.rules.linear_relations import dependent_sets, robust_fit
from cksmote_cli.rules.rows import Sample, Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule, is_more_than_chance
from cksmote_cli.rules.special_values import special_values_of
from cksmote_cli.rules.step import step_of

# Formulas are sought among the first MAX_VARIABLES variables, and judged on JUDGED_ROWS rows.
MAX_VARIABLES = 1000
JUDGED_ROWS = 3000
# The search for a form ends after this many sets of columns have turned out to be no formula.
MAX_FAILED_SETS = 30
# A set is solved for at most this many of its members.
MAX_TARGETS = 4
# A set is first tried without the terms that have under these shares of the largest one's effect.
NEGLIGIBLE_EFFECTS = (1e-2, 1e-6)
# A formula needs this many rows for each of its terms.
ROWS_PER_TERM = 5
# Allowing for the rounding of the terms is lax, so unrelated columns must then fail this often.
MIN_CHANCE_FAILURE = 0.8
# Fitted coefficients are replaced by the simplest numbers within these shares of them, in turn,
# until the formula holds.
COEFFICIENT_TOLERANCES = (3e-2, 2e-3, 1e-4, 1e-6, 1e-9)
MAX_DIGITS = 12
# Rounding a target of few values, such as three years, lets many a fitted line pass. Unless its
# range has this many steps, the coefficients must be whole numbers or small divisors.
MIN_TARGET_STEPS = 10
MAX_SIMPLE_DIVISOR = 20
# A term that is nearly always 0 shows in this many rows at least.
MIN_RARE_TERM_ROWS = 3
# A formula is first tried on this many times the rows that may break it.
SCREENING_MULTIPLE = 4


def find_formulas(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    variables = sample.variables[:MAX_VARIABLES]
    if len(variables) < 2:
        return []
    matrix = sample.matrix(variables, JUDGED_ROWS)
    formulas: list[Formula] = []
    for form in (Sum, Product):
        # In logarithms, a multiple of another column only says the same again, with more rounding.
        multiples = _multiples_of_another(formulas)
        matrix = matrix[[variable not in multiples for variable in variables]]
        variables = [variable for variable in variables if variable not in multiples]
        failed: set[frozenset[Variable]] = set()
        for columns in dependent_sets(form.linearize(matrix)):
            members, rules = [variables[column] for column in columns], [*found, *formulas]
            if frozenset(members) in failed or _is_explained(members, rules):
                continue
            formula = _best_formula(form, members, sample, rules)
            if formula:
                formulas.append(formula)
            else:
                failed.add(frozenset(members))
                if len(failed) >= MAX_FAILED_SETS:
                    break
    return list(formulas)


def _multiples_of_another(sums: Sequence[Formula]) -> set[Variable]:
    """Return the results that are a fixed multiple of one other variable, as a tax is."""
    terms_of = {each.target: each.terms for each in sums if not each.constant}

    def sources(variable: Variable) -> set[Variable]:
        if variable not in terms_of:
            return {variable}
        return set().union(*map(sources, terms_of[variable]))

    return {target for target in terms_of if len(sources(target)) == 1}


def _is_explained(members: list[Variable], rules: Sequence[Rule]) -> bool:
    """Whether a rule already gives the last member from some of the others."""
    return any(
        rule.result and members[-1] in rule.variables and set(rule.variables) <= set(members)
        for rule in rules
    )


def _best_formula(
    form: type[Formula], members: list[Variable], sample: Sample, rules: Sequence[Rule]
) -> Formula | None:
    """Solve a dependent set for the member that new rows should compute, if the set is exact."""
    targets = _possible_targets(members, rules)
    if not targets or _is_explained(members, rules):
        return None
    matrix = sample.matrix(members, sample.n_rows)
    matrix = matrix[:, ~np.isnan(matrix).any(axis=0)][:, :JUDGED_ROWS]
    if matrix.shape[1] < ROWS_PER_TERM * len(members):
        return None
    values = dict(zip(members, matrix, strict=True))
    # Even with its coefficients as they are fitted, a true formula gives most rows.
    relation = _fit(form, members[-1], values)
    if relation is None or _is_a_mere_multiple(relation) or not _gives_most_rows(relation, values):
        return None
    effects = _relative_effects(relation, values)
    shorter_sets = [
        tuple(member for member in members if effects[member] >= negligible)
        for negligible in NEGLIGIBLE_EFFECTS
    ]
    for needed in dict.fromkeys(shorter_sets):
        if 1 < len(needed) < len(members) and (
            shorter := _best_formula(form, list(needed), sample, rules)
        ):
            return shorter

    targets.sort(key=lambda target: _unsuitability(target, relation, values, rules))
    fits = (fit for target in targets[:MAX_TARGETS] if (fit := _fit(form, target, values)))
    tried = []
    for simple in (simple for fit in fits for simple in _simplified(fit, values)):
        exact = replace(simple, terms_are_rounded=False)
        if _is_obeyed(exact, values):
            return _with_rare_terms(exact, sample)
        tried.append(simple)
    for rounded in tried:  # these allow for the rounding of their terms
        if _is_obeyed(rounded, values):
            return _with_rare_terms(rounded, sample)
    return None


def _is_a_mere_multiple(relation: Formula) -> bool:
    """Whether a product says that one column is a multiple of another, which is a sum's to say.

    A power such as 1.00001 would only pass off real differences as rounding.
    """
    exponent, *others = relation.coefficients
    is_linear = not others and abs(exponent - 1) <= max(COEFFICIENT_TOLERANCES)
    return isinstance(relation, Product) and is_linear


def _relative_effects(relation: Formula, values: Values) -> dict[Variable, float]:
    """Return how much each variable matters, as a share of the one that matters most."""
    effects = {}
    for variable, weight in relation.weights.items():
        linear = relation.linearize(values[variable])
        effects[variable] = weight * float(np.ptp(linear[np.isfinite(linear)]))
    largest = max(effects.values()) or 1.0
    return {variable: effect / largest for variable, effect in effects.items()}


def _possible_targets(members: list[Variable], rules: Sequence[Rule]) -> list[Variable]:
    """Return the members that are free to change, and on which no other member depends."""
    taken = copied_variables(rules) | {rule.result for rule in rules}
    depended_on: set[Variable] = set()
    pending = list(members)
    while pending:
        variable = pending.pop()
        for rule in rules:
            if rule.result == variable:
                pending += set(rule.variables) - {variable} - depended_on
                depended_on |= set(rule.variables)
    return [each for each in members if each.is_interpolated and each not in taken | depended_on]


def _unsuitability(
    target: Variable, relation: Formula, values: Values, rules: Sequence[Rule]
) -> tuple[float, bool, bool, float]:
    """Return a sort key that puts the best member to compute first.

    That is the one with the finest steps, as its rounding then disturbs no other member. Among
    equals, it is free to take any value, and it varies most.
    """
    weight, cells = relation.weights[target], values[target]
    step = step_of(rules, target) * target.resolution
    effect_of_step = relation.linearize(np.abs(cells) + step) - relation.linearize(np.abs(cells))
    linear = relation.linearize(cells)
    is_finite = np.isfinite(linear)
    return (
        to_significant_digits(float(weight * np.median(effect_of_step[is_finite])), 1),
        any(isinstance(rule, KnownValues) and rule.variable == target for rule in rules),
        bool(special_values_of(rules, target)),
        -weight * float(linear[is_finite].std()),
    )


def _fit(form: type[Formula], target: Variable, values: Values) -> Formula | None:
    """Fit `target` on the other variables. It takes enough rows that are not 0 for a product."""
    terms = tuple(sorted((each for each in values if each != target), key=lambda each: each.column))
    linear = form.linearize(np.array([values[variable] for variable in (*terms, target)]))
    linear = linear[:, np.isfinite(linear).all(axis=0)]
    if linear.shape[1] < ROWS_PER_TERM * len(linear):
        return None
    coefficients = robust_fit(linear[:-1], linear[-1]).coefficients
    if form is Product:  # a negative number has only whole powers
        has_negatives = [(values[term] < 0).any() for term in terms]
        coefficients = np.where(has_negatives, np.rint(coefficients), coefficients)
    formula = form(
        target, terms, terms_are_rounded=True, coefficients=tuple(coefficients.tolist()), constant=1
    )
    return replace(formula, constant=formula.fitted_constant(values))


def _simplified(fit: Formula, values: Values) -> Iterator[Formula]:
    """Yield the formula with ever less simple coefficients and constants."""
    candidates = [
        tuple(_simplest_near(coefficient, tolerance) for coefficient in fit.coefficients)
        for tolerance in COEFFICIENT_TOLERANCES
    ]
    for coefficients in dict.fromkeys(candidates):
        formula = replace(fit, coefficients=coefficients)
        fitted = formula.fitted_constant(values)
        if not _gives_most_rows(replace(formula, constant=fitted), values):
            continue
        simple = [_simplest_near(fitted, tolerance) for tolerance in COEFFICIENT_TOLERANCES]
        for constant in dict.fromkeys([0.0, *simple]):
            yield replace(formula, constant=constant)


def _simplest_near(value: float, tolerance: float) -> float:
    """Return the nearby number of fewest digits, or one that divides by a whole number."""
    divisor = round(1 / value) if 1 / MAX_DIVISOR <= abs(value) < 1 else 0
    for digits in range(1, MAX_DIGITS):
        candidates = [to_significant_digits(value, digits)]
        if divisor and to_significant_digits(divisor, digits) == divisor:
            candidates.append(1 / divisor)
        for candidate in candidates:
            if abs(candidate - value) <= tolerance * abs(value):
                return candidate
    return value


def _with_rare_terms(formula: Formula, sample: Sample) -> Formula:
    """Add the terms that explain a sum's exceptions, such as a fee that is nearly always 0."""
    values = sample.rows.values
    while isinstance(formula, Sum):
        error = values[formula.target] - formula.compute(values)
        exceptions = np.flatnonzero(~formula.agrees(values) & np.isfinite(error))
        if len(exceptions) < MIN_RARE_TERM_ROWS:
            break
        for term in sample.variables:
            if term in formula.variables:
                continue
            ratio = np.median(error[exceptions] / values[term][exceptions])
            if not np.isfinite(ratio) or np.count_nonzero(values[term]) > 2 * len(exceptions):
                continue
            longer = replace(
                formula,
                terms=(*formula.terms, term),
                coefficients=(*formula.coefficients, to_significant_digits(float(ratio), 3)),
            )
            if np.count_nonzero(~longer.agrees(values) & np.isfinite(error)) <= len(exceptions) / 2:
                formula = longer
                break
        else:
            break
    return formula


def _hides_small_differences(formula: Formula, values: Values) -> bool:
    """Whether a sum fits only by passing off real differences of a unit or so as rounding.

    If high - low is 0 or 1, then neither high = low + 0.5 nor high = low is a rule.
    """
    decimals = {variable.decimals for variable in formula.variables}
    is_inexact = any(variable.relative_error for variable in formula.variables)
    if not isinstance(formula, Sum) or len(decimals) > 1 or None in decimals or is_inexact:
        return False
    whole = np.rint(formula.coefficients)
    spans = [np.ptp(values[term]) for term in formula.terms]
    fractional_effect = np.abs(formula.coefficients - whole) @ spans
    if fractional_effect > formula.target.resolution:
        return False
    is_off_grid = formula.target.rounded(np.array(formula.constant)) != formula.constant
    is_copy = whole.tolist() == [1]  # equal numbers are rounded alike
    return bool(fractional_effect or is_off_grid or (is_copy and formula.terms_are_rounded))


def _is_fitted_to_few_values(formula: Formula, values: Values) -> bool:
    if np.ptp(values[formula.target]) >= MIN_TARGET_STEPS * formula.target.resolution:
        return False
    divisors = [1 / divisor for divisor in range(2, MAX_SIMPLE_DIVISOR + 1)]
    return not all(each % 1 == 0 or abs(each) in divisors for each in formula.coefficients)


def _is_obeyed(formula: Formula, values: Values) -> bool:
    if _hides_small_differences(formula, values) or _is_fitted_to_few_values(formula, values):
        return False
    n_rows = len(values[formula.target])
    # Most candidates are wrong in nearly every row, which their first rows show.
    n_allowed = int(MAX_DIRTY_SHARE * n_rows)
    first_rows = {
        variable: cells[: SCREENING_MULTIPLE * (n_allowed + 1)]
        for variable, cells in values.items()
    }
    if _count_violations(formula, first_rows) > n_allowed:
        return False
    shuffled = {**values, formula.target: np.roll(values[formula.target], 1)}
    n_chance_violations = _count_violations(formula, shuffled)
    if formula.terms_are_rounded and n_chance_violations < MIN_CHANCE_FAILURE * n_rows:
        return False
    return is_more_than_chance(_count_violations(formula, values), n_chance_violations, n_rows)


def _gives_most_rows(formula: Formula, values: Values) -> bool:
    return _count_violations(formula, values) <= len(values[formula.target]) / 2


def _count_violations(formula: Formula, values: Values) -> int:
    """Count the rows that disagree. One that divides by 0 has whatever value its owner chose."""
    is_defined = np.ones(len(values[formula.target]), bool)
    if isinstance(formula, Product):
        for term, exponent in zip(formula.terms, formula.coefficients, strict=True):
            if exponent < 0:
                is_defined &= values[term] != 0
    return int(np.count_nonzero(~formula.agrees(values) & is_defined))
