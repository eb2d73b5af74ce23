"""The four steps that every method defines, and the values that pass between them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Generic, TypeAlias, TypeVar

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray
from cksmote_cli.core.clustering import Clustering
from cksmote_cli.core.safeguards import Safeguards

OptionsT = TypeVar("OptionsT")
# The value of each setting, given or automatic, under its name in the report.
SettingValues: TypeAlias = dict[str, float]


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

    `n_other_rows` counts the rows of other classes in each of the k clusters.
    """

    points: FloatArray
    cluster: IntArray
    n_other_rows: IntArray


@dataclass(frozen=True)
class ClusterStats:
    """What the filter and the allocation know about one class's clusters. Arrays are (k,).

    `spread` is the mean distance between the class's rows in a cluster.
    """

    n_class_rows: IntArray
    n_other_rows: IntArray
    spread: FloatArray

    @property
    def ratio(self) -> FloatArray:
        """(class rows + 1) / (other rows + 1).

        The K-means SMOTE paper prints this fraction upside down. This is the direction that its
        prose and figure mean.
        """
        return (self.n_class_rows + 1) / (self.n_other_rows + 1)

    @property
    def purity(self) -> FloatArray:
        """The class's share of a cluster's rows, with 1 added to both counts as in `ratio`."""
        return self.ratio / (1 + self.ratio)

    def select(self, clusters: BoolArray) -> "ClusterStats":
        """Return the statistics of some of the clusters."""
        return ClusterStats(
            n_class_rows=self.n_class_rows[clusters],
            n_other_rows=self.n_other_rows[clusters],
            spread=self.spread[clusters],
        )


class Verdict(StrEnum):
    """Whether a cluster is kept, or why not. The values appear in the JSON report."""

    KEPT = "kept"
    NO_ROWS = "no class rows"
    ONE_ROW = "one class row"
    LOW_RATIO = "ratio too low"


@dataclass(frozen=True)
class TowardNeighbors:
    """A new row lies between a real row and one of its nearest neighbours in the same cluster."""

    n_neighbors: int


@dataclass(frozen=True)
class TowardCentres:
    """A new row lies between a real row and the centre of its cluster: its mean or its median."""

    use_medians: bool


@dataclass(frozen=True)
class Method(ABC, Generic[OptionsT]):
    """An oversampling method, as its four steps: cluster, filter, allocate, interpolate."""

    options: OptionsT
    safeguards: Safeguards
    n_features: int

    # Whether `cluster` is called for each growing class, or once for all of them.
    clusters_each_class: ClassVar[bool]

    @abstractmethod
    def choose_settings(
        self, sample: LabelledPoints, growing: list[int], rng: np.random.Generator
    ) -> SettingValues:
        """Return the value of every setting. One value serves all the `growing` classes.

        The steps read these values and not the options. An automatic value, given back as an
        option, therefore makes the same rows.
        """

    @abstractmethod
    def cluster(
        self,
        sample: LabelledPoints,
        growing: list[int],
        settings: SettingValues,
        rng: np.random.Generator,
    ) -> Clustering:
        """Step 1: fit clusters for the `growing` classes on a sample of the table."""

    @abstractmethod
    def filter(self, clusters: ClusterStats, settings: SettingValues) -> list[Verdict]:
        """Step 2: say which clusters are kept, or raise `NoClusterError` if none is."""

    @abstractmethod
    def allocate(self, kept: ClusterStats, settings: SettingValues) -> FloatArray:
        """Step 3: return each kept cluster's share of the new rows."""

    @abstractmethod
    def interpolate(self, settings: SettingValues) -> TowardNeighbors | TowardCentres:
        """Step 4: say what a new row moves toward, from the real row that it starts at."""
