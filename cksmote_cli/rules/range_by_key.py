"""Numbers that a key narrows to a range: an age within its band, or a rate within its grade."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.grouping import stable_order
from cksmote_cli.rules import keys
from cksmote_cli.rules.fixed_by_key import copied_variables
from cksmote_cli.rules.keys import Key
from cksmote_cli.rules.rows import Factor, Rows, Sample, Variable
from cksmote_cli.rules.rule import MAX_DIRTY_SHARE, Rule

# A group is narrow if its range holds under this share of the other rows that chance would put in.
MAX_OVERLAP = 0.5
# One group is evidence alone if it has this many rows: chance then makes it narrow once in 10^7.
# Smaller groups count only together, when they are narrow on average.
MIN_GROUP_ROWS = 30
# A number column serves as a key if it has at most this many values, as levels and grades do.
MAX_KEY_VALUES = 12
# Each number keeps the keys that narrow it most.
MAX_KEYS_PER_VARIABLE = 3


@dataclass(frozen=True, eq=False)
class RangeByKey(Rule):
    """A value lies between the `lows` and `highs` of its row's group.

    Both end in a NaN, which is the range of a group that the sample lacks. Nothing is repaired:
    clipping would pile rows up at the ends of the range, so the parent's value is taken instead.
    """

    kind = "range by key"

    variable: Variable
    key: Key
    lows: FloatArray
    highs: FloatArray

    @property
    def variables(self) -> tuple[Variable, ...]:
        if isinstance(self.key, keys.StateKey):  # a state is always the parent's already
            return (self.variable,)
        return (self.variable, *keys.key_variables([self.key]))

    @property
    def inputs(self) -> tuple[Variable, ...]:
        return (self.variable, *keys.key_variables([self.key]))

    @property
    def factors(self) -> tuple[Factor, ...]:
        return keys.key_factors([self.key])

    def describe(self) -> str:
        return f"the range of {self.variable.name} depends on {self.key.name}"

    def holds(self, rows: Rows, parents: Rows) -> BoolArray:
        values = rows.values[self.variable]
        groups = np.minimum(self.key.groups(rows), len(self.lows) - 1)
        is_inside = (values >= self.lows[groups]) & (values <= self.highs[groups])
        return np.asarray(is_inside | np.isnan(values))


def find_ranges_by_key(sample: Sample, found: Sequence[Rule]) -> list[Rule]:
    copied = copied_variables(found)
    variables = [variable for variable in sample.interpolated if variable not in copied]
    candidates = keys.factor_keys(sample) + keys.state_keys(sample, found)
    candidates += keys.value_keys(sample, MAX_KEY_VALUES)
    if not variables or not candidates:
        return []
    ranks = _Ranks(sample.matrix(variables, keys.SEARCH_ROWS))

    narrowing: dict[Variable, list[tuple[float, Key]]] = defaultdict(list)
    for key in keys.within_budget(candidates, sample):
        strengths = ranks.narrowing(key.groups(sample.rows)[: keys.SEARCH_ROWS])
        for index in np.flatnonzero(strengths):
            if variables[index] not in keys.key_variables([key]):
                narrowing[variables[index]].append((strengths[index], key))

    rules: list[Rule] = []
    for variable in variables:
        strongest = sorted(narrowing[variable], key=lambda found: -found[0])
        rules += [
            _with_ranges(variable, key, sample) for _, key in strongest[:MAX_KEYS_PER_VARIABLE]
        ]
    return rules


def _trimmed_ends(starts: IntArray, sizes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the first and last position of sorted groups, without their dirty rows."""
    n_trimmed = (sizes * MAX_DIRTY_SHARE / 2).astype(np.intp)
    return starts + n_trimmed, starts + sizes - 1 - n_trimmed


def _with_ranges(variable: Variable, key: Key, sample: Sample) -> RangeByKey:
    values, groups = sample.rows.values[variable], key.groups(sample.rows)
    is_filled = ~np.isnan(values)
    values, groups = values[is_filled], groups[is_filled]
    by_group = values[np.lexsort((values, groups))]
    sizes = np.bincount(groups, minlength=groups.max() + 2)
    first, last = _trimmed_ends(np.cumsum(sizes) - sizes, sizes)
    lows, highs = (
        np.where(sizes, by_group.take(end, mode="clip"), np.nan) for end in (first, last)
    )
    return RangeByKey(variable, key, lows, highs)


