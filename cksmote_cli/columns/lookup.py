"""Find the column that the user means by a name on the command line."""

import re
import unicodedata
from difflib import get_close_matches

from cksmote_cli.errors import UsageError
from cksmote_cli.messages import quoted

# How many columns, and how many near misses of a name, a message lists.
_LISTED_NAMES = 8
_LISTED_NEAR_MISSES = 3
_BY_POSITION = re.compile(r"column([1-9][0-9]{0,5})")


def as_typed(argument: str) -> str:
    """Return an argument's real characters, which an ASCII locale delivers as escaped bytes."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def find_column(wanted: str, flag: str, names: list[str], given: list[str] | None) -> int:
    """Return the index of the column that `flag` names, or raise `UsageError`.

    A column is found by its exact name, else without regard to case and outer spaces, else as
    `column3`. `given` are the names as the file has them, or None if it has no header.
    """
    wanted = as_typed(wanted)
    for normalize in (str, _loose):
        for known in (given or names, names):
            matching = [
                index
                for index, name in enumerate(known)
                if name and normalize(name) == normalize(wanted)
            ]
            if len(matching) == 1:
                return matching[0]
            if matching:
                choices = " or ".join(f"column{index + 1}" for index in matching[:_LISTED_NAMES])
                raise UsageError(
                    f"{flag} {quoted(wanted)} fits {len(matching)} columns. Say {choices}."
                )
    position = _BY_POSITION.fullmatch(_loose(wanted))
    if position and int(position[1]) <= len(names):
        return int(position[1]) - 1
    advice = _suggest_names(wanted, names)
    if given is None:
        advice += " No header was found; --header and --skip-lines say where it is."
    raise UsageError(f"{flag}: there is no column {quoted(wanted)}. {advice}")


def argument_for(index: int, names: list[str], given: list[str] | None) -> str:
    """Return what to type for a column: its name if that is safe to paste, or else `column3`."""
    name = names[index]
    is_safe = name.isprintable() and not name.startswith("-") and (given or names).count(name) <= 1
    return name if is_safe else f"column{index + 1}"


def _loose(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _suggest_names(wanted: str, names: list[str]) -> str:
    by_loose_name = {_loose(name): name for name in names}
    if near_misses := get_close_matches(_loose(wanted), by_loose_name, _LISTED_NEAR_MISSES):
        return f"Did you mean {', '.join(quoted(by_loose_name[name]) for name in near_misses)}?"
    listed = ", ".join(map(quoted, names[:_LISTED_NAMES]))
    if len(names) > _LISTED_NAMES:
        return f"The columns are {listed} and {len(names) - _LISTED_NAMES:,} more."
    return f"The columns are {listed}."
