"""Find the small sets of columns that are linearly dependent, in spite of dirty and missing cells.

This only proposes sets. `formula.py` decides whether a set holds to within its rounding.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cksmote_cli.array_types import BoolArray, FloatArray, IntArray

# Sets are sought in this many complete rows. There must be this many more rows than columns.
SEARCH_ROWS = 1000
MIN_SPARE_ROWS = 20
# A column is searched together with those that are filled in this share of its own filled rows.
MIN_FILLED_SHARE = 0.9
# At most this many such blocks of columns are searched.
MAX_BLOCKS = 12
# A column may depend on others if they leave at most this share of its standard deviation.
MAX_UNEXPLAINED = 0.4
# It does, unless they leave over this share even in the cleanest rows.
MAX_CLEAN_UNEXPLAINED = 0.15
# Each block tries this many of the best-explained columns, with this many terms each.
MAX_CANDIDATES = 40
MAX_TERMS = 40
# Columns are scaled by this quantile of their deviations in this many rows. A row is then scaled
# down until none of its cells is farther out than MAX_DEVIATIONS.
SCALE_QUANTILE = 0.9
SCALE_ROWS = 250
MAX_DEVIATIONS = 2
# A fit leaves out this share of the rows, those that fit worst, and is repeated this often.
TRIMMED_SHARE = 0.03
N_REFITS = 2
# A term is real if its coefficient is this many standard errors from 0.
MIN_STANDARD_ERRORS = 5
# Fewer terms fit as closely if they leave at most this multiple of the deviation.
AS_CLOSE_MULTIPLE = 1.2
# Stands in for the rounding error of floats, so that exact dependence divides nothing by 0.
NOISE = 1e-10
RIDGE = 1e-12
# A column that others leave less of than this is exactly dependent, and no use as a further term.
EXACT = 1e-8
# Of terms that depend on each other, this many are left out in turn. The fit is as good without
# one if it leaves at most this multiple of the deviation.
MAX_SPARE_TRIALS = 4
AS_GOOD_MULTIPLE = 1.5


@dataclass(frozen=True)
class Fit:
    """Coefficients with their standard errors, and the share of the deviation that they leave."""

    coefficients: FloatArray
    standard_errors: FloatArray
    unexplained: float


def robust_fit(terms: FloatArray, target: FloatArray) -> Fit:
    """Fit least squares on (terms, n) values, without the rows that fit worst."""
    columns, scales = _standardize(np.vstack([terms, target]))
    fit, units = _fit_standardized(columns), scales[-1] / scales[:-1]
    return Fit(fit.coefficients * units, fit.standard_errors * units, fit.unexplained)


def _fit_standardized(columns: FloatArray) -> Fit:
    """Fit the last of some standardized columns on the others."""
    weights, n_rows = _row_weights(columns), columns.shape[1]
    design = columns * weights
    response = design[-1].copy()
    design[-1] = weights  # the intercept

    kept_design, kept_response = design, response
    n_kept = n_rows - int(TRIMMED_SHARE * n_rows)
    ridge = RIDGE * n_rows * np.eye(len(design))
    for refit in range(N_REFITS + 1):
        inverse = np.linalg.inv(kept_design @ kept_design.T + ridge)
        solution = inverse @ (kept_design @ kept_response)
        # One step of refinement wins back the digits that the normal equations lose.
        solution += inverse @ (kept_design @ (kept_response - solution @ kept_design))
        if refit < N_REFITS:
            kept = np.argpartition(np.abs(response - solution @ design), n_kept - 1)[:n_kept]
            kept_design, kept_response = design.take(kept, axis=1), response[kept]

    residuals = kept_response - solution @ kept_design
    deviation = max(np.sqrt(residuals @ residuals / max(n_kept - len(design), 1)), NOISE)
    return Fit(
        coefficients=solution[:-1],
        standard_errors=deviation * np.sqrt(np.abs(inverse.diagonal()[:-1])),
        unexplained=float(deviation / max(kept_response.std(), NOISE)),
    )


def dependent_sets(values: FloatArray) -> list[list[int]]:
    """Return sets of the (columns, n) `values` in which the others explain the last column.

    The most exact sets come first, so that an approximate relation cannot displace an exact one.
    """
    found = [
        (unexplained, columns[dependent].tolist())
        for columns, rows in _complete_blocks(values)
        for dependent, unexplained in _sets_in_block(values.take(rows, axis=1)[columns])
    ]
    return [dependent for _, dependent in sorted(found, key=lambda each: max(each[0], EXACT))]


def _complete_blocks(values: FloatArray) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield columns and rows of (columns, n) `values` that together have no missing cell."""
    is_filled = np.isfinite(values)
    n_filled = is_filled.sum(axis=1)
    n_rows = values.shape[1]
    has_gaps = (n_filled < MIN_FILLED_SHARE * n_rows) & (n_filled > MIN_SPARE_ROWS)
    by_filled = [column for column in np.argsort(-n_filled, kind="stable") if has_gaps[column]]
    seen: set[bytes] = set()
    for rows in [np.ones(n_rows, bool), *is_filled[by_filled[: 2 * MAX_BLOCKS]]]:
        columns, complete_rows = _complete_block(is_filled, rows)
        if len(columns) > 1 and columns.tobytes() not in seen and len(seen) < MAX_BLOCKS:
            seen.add(columns.tobytes())
            yield columns, complete_rows[: max(SEARCH_ROWS, 2 * len(columns))]


