"""What all pictures share: colours, fonts, and how they are saved."""

import io
import warnings
from contextlib import AbstractContextManager
from itertools import cycle

import matplotlib
from matplotlib.figure import Figure

from cksmote_cli.core.registry import METHODS
from cksmote_cli.messages import printable

# The Okabe-Ito colours, which stay apart for colour-blind readers.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY_BLUE = "#56B4E9"
LIGHT_GREY = "#BFC3C7"
GREY = "#8A8F94"
DARK_GREY = "#333333"

_BASELINE_COLOURS = {"none": GREY, "threshold": ORANGE, "smote": PURPLE}
_METHOD_PALETTE = (BLUE, GREEN, VERMILION, SKY_BLUE, DARK_GREY)
_CAPTION_COLOUR = "#555555"
_FONT_SIZE = 9
_DOTS_PER_INCH = 130
# A longer name is cut to its head and its tail.
_MAX_NAME_LENGTH = 30
_NAME_HEAD_LENGTH = 16
_NAME_TAIL_LENGTH = 11


def plot_style() -> AbstractContextManager[None]:
    """Return the context in which to draw and save a figure."""
    return matplotlib.rc_context(
        {
            "text.parse_math": False,  # a name such as $x$ stays text
            "svg.hashsalt": "cksmote",  # the same run gives the same SVG
            "font.size": _FONT_SIZE,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 10,
            "legend.frameon": False,
        }
    )


def method_colours() -> dict[str, str]:
    """Return a colour for each baseline of `evaluate`, and for each method in the registry."""
    commands = [options.command for options in METHODS]
    return _BASELINE_COLOURS | dict(zip(commands, cycle(_METHOD_PALETTE)))


def short_name(name: str) -> str:
    """Return a column's or a class's name as it fits into a picture."""
    if len(name) > _MAX_NAME_LENGTH:
        name = f"{name[:_NAME_HEAD_LENGTH]}...{name[-_NAME_TAIL_LENGTH:]}"
    return printable(name)


def add_caption(figure: Figure, caption: str) -> None:
    figure.suptitle(caption, fontsize=_FONT_SIZE, color=_CAPTION_COLOUR)


def as_bytes(figure: Figure, suffix: str) -> bytes:
    """Return the content of a .png or .svg file."""
    picture = io.BytesIO()
    metadata = {"Date": None} if suffix == ".svg" else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the font lacks a character of some name
        figure.savefig(picture, format=suffix.lstrip("."), dpi=_DOTS_PER_INCH, metadata=metadata)
    return picture.getvalue()
