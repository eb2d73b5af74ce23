"""Pieces of a terminal report. All that is the user's goes in as `Text`, never as markup."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from cksmote_cli.messages import printable

# Widths are in terminal cells.
BAR_WIDTH = 30
_MORE_NAMES_WIDTH = len(" and 1,000 more")


@dataclass(frozen=True)
class ListLimits:
    """How many entries of each list to show; None shows all."""

    classes: int | None = None
    grown_classes: int | None = None
    kept_clusters: int | None = None
    dropped_clusters: int | None = None
    columns: int | None = None
    notes: int | None = None
    rules: int | None = None
    inspected_rules: int | None = None


NO_LIMITS = ListLimits()
# With these, an ordinary report fits one screen.
SCREEN_LIMITS = ListLimits(
    classes=8,
    grown_classes=2,
    kept_clusters=4,
    dropped_clusters=2,
    columns=60,
    notes=6,
    rules=2,
    inspected_rules=30,
)


def as_text(text: str, style: str = "") -> Text:
    """Return text that is shown as it is, without markup or control characters."""
    return Text(printable(text), style)


def as_unbroken_line(text: str, style: str = "") -> Text:
    """Return text for pasting: the terminal may wrap it, but it gets no line break."""
    return Text(printable(text), style, no_wrap=True, overflow="ignore")


def counted(number: int, noun: str) -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def new_grid(*headers: str, left_aligned: Iterable[int] = (0,)) -> Table:
    """Return a table without borders. Columns are right-aligned, except for those given."""
    table = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headers))
    for index, header in enumerate(headers):
        table.add_column(
            header, justify="left" if index in left_aligned else "right", overflow="fold"
        )
    return table


@dataclass(frozen=True)
class SizeBar:
    """A class's size before and after balancing, as shares of the largest class."""

    before: float
    after: float

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        real_mark, new_mark = "#+" if options.ascii_only else "█░"
        n_real = max(round(self.before * BAR_WIDTH), 1)
        n_new = max(round(self.after * BAR_WIDTH) - n_real, 0)
        yield Text.assemble(
            (real_mark * n_real, "blue"), (new_mark * n_new, "green"), no_wrap=True, overflow="crop"
        )


@dataclass(frozen=True)
class NamesThatFit:
    """One line with as many of the names as fit, and the number of the others."""

    names: list[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = as_text(self.names[0])
        for n_shown, name in enumerate(self.names[1:], 1):
            longer = line + as_text(f", {name}")
            is_last = n_shown + 1 == len(self.names)
            reserved = 0 if is_last else _MORE_NAMES_WIDTH
            if longer.cell_len + reserved > options.max_width:
                line.append(f" and {len(self.names) - n_shown:,} more", "dim")
                break
            line = longer
        yield line
