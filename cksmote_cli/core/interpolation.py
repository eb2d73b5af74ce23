"""Where each new row lies: its seed row, its partner, and the gap from one toward the other."""

from dataclasses import dataclass

import numpy as np

_DRAWS_PER_ROW = 3


@dataclass(frozen=True)
class Recipe:
    """One entry per new row. Rows are numbered within their class.

    `partner` is None when rows move toward the centre of their `cluster`. `dither` is a uniform
    draw for rounding without bias.
    """

    seed: np.ndarray
    partner: np.ndarray | None
    cluster: np.ndarray
    gap: np.ndarray
    dither: np.ndarray


@dataclass(frozen=True)
class Interpolation:
    """Everything needed to give the recipe of any range of a class's new rows.

    `seeds` holds the class's rows cluster by cluster, shuffled within each; `sizes` and `quota`
    are (k,); `neighbours` is (n, most neighbours), or None to move toward centres.
    """

    seeds: np.ndarray
    sizes: np.ndarray
    quota: np.ndarray
    neighbours: np.ndarray | None
    stream: int

    def recipe(self, start: int, stop: int, only: np.ndarray | slice) -> Recipe:
        """`only` these of new rows `start` to `stop`. A row's draws depend on its number alone."""
        random = np.random.PCG64(self.stream).advance(start * _DRAWS_PER_ROW)
        gap, pick, dither = (
            np.random.Generator(random).random((stop - start, _DRAWS_PER_ROW))[only].T
        )
        new_row = np.arange(start, stop)[only]
        cluster = np.searchsorted(np.cumsum(self.quota), new_row, side="right")
        size = self.sizes[cluster]
        # Taking turns spreads the seeds evenly: no row seeds twice before each has once.
        seed = self.seeds[np.cumsum(self.sizes)[cluster] - size + new_row % size]
        partner = None
        if self.neighbours is not None:
            n_choices = np.minimum(self.neighbours.shape[1], size - 1)
            partner = self.neighbours[seed, (pick * n_choices).astype(np.intp)]
        return Recipe(seed, partner, cluster, gap.copy(), dither.copy())


def interpolate(
    members: list[np.ndarray],
    quota: np.ndarray,
    neighbours: np.ndarray | None,
    rng: np.random.Generator,
) -> Interpolation:
    return Interpolation(
        seeds=np.concatenate([rng.permutation(rows) for rows in members]),
        sizes=np.array([len(rows) for rows in members]),
        quota=quota,
        neighbours=neighbours,
        stream=int(rng.integers(2**63)),
    )
