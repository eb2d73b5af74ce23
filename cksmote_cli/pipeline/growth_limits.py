"""Refuse a --ratio or --count that would use up the memory before any row appears."""

from cksmote_cli.errors import UsageError
from cksmote_cli.pipeline.dataset import Dataset
from cksmote_cli.pipeline.plan import Plan
from cksmote_cli.pipeline.survey import survey
from cksmote_cli.settings import Settings

# Terabytes of output. Beyond it, even the list of blocks to write takes gigabytes.
MOST_NEW_CELLS = 10**12
# Cross-validation holds its new rows in memory, and trains on them in every fold.
MOST_SCORED_GROWTH = 100


def check_new_cells(plan: Plan) -> None:
    """Fail if the plan has more new cells than can ever be made."""
    n_rows, n_columns = int(plan.needed.sum()), len(plan.study.columns)
    if n_rows * n_columns > MOST_NEW_CELLS:
        raise UsageError(
            f"{n_rows:,} new rows of {n_columns:,} columns were asked for, and the limit is "
            "10^12 new cells. Lower --ratio or --count."
        )


def check_scorable(dataset: Dataset, settings: Settings) -> None:
    """Fail if `evaluate` or `--tune` would have to grow a class beyond all use."""
    targets = settings.targets
    if (targets.ratio or 0) > MOST_SCORED_GROWTH:
        raise UsageError(f"In cross-validation, the limit of --ratio is {MOST_SCORED_GROWTH}.")
    if not targets.counts:
        return
    n_rows = sum(chunk.n_rows for chunk in dataset.chunks)  # 0 until a pass has counted them
    most = MOST_SCORED_GROWTH * (n_rows or survey(dataset, None, settings.seed).n_rows)
    if max(targets.counts.values()) > most:
        raise UsageError(
            f"In cross-validation, the limit of --count is {MOST_SCORED_GROWTH} times "
            f"the table's rows: {most:,}."
        )
