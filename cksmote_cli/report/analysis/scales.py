"""Choose round edges for the bins of numbers, and say in words what some bins hold."""

import math
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.columns.values import EXACT_INTEGERS
from cksmote_cli.rules.rule import format_number

# A longer level is cut, so that one cell cannot fill a page.
_MAX_LEVEL_LENGTH = 40


@dataclass(frozen=True)
class Levels:
    """The levels of a category that have a bin each, commonest first."""

    levels: list[str]

    def name(self, first: int, last: int) -> str:
        """Return `= level`. A category's bins have no order, so `last` is `first`."""
        return f"= {shortened(self.levels[first])}"


@dataclass(frozen=True)
class NumberScale:
    """Bin i holds the values from `edges[i - 1]` to just under `edges[i]`.

    An edge one float above a common value gives that value a bin of its own. `minimum` and
    `maximum` are those of the rows that the edges were chosen on. Dates count in days since 1970.
    """

    edges: FloatArray
    is_just_above: BoolArray
    minimum: float
    maximum: float
    is_whole: bool
    is_date: bool = False

    def name(self, first: int, last: int) -> str:
        """Return words such as `under 6`, `= 0` or `from 6 to 11` for a run of bins."""
        low, is_over = self._edge(first - 1) if first else (-math.inf, False)
        high, is_at_most = self._edge(last) if last < len(self.edges) else (math.inf, False)
        is_open_below = low < self.minimum or (low == self.minimum and not is_over)
        is_open_above = high > self.maximum or (high == self.maximum and is_at_most)
        if is_open_below and is_open_above and self.minimum != self.maximum:
            return "is not missing"
        low, high = max(low, self.minimum), min(high, self.maximum)
        is_over, is_under = is_over and not is_open_below, not (is_at_most or is_open_above)
        if self.is_whole:  # both ends can be values that belong to the range
            low = math.floor(low) + 1 if is_over else math.ceil(low)
            high = math.ceil(high) - 1 if is_under else math.floor(high)
            is_over = is_under = False
        if low >= high:
            return f"= {self._spell(low)}"
        if is_open_below:
            return self._at_most(high, is_under)
        if is_open_above:
            return self._at_least(low, is_over)
        return f"{'over' if is_over else 'from'} {self._spell(low)} to {self._spell(high)}"

    def _at_most(self, high: float, is_under: bool) -> str:
        if self.is_whole:
            return f"{'before' if self.is_date else 'under'} {self._spell(high + 1)}"
        return f"under {self._spell(high)}" if is_under else f"at most {self._spell(high)}"

    def _at_least(self, low: float, is_over: bool) -> str:
        if is_over:
            return f"over {self._spell(low)}"
        return f"{'since' if self.is_date else 'at least'} {self._spell(low)}"

    def _edge(self, index: int) -> tuple[float, bool]:
        """Return the value at an edge, and whether the edge lies just above it."""
        edge = float(self.edges[index])
        is_just_above = bool(self.is_just_above[index])
        return math.nextafter(edge, -math.inf) if is_just_above else edge, is_just_above

    def _spell(self, value: float) -> str:
        if self.is_date:
            return str(np.datetime64(int(value), "D"))
        if self.is_whole:
            return str(int(value))
        with np.errstate(over="ignore"):
            single = np.float32(value)
        # As a double, the single-precision 0.1 is 0.100000001.
        return format_number(float(str(single)) if float(single) == value else value)


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_LEVEL_LENGTH else f"{text[: _MAX_LEVEL_LENGTH - 3]}..."


def fit_edges(values: FloatArray, n_bins: int) -> tuple[FloatArray, list[NumberScale]]:
    """Return (m, n_bins - 1) rising edges for the (m, n) values of m columns, and their scales."""
    ordered = np.sort(values, axis=1)  # NaN goes last
    n_filled = np.count_nonzero(~np.isnan(values), axis=1)
    ranks = np.linspace(0, 1, n_bins + 1) * np.maximum(n_filled - 1, 0)[:, None]
    quantiles = np.nan_to_num(np.take_along_axis(ordered, ranks.astype(np.intp), axis=1))
    below, edges, above = quantiles[:, :-2], quantiles[:, 1:-1], quantiles[:, 2:]

    # An edge is rounded to a power of ten no larger than the two bins beside it.
    is_just_above = edges == below
    with np.errstate(all="ignore"):
        step = 10.0 ** np.floor(np.log10(above - below))
        rounded = np.round(edges / step) * step
        rounded = np.where(step < 1, np.round(edges / step) / np.round(1 / step), rounded)
        keeps_value = is_just_above | (edges == above) | ~np.isfinite(rounded)
        edges = np.where(keeps_value, edges, rounded)
        edges = np.where(is_just_above, np.nextafter(edges, np.inf), edges)
    order = np.argsort(edges, axis=1, kind="stable")
    edges = np.take_along_axis(edges, order, axis=1)
    is_just_above = np.take_along_axis(is_just_above, order, axis=1)

    is_whole = (ordered == np.rint(ordered)) & (np.abs(ordered) < EXACT_INTEGERS)
    are_whole = is_whole.sum(axis=1) == n_filled
    return edges, [
        NumberScale(edges[index], is_just_above[index], minimum, maximum, bool(are_whole[index]))
        for index, (minimum, maximum) in enumerate(quantiles[:, [0, -1]].tolist())
    ]
