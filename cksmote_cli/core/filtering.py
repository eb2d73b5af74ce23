"""Which clusters may make new rows."""

from enum import StrEnum

import numpy as np


class Verdict(StrEnum):
    KEPT = "kept"
    NO_ROWS = "no class rows"
    ONE_ROW = "one class row"
    LOW_RATIO = "ratio too low"


def ratios(class_rows: np.ndarray, other_rows: np.ndarray) -> np.ndarray:
    """The paper prints this fraction upside down; this is the one its prose and figure mean."""
    return np.asarray((class_rows + 1) / (other_rows + 1))


def best_ratio(class_rows: np.ndarray, ratio: np.ndarray) -> float:
    """The highest ratio among clusters with rows to interpolate; 0 if there is none."""
    return float(ratio[class_rows > 1].max(initial=0))


def passable(class_rows: np.ndarray, ratio: np.ndarray, threshold: float) -> float:
    """`threshold`, lowered if need be so that one cluster passes."""
    return min(threshold, best_ratio(class_rows, ratio))


def judge(class_rows: np.ndarray, ratio: np.ndarray, threshold: float) -> np.ndarray:
    """A `Verdict` value for each cluster."""
    return np.select(
        [class_rows == 0, class_rows == 1, ratio < threshold],
        [Verdict.NO_ROWS.value, Verdict.ONE_ROW.value, Verdict.LOW_RATIO.value],
        Verdict.KEPT.value,
    )
