"""The closing lines that all terminal reports share."""

from collections.abc import Iterator

from rich.console import RenderableType

from cksmote_cli.report.model import (
    KeptTogether,
)
from cksmote_cli.report.terminal.widgets import (
    ListLimits,
    as_text,
    counted,
)


def kept_together(kept: KeptTogether | None) -> Iterator[RenderableType]:
    if kept is None:
        return
    reasons = [f"rows with the same {name}" for name in kept.columns]
    if kept.copies:
        reasons.append("copies of a row")
    if reasons:
        yield as_text(
            f"Kept on one side: {' and '.join(reasons)} ({counted(kept.rows, 'row')} in "
            f"{counted(kept.groups, 'group')} of up to {kept.largest_group:,}). "
            "--group names another column; --no-group splits row by row."
        )
    if kept.chance_copies:
        yield as_text(
            f"{counted(kept.chance_copies, 'row')} have copies that may lie on both sides: "
            "such rows are so common that fresh data would repeat them too.",
            "dim",
        )


def remarks(notes: list[str], warnings: list[str], limits: ListLimits) -> Iterator[RenderableType]:
    shown = notes[: limits.notes]
    yield from (as_text(note, "dim") for note in shown)
    if len(shown) < len(notes):
        yield as_text(f"... {len(notes) - len(shown):,} more notes; --report has all", "dim")
    yield from (as_text(f"Warning: {warning}", "yellow") for warning in warnings)