def _complete_block(is_filled: BoolArray, rows: BoolArray) -> tuple[IntArray, IntArray]:
    """Take the columns that are fullest in `rows`, for as long as enough rows stay complete."""
    if is_filled.all() and len(rows) >= 2 * len(is_filled) + MIN_SPARE_ROWS:
        return np.arange(len(is_filled)), np.arange(len(rows))
    n_filled = np.count_nonzero(is_filled & rows, axis=1)
    fullest = np.argsort(-n_filled, kind="stable")
    fullest = fullest[n_filled[fullest] >= MIN_FILLED_SHARE * rows.sum()]
    is_complete = np.logical_and.accumulate(is_filled[fullest], axis=0)
    n_needed = 2 * np.arange(1, len(fullest) + 1) + MIN_SPARE_ROWS
    n_columns = int((np.count_nonzero(is_complete, axis=1) >= n_needed).sum())
    if not n_columns:
        return fullest[:0], fullest[:0]
    return np.sort(fullest[:n_columns]), np.flatnonzero(is_complete[n_columns - 1])


def _sets_in_block(block: FloatArray) -> Iterator[tuple[list[int], float]]:
    """Yield the sets of a complete block, each with the share that is left unexplained.

    Each column is compared with those that have less spread. The total of a sum thus comes after
    its parts, and a small part does not have to be told from the rounding of the others.
    """
    columns, scales = _standardize(block)
    varying = np.flatnonzero(columns.any(axis=1) & np.isfinite(columns).all(axis=1))
    order = varying[np.argsort(scales[varying], kind="stable")]
    if len(order) < 2:
        return
    design = np.ones((len(order) + 1, columns.shape[1]))  # the first row is the intercept
    columns.take(order, axis=0, out=design[1:], mode="clip")
    design *= _row_weights(design[1:])
    products = design @ design.T
    norms = np.sqrt(products.diagonal()).clip(min=np.finfo(float).tiny)
    products /= norms
    products /= norms[:, None]
    products[np.diag_indices_from(products)] += NOISE

    # The diagonal of the Cholesky factor is what the earlier columns leave of each column.
    factor = np.linalg.cholesky(products)
    n_rows = design.shape[1]
    unexplained = factor.diagonal() * np.sqrt(n_rows / (n_rows - np.arange(len(design))))
    best = np.argsort(unexplained, kind="stable")[:MAX_CANDIDATES]
    redundant: set[int] = set()
    earlier_sets: list[list[int]] = []
    for position in np.sort(best[unexplained[best] <= MAX_UNEXPLAINED]):
        coefficients = _regression(factor, position)
        strongest = order[np.argsort(-np.abs(coefficients[1:]), kind="stable")].tolist()
        candidates = [column for column in strongest if column not in redundant][:MAX_TERMS]
        target = int(order[position - 1])
        terms, left_unexplained = _needed_terms(columns, candidates, target)
        for earlier in earlier_sets:
            if set(earlier) <= set(terms):
                terms = _without_one_of(earlier, columns, terms, target, left_unexplained)
        if terms:
            earlier_sets.append([*sorted(terms), target])
            yield earlier_sets[-1], left_unexplained
            if left_unexplained < EXACT:
                redundant.add(target)


