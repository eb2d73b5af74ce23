"""Fit a report to the screen, by leaving out its least important lines."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console, RenderableType
from rich.text import Text

# How much a line matters. Those of a list count on from there, so that the list loses its end.
ESSENTIAL = 0
SUMMARY = 1
NOTE = 2
MAIN = 3
DETAIL = 5
EXTRA = 8


@dataclass(frozen=True)
class Line:
    """Something to print, which may wrap. The highest `rank` is left out first."""

    content: RenderableType
    rank: float = ESSENTIAL


def fit(lines: Iterable[Line], console: Console, height: int) -> list[Line]:
    """Return the most important lines that take at most `height` rows, and all essential ones."""
    lines = list(lines)
    kept, n_rows = set(), 0
    for index in sorted(range(len(lines)), key=lambda index: lines[index].rank):
        n_rows += _height(lines[index].content, console)
        if n_rows > height and lines[index].rank > ESSENTIAL:
            break
        kept.add(index)
    return [line for index, line in enumerate(lines) if index in kept]


def _height(content: RenderableType, console: Console) -> int:
    if isinstance(content, Text) and (content.no_wrap or content.cell_len <= console.width):
        return max(math.ceil(content.cell_len / console.width), 1)
    return len(console.render_lines(content, pad=False))
