"""Canopy clustering, which gives C-K-SMOTE its number of clusters and their starting centres."""

import numpy as np

from cksmote_cli.core.distances import distance


def canopy_centres(points: np.ndarray, t1: float, t2: float, order: np.ndarray) -> np.ndarray:
    """The (k, d) centres of the canopies that arise when rows are taken in `order`.

    This is the classic algorithm. The C-K-SMOTE paper words it as a stream, but never says when
    a row between T2 and T1 leaves the pool, so as written there it need not end.
    """
    remaining = points[order]
    centres = []
    while len(remaining):
        away = distance(remaining, remaining[0])
        centres.append(remaining[away <= t1].mean(axis=0))
        remaining = remaining[away > t2]
    return np.array(centres)