def _regression(factor: FloatArray, position: int) -> FloatArray:
    """Return one column's coefficients on the earlier ones, given their Cholesky `factor`."""
    # Back substitution. Importing SciPy for it would take a third of a small run.
    coefficients = factor[position, :position].copy()
    for row in reversed(range(position)):
        coefficients[row] /= factor[row, row]
        coefficients[:row] -= coefficients[row] * factor[row, :row]
    return coefficients


def _needed_terms(columns: FloatArray, terms: list[int], target: int) -> tuple[list[int], float]:
    """Return the standardized `columns` that explain the target, if any do, and what they leave.

    The doubtful terms are dropped all at once if the fit stays as close. Terms that depend on each
    other are all doubtful, though, so otherwise the weaker half goes, until none is doubtful.
    """
    fit = _fit_standardized(columns[[*terms, target]])
    while terms and fit.unexplained <= MAX_CLEAN_UNEXPLAINED:
        strength = np.abs(fit.coefficients) / fit.standard_errors
        n_doubtful = int((strength < MIN_STANDARD_ERRORS).sum())
        if not n_doubtful:
            return terms, fit.unexplained
        by_strength = [terms[index] for index in np.argsort(strength, kind="stable")]
        as_close = AS_CLOSE_MULTIPLE * fit.unexplained
        for n_dropped in dict.fromkeys([n_doubtful, (n_doubtful + 1) // 2]):
            terms = by_strength[n_dropped:]
            fit = _fit_standardized(columns[[*terms, target]])
            if fit.unexplained <= as_close:
                break
    return [], 1.0


def _without_one_of(
    dependent: list[int], columns: FloatArray, terms: list[int], target: int, unexplained: float
) -> list[int]:
    """Return the fewest terms that fit as well. Any of some `dependent` terms may be spare."""
    fewest = terms
    for spare in dependent[-MAX_SPARE_TRIALS:]:
        needed, left = _needed_terms(columns, [term for term in terms if term != spare], target)
        if needed and left <= max(AS_GOOD_MULTIPLE * unexplained, EXACT):
            fewest = min(fewest, needed, key=len)
    return fewest


def _standardize(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return (columns, n) values as deviations from the median, and the scale of each.

    The scale is a high quantile of the absolute deviations, which wild cells do not sway, or their
    mean for a column that is nearly constant.
    """
    first_rows = values[:, :SCALE_ROWS]
    middle, high = first_rows.shape[1] // 2, int(SCALE_QUANTILE * first_rows.shape[1])
    deviations = values - np.sort(first_rows, axis=1)[:, middle, None]
    scales = np.sort(np.abs(deviations[:, :SCALE_ROWS]), axis=1)[:, high]
    is_nearly_constant = scales == 0
    scales[is_nearly_constant] = np.abs(deviations[is_nearly_constant]).mean(axis=1)
    scales[scales == 0] = 1
    deviations /= scales[:, None]
    return deviations, scales


def _row_weights(columns: FloatArray) -> FloatArray:
    """Scaling a whole row keeps any exact relation, and stops a wild row from deciding a fit."""
    farthest = np.maximum(columns.max(axis=0), -columns.min(axis=0))
    return np.asarray(MAX_DEVIATIONS / farthest.clip(min=MAX_DEVIATIONS))
