"""Automatic settings are rounded, so that the value in the report can be typed as an option."""

SIGNIFICANT_DIGITS = 3


def rounded_setting(value: float) -> float:
    return float(f"{value:.{SIGNIFICANT_DIGITS}g}")
