"""Step 4: where each new row lies, as a seed row, a partner, and the gap from one to the other."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray

# Each new row draws its gap, its choice of neighbour, and its rounding offset.
_DRAWS_PER_ROW = 3
# A class of up to this many rows has holes to fill, and its gaps run as far as they may.
FULL_GAP_ROWS = 30
# In a larger class the limit falls in proportion to the rows, down to this. Moving toward a centre
# with gaps up to 1 leaves a third of a cluster's variance, and with gaps up to 0.2 it leaves 81%.
LOWEST_GAP_LIMIT = 0.2
# Past halfway to a neighbour, a new row is near a real row again. Near a centre it is not.
HALFWAY = 0.5


def shortened_gap_limit(n_class_rows: int, *, toward_centres: bool) -> float:
    """Return the limit of the gaps for a class of this size."""
    highest = HALFWAY if toward_centres else 1.0
    return min(max(FULL_GAP_ROWS / n_class_rows, LOWEST_GAP_LIMIT), highest)


@dataclass(frozen=True)
class Recipe:
    """How to make some new rows. Each array has an entry per new row.

    A new row lies `gap` of the way from `seed_row` to `partner_row`. Both are numbered within the
    class. `partner_row` is None when rows move toward the centre of their `cluster` instead.
    `rounding_offset` is uniform in [0, 1), for rounding at random and so without bias.
    """

    seed_row: IntArray
    partner_row: IntArray | None
    cluster: IntArray
    gap: FloatArray
    rounding_offset: FloatArray


@dataclass(frozen=True)
class Interpolation:
    """All that is needed to give the recipe for any range of a class's new rows.

    `shuffled_rows` lists the class's rows cluster by cluster, in random order within each.
    `cluster_sizes` and `quotas` count the real and the new rows of each cluster. `neighbors` is
    (n, n_neighbors), or None when rows move toward centres. Gaps are uniform in [0, `gap_limit`).
    """

    shuffled_rows: IntArray
    cluster_sizes: IntArray
    quotas: IntArray
    neighbors: IntArray | None
    gap_limit: float
    seed: int

    @classmethod
    def plan(
        cls,
        members: list[IntArray],
        quotas: IntArray,
        neighbors: IntArray | None,
        rng: np.random.Generator,
        gap_limit: float = 1.0,
    ) -> "Interpolation":
        """Plan `quotas` new rows for the clusters whose rows are `members`."""
        return cls(
            shuffled_rows=np.concatenate([rng.permutation(rows) for rows in members if len(rows)]),
            cluster_sizes=np.array([len(rows) for rows in members]),
            quotas=quotas,
            neighbors=neighbors,
            gap_limit=gap_limit,
            seed=int(rng.integers(2**63)),
        )

    def members(self) -> list[IntArray]:
        """Return the rows of each cluster."""
        return np.split(self.shuffled_rows, np.cumsum(self.cluster_sizes)[:-1])

    def recipe(self, start: int, stop: int, subset: IntArray | None = None) -> Recipe:
        """Return the recipe for new rows `start` to `stop`, or for a rising `subset` of them.

        A row's random draws depend on its number alone, so ranges can be made in any order.
        """
        new_row: IntArray
        draws: FloatArray
        if subset is None:
            new_row = np.arange(start, stop)
            draws = self._generator_at(start).random((len(new_row), _DRAWS_PER_ROW))
        else:
            new_row = start + subset
            draws = self._scattered_draws(new_row)
        gap_draw, neighbor_draw, rounding_offset = np.ascontiguousarray(draws.T)

        cluster = np.searchsorted(np.cumsum(self.quotas), new_row, side="right")
        size = self.cluster_sizes[cluster]
        cluster_start = np.cumsum(self.cluster_sizes)[cluster] - size
        # The rows of a cluster take turns, so none is a seed row twice before each has been once.
        seed_row = self.shuffled_rows[cluster_start + new_row % size]

        partner_row = None
        if self.neighbors is not None:
            n_choices = np.minimum(self.neighbors.shape[1], size - 1)
            partner_row = self.neighbors[seed_row, (neighbor_draw * n_choices).astype(np.intp)]
        return Recipe(seed_row, partner_row, cluster, gap_draw * self.gap_limit, rounding_offset)

    def _generator_at(self, new_row: int) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(self.seed).advance(new_row * _DRAWS_PER_ROW))

    def _scattered_draws(self, new_rows: IntArray) -> FloatArray:
        """Return the draws of some rising rows, in a time that the rows between do not add to."""
        generator = self._generator_at(0)
        advance = cast(np.random.PCG64, generator.bit_generator).advance
        draws = np.empty((len(new_rows), _DRAWS_PER_ROW))
        for index, n_skipped in enumerate((np.diff(new_rows, prepend=-1) - 1).tolist()):
            if n_skipped:
                advance(n_skipped * _DRAWS_PER_ROW)
            generator.random(out=draws[index])
        return draws
