"""Count the new rows that merely repeat a real row.

A row's fingerprint is the sum of its cells' keys, each times a multiplier for its column. The
arithmetic wraps around at 64 bits.
"""

from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray
from cksmote_cli.columns.new_cells.protocol import Keys

# A table of the fingerprints' top bits spares most new rows the search. This many fit the cache.
_PREFIX_BITS = 20
_MULTIPLIERS_SEED = 0


def column_multipliers(n_columns: int) -> Keys:
    """Return an arbitrary odd number for each column, which is the same in every run."""
    return np.random.default_rng(_MULTIPLIERS_SEED).integers(2**62, size=n_columns) * 2 + 1


def float_keys(values: FloatArray) -> Keys:
    """Return a key for each double."""
    bits = (values + 0.0).view(np.int64)  # adding zero turns -0 into 0
    # Round values differ only in their top bits, which a multiplier would push out.
    bits ^= bits >> 32
    return bits


def fingerprints_of(keys: Keys, multipliers: Keys) -> Keys:
    """Return the part of n rows' fingerprints that comes from the (m, n) keys of m columns."""
    return np.asarray(np.einsum("ij,i->j", keys, multipliers))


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
