"""The four steps that every method defines, and the values that pass between them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.core.clustering import Clustering
from cksmote_cli.core.safeguards import Safeguards

OptionsT = TypeVar("OptionsT")


class NoClusterError(Exception):
    """The user's own settings leave no cluster to make rows from."""


@dataclass(frozen=True)
class LabelledPoints:
    """A sample of the table: (n, d) `points` and their (n,) `classes`.

    `class_sizes` counts the rows of each class in the whole table.
    """

    points: FloatArray
    classes: IntArray
    class_sizes: IntArray


@dataclass(frozen=True)
class ClassRows:
    """All rows of one class: their (n, d) `points` and the (n,) `cluster` of each.

    `n_other_rows` counts the rows of other classes in each of the k clusters. `table_ratio` is the
    ratio that the whole table would have as one cluster.
    """

    points: FloatArray
    cluster: IntArray
    n_other_rows: IntArray
    table_ratio: float


@dataclass(frozen=True)
class ClusterStats:
    """What the filter and the allocation know about one class's clusters. Arrays are (k,).

    `spread` is the mean distance between the class's rows in a cluster.
    """

    n_class_rows: IntArray
    n_other_rows: IntArray
    spread: FloatArray
    table_ratio: float

    @property
    def ratio(self) -> FloatArray:
        """(class rows + 1) / (other rows + 1).

        The K-means SMOTE paper prints this fraction upside down. This is the direction that its
        prose and figure mean.
        """
        return (self.n_class_rows + 1) / (self.n_other_rows + 1)

    def select(self, clusters: BoolArray) -> "ClusterStats":
        """Return the statistics of some of the clusters."""
        return ClusterStats(
            n_class_rows=self.n_class_rows[clusters],
            n_other_rows=self.n_other_rows[clusters],
            spread=self.spread[clusters],
            table_ratio=self.table_ratio,
        )


@dataclass(frozen=True)
class Allocation:
    """Each kept cluster's share of the new rows, and the settings that gave it.

    `overrides_option` says that a safeguard changed the shares that the user's options ask for.
    """

    shares: FloatArray
    settings: dict[str, float] = field(default_factory=dict)
    overrides_option: bool = False


@dataclass(frozen=True)
class TowardNeighbors:
    """A new row lies between a real row and one of its nearest neighbours in the same cluster."""

    n_neighbors: int


@dataclass(frozen=True)
class TowardCentres:
    """A new row lies between a real row and the centre of its cluster."""


@dataclass(frozen=True)
class Method(ABC, Generic[OptionsT]):
    """An oversampling method, as its four steps: cluster, filter, allocate, interpolate."""

    options: OptionsT
    safeguards: Safeguards
    n_features: int

    # Whether `cluster` is called for each growing class, or once for all of them.
    clusters_each_class: ClassVar[bool]

    @abstractmethod
    def cluster(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> Clustering:
        """Step 1: fit clusters for the `growing` classes on a sample of the table."""

    def regroup(self, rows: ClassRows) -> ClassRows:
        """Adjust a class's clusters, once every row of the table has been assigned to one."""
        return rows

    @abstractmethod
    def filter(self, clusters: ClusterStats) -> float:
        """Step 2: return the ratio that a cluster must reach, or raise `NoClusterError`."""

    @abstractmethod
    def allocate(self, kept: ClusterStats) -> Allocation:
        """Step 3: share the new rows among the clusters that passed the filter."""

    @abstractmethod
    def interpolate(self) -> TowardNeighbors | TowardCentres:
        """Step 4: say what a new row moves toward, from the real row that it starts at."""
