"""The independent streams of random numbers that a run draws from its one seed."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """What a stream is used for. Changing a value changes the output of every run."""

    SAMPLE = 1
    SPLIT = 2
    CLUSTER = 3
    INTERPOLATE = 4


def generator(seed: int, stream: Stream, *keys: int) -> np.random.Generator:
    """Return the generator for one use of the seed. `keys`, such as a class, divide it further."""
    return np.random.default_rng([seed, stream.value, *keys])
