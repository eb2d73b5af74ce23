"""Count the new rows that merely repeat a real row.

A row's fingerprint is the sum of its cells' keys, each times a multiplier for its column. The
arithmetic wraps around at 64 bits.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cksmote_cli.array_types import BoolArray
from cksmote_cli.columns.new_cells.protocol import Keys

# A table of the fingerprints' top bits spares most new rows the search. This many fit the cache.
_PREFIX_BITS = 20


@cache
def column_multiplier(column_index: int) -> np.int64:
    """Return an arbitrary odd number, which is the same in every run."""
    return np.int64(np.random.default_rng(column_index).integers(2**62) * 2 + 1)


@dataclass(frozen=True)
class FingerprintSet:
    """The fingerprints of the real rows."""

    in_order: Keys
    has_prefix: BoolArray

    @classmethod
    def of(cls, fingerprints: Keys) -> "FingerprintSet":
        has_prefix = np.zeros(1 << _PREFIX_BITS, bool)
        has_prefix[_prefixes(fingerprints)] = True
        return cls(np.sort(fingerprints), has_prefix)

    def count_members(self, fingerprints: Keys) -> int:
        """Return how many of `fingerprints` are in the set."""
        candidates = fingerprints[self.has_prefix[_prefixes(fingerprints)]]
        nearest = self.in_order.take(np.searchsorted(self.in_order, candidates), mode="clip")
        return int((nearest == candidates).sum())


def _prefixes(fingerprints: Keys) -> Keys:
    """Return the top bits as an index. A negative one counts from the end of the table."""
    return fingerprints >> (64 - _PREFIX_BITS)
