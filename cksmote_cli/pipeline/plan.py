"""What a run knows before it chooses a method, and the plan that decides every new row."""

from dataclasses import dataclass
from typing import Any

from cksmote_cli.array_types import IntArray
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
from cksmote_cli.pipeline.split.groups import Grouping
from cksmote_cli.randomness import Stream, generator


@dataclass(frozen=True)
class PreparedTable:
    """A table that has been split, sampled and profiled. Any method can be fitted on it.

    `dataset` knows the held-out rows, and `n_held_out` counts them by class key. `grouping` says
    which rows a split has kept, or must keep, together.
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
    """Plan each growing class, or raise `DataError` for the first that cannot grow."""
    rows, class_plans = assignment.rows, {}
    for class_index, clustering in clusterings.items():
        # With one growing class, a slice spares a copy of its points.
        own = rows.classes == class_index if len(clusterings) > 1 else slice(None)
        class_rows = ClassRows(
            points=rows.points[own],
            cluster=rows.cluster[own],
            n_other_rows=assignment.n_other_rows[class_index],
        )
        try:
            class_plans[class_index] = plan_class(
                method,
                clustering,
                class_rows,
                n_new_rows=int(n_new_rows[class_index]),
                rng=generator(seed, Stream.INTERPOLATE, class_index),
                mapper=mapper,
            )
        except NoClusterError as error:
            name = quoted(classes.names[class_index])
            raise DataError(f"Class {name} cannot grow: {error}.") from None
    return class_plans
