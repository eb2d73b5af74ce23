"""Round a number to the digits that a person would type or read."""


def to_significant_digits(value: float, n_digits: int) -> float:
    """Return `value` with `n_digits` significant digits: 0.012345 with 3 is 0.0123."""
    return float(f"{value:.{n_digits}g}")
