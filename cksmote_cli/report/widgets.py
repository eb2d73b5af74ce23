"""Pieces of a terminal report. All that is the user's goes in as `Text`, never as markup."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from cksmote_cli.messages import printable

BAR_CELLS = 30


@dataclass(frozen=True)
class Folding:
    """How many entries of each list to show; None shows all."""

    classes: int | None = None
    grown_classes: int | None = None
    kept_clusters: int | None = None
    dropped_clusters: int | None = None
    columns: int | None = None
    notes: int | None = None


WHOLE = Folding()
SCREEN = Folding(
    classes=8, grown_classes=2, kept_clusters=4, dropped_clusters=2, columns=60, notes=6
)


def as_text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def as_line(text: str, style: str = "") -> Text:
    """For pasting: the terminal may wrap it, but no line break is put in."""
    return Text(printable(text), style, no_wrap=True, overflow="ignore")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def new_grid(*headers: str, left: Iterable[int] = (0,)) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for at, header in enumerate(headers):
        table.add_column(header, justify="left" if at in left else "right", overflow="fold")
    return table


@dataclass(frozen=True)
class Bar:
    real: float
    total: float

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        n_real = max(round(self.real * BAR_CELLS), 1)
        real, new = "#+" if options.ascii_only else "█░"
        n_new = max(round(self.total * BAR_CELLS) - n_real, 0)
        yield Text.assemble(
            (real * n_real, "blue"), (new * n_new, "green"), no_wrap=True, overflow="crop"
        )


@dataclass(frozen=True)
class OneLine:
    """As many of the names as fit."""

    names: list[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = as_text(self.names[0])
        for n_shown, name in enumerate(self.names[1:], 1):
            longer = line + as_text(f", {name}")
            if longer.cell_len + 15 * (n_shown + 1 < len(self.names)) > options.max_width:
                line.append(f" and {len(self.names) - n_shown:,} more", "dim")
                break
            line = longer
        yield line
