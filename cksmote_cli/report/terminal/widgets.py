"""Pieces of a terminal report. All that is the user's goes in as `Text`, never as markup."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from cksmote_cli.messages import printable

# Widths are in terminal cells.
BAR_WIDTH = 30
_WIDE_SCREEN = 120
_NARROW_SCREEN = 60
_MORE_NAMES_WIDTH = len(" and 1,000 more")

Item = TypeVar("Item")


@dataclass(frozen=True)
class View:
    """How a report is shown: at a `width`, and either in full or with its lists cut short.

    `reword` changes the text that names flags.
    """

    width: int
    is_full: bool = False
    reword: Callable[[str], str] = str

    @property
    def is_wide(self) -> bool:
        """Whether there is room for the columns that a terminal of 80 leaves out."""
        return self.width >= _WIDE_SCREEN

    @property
    def is_narrow(self) -> bool:
        """Whether there is no room for bars and sample values."""
        return self.width < _NARROW_SCREEN

    def first(self, items: list[Item], limit: int) -> list[Item]:
        return items if self.is_full else items[:limit]


def as_text(text: str, style: str = "") -> Text:
    """Return text that is shown as it is, without markup or control characters."""
    return Text(printable(text), style)


def as_unbroken_line(text: str, style: str = "") -> Text:
    """Return text for pasting: the terminal may wrap it, but it gets no line break."""
    return Text(printable(text), style, no_wrap=True, overflow="ignore")


def labelled(label: str, text: str) -> Text:
    """Return `label: text`, with the label in bold."""
    return Text.assemble(as_text(f"{label}:", "bold"), as_text(f" {text}"))


def cut_to(text: str, width: int) -> Text:
    """Return `text`, ending in three dots if it is wider than `width`."""
    line = as_text(text)
    if line.cell_len > width:
        line.truncate(max(width - len("..."), 0), overflow="crop")
        line.append("...")
    return line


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
    """A class's real rows and all its rows, as shares of the largest class."""

    real: float
    total: float

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        real_mark, new_mark = "#+" if options.ascii_only else "█░"
        width = min(BAR_WIDTH, options.max_width)
        n_real = max(round(self.real * width), 1)
        n_new = max(round(self.total * width) - n_real, 0)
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


@dataclass(frozen=True)
class ValuesThatFit:
    """One line with as many of a column's values as fit, and three dots if it has more."""

    values: list[str]
    n_distinct: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        def line(n_shown: int) -> str:
            more = ["..."] if n_shown < self.n_distinct else []
            return ", ".join([*self.values[:n_shown], *more])

        n_shown = len(self.values)
        while n_shown > 1 and as_text(line(n_shown)).cell_len > options.max_width:
            n_shown -= 1
        yield cut_to(line(n_shown), options.max_width)
