"""What a run knows before it chooses a method, and the plan that decides every new row."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray
from cksmote_cli.columns.labels.classes import Classes
from cksmote_cli.core.clustering import Clustering
from cksmote_cli.core.method import ClassRows, Method, NoClusterError
from cksmote_cli.core.safeguards import Safeguards
from cksmote_cli.core.steps import ClassPlan, plan_class
from cksmote_cli.errors import DataError
from cksmote_cli.mapper import Mapper
from cksmote_cli.messages import quoted
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.settings import Settings
from cksmote_cli.pipeline.assign import Assignment
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.profile import Profile
from cksmote_cli.pipeline.rules import TableRules
from cksmote_cli.pipeline.sample import TableSample
from cksmote_cli.pipeline.shrink import Thinning
from cksmote_cli.pipeline.split.by_time import TimeCut
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.randomness import Stream, generator

# Threads share the clusters of a class with this many rows. Smaller classes go to one thread each,
# as handing over a small cluster takes longer than its work.
_MIN_SHARED_CLASS_ROWS = 20_000


@dataclass(frozen=True)
class PreparedTable:
    """A table that has been split, sampled and profiled. Any method can be fitted on it.

    `dataset` knows the held-out rows, and `n_held_out` counts them by class key. `grouping` says
    which rows a split has kept, or must keep, together. `sample` and `classes` describe the
    training rows before `--shrink`, and `kept_sizes` the classes after it. `thinning` is None
    unless it removed rows. The `dropped` columns hold only nulls in `sample`.
    """

    dataset: Dataset
    settings: Settings
    safeguards: Safeguards
    grouping: Grouping
    n_held_out: dict[str, int]
    sample: TableSample
    classes: Classes
    profile: Profile
    rules: TableRules
    warnings: tuple[str, ...]
    kept_sizes: IntArray
    thinning: Thinning | None
    time_cut: TimeCut | None
    dropped: frozenset[int]

    @property
    def kept_classes(self) -> Classes:
        """The classes with their sizes after `--shrink`, from which they grow."""
        return replace(self.classes, sizes=self.kept_sizes)

    @property
    def n_removed(self) -> IntArray:
        """How many rows of each class `--shrink` removes."""
        return self.classes.sizes - self.kept_sizes

    @property
    def times(self) -> FloatArray | None:
        """For folds under `--time`, the time at which each training row counts. See `Grouping`."""
        return self.grouping.times


@dataclass(frozen=True)
class SamplingPlan:
    """All that is needed to make any new row.

    `n_new_rows` has an entry for every class, and `class_plans` for those that grow.
    """

    prepared: PreparedTable
    options: MethodOptions
    assignment: Assignment
    n_new_rows: IntArray
    class_plans: dict[int, ClassPlan]
    warnings: tuple[str, ...]

    @property
    def final_sizes(self) -> IntArray:
        """The rows of each class in the output."""
        return self.prepared.kept_sizes + self.n_new_rows

    @property
    def class_weights(self) -> FloatArray:
        """The mean weight of a row in each class, under which it weighs what it did before."""
        return self.prepared.classes.sizes / self.final_sizes


def plan_classes(
    method: Method[Any],
    clusterings: dict[int, Clustering],
    assignment: Assignment,
    *,
    classes: Classes,
    n_new_rows: IntArray,
    seed: int,
    mapper: Mapper,
) -> dict[int, ClassPlan]:
    """Plan each growing class, or raise `DataError` for one that cannot grow."""
    rows = assignment.rows

    def plan(class_index: int, class_mapper: Mapper = map) -> ClassPlan:
        # With one growing class, a slice spares a copy of its points.
        own = np.flatnonzero(rows.classes == class_index) if len(clusterings) > 1 else slice(None)
        class_rows = ClassRows(
            points=rows.points[own],
            cluster=rows.cluster[own],
            n_other_rows=assignment.n_other_rows[class_index],
        )
        try:
            return plan_class(
                method,
                clusterings[class_index],
                class_rows,
                n_new_rows=int(n_new_rows[class_index]),
                rng=generator(seed, Stream.INTERPOLATE, class_index),
                mapper=class_mapper,
            )
        except NoClusterError as error:
            name = quoted(classes.names[class_index])
            raise DataError(f"Class {name} cannot grow: {error}.") from None

    small = [each for each in clusterings if classes.sizes[each] < _MIN_SHARED_CLASS_ROWS]
    plans = {each: plan(each, mapper) for each in clusterings if each not in small}
    plans |= zip(small, mapper(plan, small), strict=True)
    return {class_index: plans[class_index] for class_index in clusterings}
