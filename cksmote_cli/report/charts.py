"""Choose the columns that the HTML report and the plot chart for a class."""

from cksmote_cli.report.model import ColumnComparison, Comparison

# A page charts at most this many columns of a class, besides those that matter most.
MAX_CHARTS = 60
# Of the columns charted, this share are those that moved most.
_MOST_SHIFTED_SHARE = 0.33


def columns_that_matter(comparison: Comparison, n_columns: int) -> list[ColumnComparison]:
    """Return the columns that moved most, and then those that best tell the class from others."""
    n_moved_far = sum(column.moved_far for column in comparison.columns)
    n_shifted = min(max(round(_MOST_SHIFTED_SHARE * n_columns), n_moved_far), n_columns)
    shifted, others = comparison.columns[:n_shifted], comparison.columns[n_shifted:]
    return [*shifted, *sorted(others, key=lambda column: -column.separation)][:n_columns]