class _Ranks:
    """The variables as ranks, with which every one of them is compared with a key at once."""

    def __init__(self, values: FloatArray) -> None:
        """A cell's rank is the number of cells below it. Missing cells have the rank n."""
        self._n_rows = values.shape[1]
        self._n_filled = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
        self._ranks = np.full(values.shape, self._n_rows, np.int32)
        # For each rank, the number of cells of that rank or a lower one.
        self._n_up_to = np.zeros((len(values), self._n_rows + 1), np.int32)
        for cells, ranks, n_up_to in zip(values, self._ranks, self._n_up_to, strict=True):
            is_filled = ~np.isnan(cells)
            _, value, counts = np.unique(cells[is_filled], return_inverse=True, return_counts=True)
            rank_of_value = np.cumsum(counts) - counts
            ranks[is_filled] = rank_of_value[value]
            n_up_to[rank_of_value] = rank_of_value + counts

    def narrowing(self, groups: IntArray) -> FloatArray:
        """Return, for each variable, how much `groups` narrow it: 0 for not at all, up to 1."""
        sizes, overlap = self._overlaps(groups)
        n_pairs = np.maximum(sizes - 1, 0)
        total_pairs = np.maximum(n_pairs.sum(axis=1), 1)
        mean_overlap = (n_pairs * overlap).sum(axis=1) / total_pairs
        are_narrow_together = (mean_overlap <= MAX_OVERLAP) & (total_pairs >= MIN_GROUP_ROWS)
        is_narrow_alone = (overlap <= MAX_OVERLAP) & (sizes >= MIN_GROUP_ROWS)
        narrow_share = (n_pairs * is_narrow_alone).sum(axis=1) / total_pairs
        is_rule = are_narrow_together | (narrow_share > MAX_DIRTY_SHARE)
        return np.where(is_rule, (n_pairs * (1 - overlap).clip(min=0)).sum(axis=1) / total_pairs, 0)

    def _overlaps(self, groups: IntArray) -> tuple[IntArray, FloatArray]:
        """Return the (variables, groups) filled cells of each group, and its overlap.

        The overlap is the share of other groups' cells that lie in the group's range, divided by
        the share that would if the key said nothing about the variable.
        """
        rows = stable_order(groups)
        _, starts, n_rows = np.unique(groups[rows], return_index=True, return_counts=True)
        ranks = self._ranks.take(rows, axis=1)

        def count_by_group(flags: BoolArray) -> IntArray:
            return np.asarray(np.add.reduceat(flags, starts, axis=1, dtype=np.int32))

        # Adding an offset for each group sorts all groups in one call.
        offsets = np.repeat(np.arange(len(starts), dtype=np.int32) * (self._n_rows + 1), n_rows)
        ranks += offsets
        if offsets[-1] + self._n_rows <= np.iinfo(np.uint16).max:  # these are sorted by radix
            ranks[:] = np.sort(ranks.astype(np.uint16), axis=1, kind="stable")
        else:
            ranks.sort(axis=1)
        ranks -= offsets
        sizes = count_by_group(ranks < self._n_rows)
        first, last = _trimmed_ends(starts, np.maximum(sizes, 1))
        lowest, highest = (np.take_along_axis(ranks, end, axis=1) for end in (first, last))

        n_inside = np.take_along_axis(self._n_up_to, highest, axis=1) - lowest
        n_own_inside = count_by_group(
            (ranks >= lowest.repeat(n_rows, axis=1)) & (ranks <= highest.repeat(n_rows, axis=1))
        )
        n_others = self._n_filled - sizes
        share_inside = (n_inside - n_own_inside) / np.maximum(n_others, 1)
        by_chance = np.maximum(sizes - 1, 1) / (sizes + 1)
        is_judged = (sizes > 1) & (n_others >= MIN_GROUP_ROWS)
        return sizes, np.where(is_judged, share_inside / by_chance, 1.0)
