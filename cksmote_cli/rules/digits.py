"""Tell whether a column keeps only its first few digits, so that large values are less exact."""

import numpy as np

from cksmote_cli.array_types import FloatArray

# Programs often print this many significant digits, whatever the size of a number.
_PRINTED_DIGITS = (6, 7, 8, 10, 12)
# A few operations in single precision are off by up to this share.
_SINGLE_ERROR = 5e-7
_SINGLE_DIGITS = 8
_LARGEST_SINGLE = float(np.finfo(np.float32).max)
_PROBE_VALUES = 100
# A value is a whole number of units if it misses one by at most this share of itself.
_NOISE = 1e-13


def relative_error(values: FloatArray, resolution: float) -> float:
    """Return by what share of itself a value may be off, beyond its column's `resolution`.

    That is 0 unless the values show that they were in single precision, or were printed short.
    """
    probe = np.abs(values[:_PROBE_VALUES])
    probe = probe[(probe > 0) & (probe < _LARGEST_SINGLE)]
    if not len(probe):
        return 0.0
    with np.errstate(all="ignore"):
        first_places = 10.0 ** np.floor(np.log10(probe))
        highest_place = float(first_places.max())
        for digits in _PRINTED_DIGITS:
            if (coarsest := highest_place / 10 ** (digits - 1)) < 2 * resolution:
                break
            last_places = first_places / 10 ** (digits - 1)
            # The small values must use places that the largest lack, or all are merely round.
            if _are_multiples(probe, last_places) and not _are_multiples(probe, coarsest):
                return max(5 * 10.0**-digits, _SINGLE_ERROR if digits <= _SINGLE_DIGITS else 0)
        singles = probe.astype(np.float32)
    if resolution >= np.spacing(singles.max()):
        return 0.0
    are_singles = (singles == probe).all() or all(
        float(str(single)) == value for single, value in zip(singles, probe, strict=True)
    )
    return _SINGLE_ERROR if are_singles else 0.0


def _are_multiples(values: FloatArray, units: FloatArray | float) -> bool:
    counts = values / units
    return bool((np.abs(counts - np.rint(counts)) <= _NOISE * counts).all())
