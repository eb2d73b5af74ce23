"""Numbers that other columns fix: a patient's year of birth, or the week of a day and month."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.grouping import stable_order
from cksmote_cli.rules import keys
from cksmote_cli.rules.keys import Key
from cksmote_cli.rules.known_values import is_discrete
from cksmote_cli.rules.rows import Factor, Rows, Sample, Variable, same_values
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule, is_more_than_chance

# Up to this many keys can fix a number together.
MAX_KEYS = 3
# A key is a step toward fixing a number if it cuts the share of pairs that differ to this.
FIRST_KEY_GAIN = 0.9
LATER_KEY_GAIN = 0.5
# Combinations are tried on this many rows, and among this many keys, for this many numbers.
COMBINATION_ROWS = 2000
MAX_COMBINED_KEYS = 40
MAX_COMBINED_VARIABLES = 8
# Keys that are combined have at most this many levels, as the weeks of a year do.
MAX_COMBINED_LEVELS = 60
# A combination must leave this share of the rows in a group with an earlier row. Enough keys tell
# all rows apart, and then fix anything.
MIN_PAIRED_SHARE = 0.25


@dataclass(frozen=True)
class FixedByKey(Rule):
    """The variable is copied from the parent, and so are the number columns among the keys."""

    kind = "fixed by key"

    variable: Variable
    keys: tuple[Key, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self.variable, *keys.key_variables(self.keys))

    @property
    def factors(self) -> tuple[Factor, ...]:
        return keys.key_factors(self.keys)

    def describe(self) -> str:
        return f"{self.variable.name} is fixed by {' and '.join(key.name for key in self.keys)}"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        same = [same_values(rows.values[each], parents.values[each]) for each in self.variables]
        return np.asarray(np.all(same, axis=0))

    def repair(self, rows: Rows, parents: Rows) -> dict[Variable, FloatArray]:
        return {variable: parents.values[variable] for variable in self.variables}


@dataclass(frozen=True)
class _Pairs:
    """How a number compares within pairs of rows that share a group."""

    n_pairs: int
    n_different: int

    @property
    def share_different(self) -> float:
        return self.n_different / max(self.n_pairs, 1)

    def show_it_fixed(self, chance_of_difference: float) -> bool:
        """A dirty row spoils two pairs, so two differences count as one violation."""
        n_by_chance = int(chance_of_difference * self.n_pairs)
        return is_more_than_chance(self.n_different // 2, n_by_chance // 2, self.n_pairs)


def copied_variables(rules: Sequence[Rule]) -> set[Variable]:
    """Return the variables that `rules` always copy from the parent."""
    return {each for rule in rules if isinstance(rule, FixedByKey) for each in rule.variables}


def find_fixed_by_factor(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    """Find the numbers that one copied column fixes."""
    return _fixed_by_one_key(sample, found, keys.factor_keys(sample))


def find_fixed_by_number(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    """Find the numbers that another number column fixes, by no formula that was found."""
    return _fixed_by_one_key(sample, found, keys.value_keys(sample))


def find_fixed_by_several_keys(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    """Find the discrete numbers that a few keys fix together, adding the best key each time."""
    discrete = {each for each, column in sample.value_counts.items() if is_discrete(column)}
    variables = [each for each in _unexplained(sample, found) if each in discrete]
    candidates = keys.factor_keys(sample) + keys.value_keys(sample, MAX_COMBINED_LEVELS)
    groups = {key: key.groups(sample.rows)[:COMBINATION_ROWS] for key in candidates}
    candidates = [key for key in candidates if groups[key].max() <= MAX_COMBINED_LEVELS]
    groups = {key: groups[key] for key in candidates[:MAX_COMBINED_KEYS]}
    if not variables or len(groups) < 2:
        return []
    values = sample.matrix(variables, COMBINATION_ROWS)
    chances = _chances_of_difference(values)

    best_first_key: dict[int, tuple[float, Key]] = {}
    for key in groups:
        for index, pairs in enumerate(_compare_pairs(values, groups[key])):
            if _is_usable(key, variables[index], found, pairs, len(groups[key])):
                gain = pairs.share_different / (chances[index] or 1)
                if gain < best_first_key.get(index, (FIRST_KEY_GAIN,))[0]:
                    best_first_key[index] = gain, key

    rules: list[Rule] = []
    for index in sorted(best_first_key, key=lambda i: best_first_key[i][0])[
        :MAX_COMBINED_VARIABLES
    ]:
        if variables[index] not in copied_variables(rules):
            first_key = best_first_key[index][1]
            if combined := _extend(variables[index], values[index], first_key, groups, found):
                rules.append(FixedByKey(variables[index], combined))
    return rules


def _extend(
    variable: Variable,
    values: FloatArray,
    first_key: Key,
    groups: dict[Key, IntArray],
    found: Sequence[Rule],
) -> tuple[Key, ...] | None:
    """Return keys, starting with `first_key`, that fix the variable, or None."""
    chosen, combined = [first_key], groups[first_key]
    (before,) = _compare_pairs(values[None], combined)
    while len(chosen) < MAX_KEYS:
        trials = {}
        for key, key_groups in groups.items():
            trial = combined.astype(np.int64) * (key_groups.max() + 1) + key_groups
            (pairs,) = _compare_pairs(values[None], trial)
            if _is_usable(key, variable, found, pairs, len(values)):
                trials[key] = pairs, trial
        if not trials:
            return None
        best = min(trials, key=lambda key: trials[key][0].share_different)
        after, finer = trials[best]
        if after.share_different >= LATER_KEY_GAIN * before.share_different:
            return None
        chosen.append(best)
        # The new key must matter in the rows that it still pairs, which may be only the easy ones.
        rows = _paired_rows(finer)
        (without_key,) = _compare_pairs(values[None, rows], combined[rows])
        if after.show_it_fixed(without_key.share_different):
            return tuple(chosen)
        before, combined = after, finer
    return None


def _is_usable(
    key: Key, variable: Variable, found: Sequence[Rule], pairs: _Pairs, n_rows: int
) -> bool:
    return pairs.n_pairs >= MIN_PAIRED_SHARE * n_rows and not _is_related(key, variable, found)


def _fixed_by_one_key(sample: Sample, found: Sequence[Rule], candidates: list[Key]) -> list[Rule]:
    variables = _unexplained(sample, found)
    if not variables or not candidates:
        return []
    values = sample.matrix(variables, sample.n_rows)
    rules: list[Rule] = []
    for key in keys.within_budget(candidates, sample):
        groups = key.groups(sample.rows)
        rows = _paired_rows(groups)[: keys.SEARCH_ROWS]
        paired_values = values.take(rows, axis=1)
        n_pairs, n_different = _count_pairs(paired_values, groups[rows])
        hardly_differ = np.flatnonzero(n_different // 2 <= MAX_DIRTY_SHARE * n_pairs)
        chances = _chances_of_difference(paired_values[hardly_differ])
        for index, chance in zip(hardly_differ, chances, strict=True):
            variable, pairs = variables[index], _Pairs(n_pairs[index], n_different[index])
            if not pairs.show_it_fixed(chance) or _is_related(key, variable, found):
                continue
            if variable not in copied_variables(rules):
                rules.append(FixedByKey(variable, (key,)))
    return rules


def _unexplained(sample: Sample, found: Sequence[Rule]) -> list[Variable]:
    """Return the interpolated variables that no rule copies or computes yet."""
    explained = copied_variables(found) | {rule.result for rule in found}
    return [variable for variable in sample.interpolated if variable not in explained]


def _is_related(key: Key, variable: Variable, found: Sequence[Rule]) -> bool:
    """Whether the key is the variable itself, or shares a formula with it."""
    both = {variable, *keys.key_variables([key])}
    if isinstance(key, keys.FactorKey):
        return False
    return len(both) == 1 or any(rule.result and both <= set(rule.variables) for rule in found)


def _paired_rows(groups: IntArray) -> IntArray:
    """Return the rows that share their group with another row."""
    if groups.max() >= len(groups):
        groups = np.unique(groups, return_inverse=True)[1]
    return np.flatnonzero(np.bincount(groups)[groups] > 1)


def _compare_pairs(values: FloatArray, groups: IntArray) -> list[_Pairs]:
    n_pairs, n_different = _count_pairs(values, groups)
    return list(map(_Pairs, n_pairs.tolist(), n_different.tolist()))


def _count_pairs(values: FloatArray, groups: IntArray) -> tuple[IntArray, IntArray]:
    """Pair each row with the next of its group. Count the pairs, and those that differ.

    `values` is (variables, n). A pair with a missing cell says nothing, as new rows copy whether a
    cell is missing anyway.
    """
    order = stable_order(groups)
    is_pair = groups[order[1:]] == groups[order[:-1]]
    ordered = values.take(order, axis=1)
    first, second = ordered[:, :-1], ordered[:, 1:]
    n_different = _count(((first < second) | (first > second)) & is_pair)
    return n_different + _count((first == second) & is_pair), n_different


def _count(flags: BoolArray) -> IntArray:
    """Count the flags in each row. Once packed, they are counted eight at a time."""
    return np.asarray(np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.intp))


def _chances_of_difference(values: FloatArray) -> list[float]:
    """Return the chance that two random rows differ, for each variable."""
    one_group = np.zeros(values.shape[1], np.intp)
    return [pairs.share_different for pairs in _compare_pairs(values, one_group)]
