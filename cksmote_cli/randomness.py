"""The independent streams of random numbers that a run draws from its one seed."""

from enum import IntEnum

import numpy as np

from cksmote_cli.array_types import FloatArray, IntArray


class Stream(IntEnum):
    """What a stream is used for. Changing a value changes the output of every run."""

    SAMPLE = 1
    SPLIT = 2
    CLUSTER = 3
    INTERPOLATE = 4
    SHRINK = 5
    REPORT = 6


def generator(seed: int, stream: Stream, *keys: int) -> np.random.Generator:
    """Return the generator for one use of the seed. `keys`, such as a class, divide it further."""
    return np.random.default_rng([seed, stream.value, *keys])


def uniform_by_position(seed: int, stream: Stream, positions: IntArray) -> FloatArray:
    """Return a uniform number for each of some rising positions, whichever others are asked for."""
    if not len(positions):
        return np.zeros(0)
    first, last = int(positions[0]), int(positions[-1])
    bit_generator = np.random.PCG64([seed, stream.value]).advance(first)
    return np.random.Generator(bit_generator).random(last - first + 1)[positions - first]
