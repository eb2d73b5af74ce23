"""The closing lines that all terminal reports share."""

from collections.abc import Iterator

from rich.text import Text

from cksmote_cli.report import sentences
from cksmote_cli.report.model import KeptTogether
from cksmote_cli.report.terminal.widgets import as_text


def kept_together(kept: KeptTogether | None) -> Iterator[Text]:
    return map(as_text, sentences.kept_together(kept))


def remarks(notes: list[str], warnings: list[str]) -> Iterator[Text]:
    yield from (as_text(note, "dim") for note in notes)
    yield from (as_text(f"Warning: {warning}", "yellow") for warning in warnings)
