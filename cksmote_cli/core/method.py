"""What a method is given, and what it answers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cksmote_cli.core.clustering import Clustering
from cksmote_cli.core.interpolation import Interpolation


class NoClusterError(Exception):
    """The user's own settings leave no cluster to make rows from."""


@dataclass(frozen=True)
class Sample:
    """(n, d) points with their (n,) classes, and the size of each class in the whole table."""

    points: np.ndarray
    classes: np.ndarray
    class_sizes: np.ndarray


@dataclass(frozen=True)
class Census:
    """All (n, d) rows of one class, the (n,) cluster of each, and the (k,) other rows in each."""

    points: np.ndarray
    cluster: np.ndarray
    other_rows: np.ndarray
    table_ratio: float


@dataclass(frozen=True)
class Growth:
    """How one class grows. Arrays are (k,); `chosen` has the value of every setting."""

    other_rows: np.ndarray
    ratio: np.ndarray
    verdict: np.ndarray
    spread: np.ndarray
    share: np.ndarray
    interpolation: Interpolation
    chosen: dict[str, float]
    notes: tuple[str, ...] = ()


class Method(Protocol):
    """Clusters are fitted on a sample, the caller places every row, and then a class is planned."""

    def cluster(
        self, sample: Sample, grown: list[int], rng: np.random.Generator
    ) -> list[Clustering]:
        """One clustering for each grown class. Classes may share the same one."""

    def grow(self, census: Census, n_new: int, rng: np.random.Generator) -> Growth: ...
