"""Find the column that the user means, and read what a name hints at."""

import re
import unicodedata
from difflib import get_close_matches

from cksmote_cli.errors import UsageError, quoted

_LISTED_NAMES = 8
_ID_WORDS = {"id", "ids", "uuid", "guid", "phone", "sku", "ssn"}
_CODE_WORDS = {"code", "key", "no", "nr", "nbr", "num", "number", "idx", "ref"}
_POSTCODE = re.compile(r"(.* )?(zip\d?|zip ?code|post(al)? ?code|plz)")
_INDEX_NAME = re.compile(r"index|unnamed 0|level 0|row ?names?")
_NUMBERED_THING = re.compile(
    r"(.* )?(user|cust|customer|client|account|acct|member|patient|employee|person|subject|student|"
    r"order|invoice|item|product|record|row|case|sample|session|transaction|loan|policy|store|"
    r"movie|card|cc|serial|ticket|phone) ?(id|no|nr|nbr|num|number|key)|[uprs]id"
)
_TIME_WORDS = {"date", "time", "timestamp", "datetime", "at", "ts", "epoch", "month", "period"}


def as_typed(argument: str) -> str:
    """An argument's real characters, which an ASCII locale delivers as escaped bytes."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _loose(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def find_column(wanted: str, flag: str, names: list[str], given: list[str] | None) -> int:
    """By exact name, else without regard to case and outer spaces, else as `column3`."""
    wanted = as_typed(wanted)
    for spell in (str, _loose):
        for known in (given or names, names):
            found = [at for at, name in enumerate(known) if name and spell(name) == spell(wanted)]
            if len(found) == 1:
                return found[0]
            if found:
                places = " or ".join(f"column{at + 1}" for at in found[:_LISTED_NAMES])
                raise UsageError(
                    f"{flag} {quoted(wanted)} fits {len(found)} columns. Say {places}."
                )
    place = re.fullmatch(r"column([1-9][0-9]{0,5})", _loose(wanted))
    if place and int(place[1]) <= len(names):
        return int(place[1]) - 1
    by_loose = {_loose(name): name for name in names}
    near = [by_loose[name] for name in get_close_matches(_loose(wanted), by_loose, 3)]
    listed = ", ".join(map(quoted, near or names[:_LISTED_NAMES]))
    advice = f"Did you mean {listed}?" if near else f"The columns are {listed}"
    if not near:
        advice += f" and {len(names) - _LISTED_NAMES:,} more." if names[_LISTED_NAMES:] else "."
    if given is None:
        advice += " No header was found; --header and --skip-lines say where it is."
    raise UsageError(f"{flag}: there is no column {quoted(wanted)}. {advice}")


def argument_for(index: int, names: list[str], given: list[str] | None) -> str:
    """What to type so that `find_column` gives `index`: its name, where that is safe to paste."""
    name = names[index]
    is_safe = name.isprintable() and not name.startswith("-") and (given or names).count(name) <= 1
    return name if is_safe else f"column{index + 1}"


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()) or [""]


def named_like_id(name: str) -> bool:
    """`customerID`, `id_client`, `account_number`: never a measurement."""
    words = _words(name)
    return (
        words[-1] in _ID_WORDS
        or words[0] == "id"
        or bool(_NUMBERED_THING.fullmatch(" ".join(words)))
    )


def named_like_postcode(name: str) -> bool:
    return _POSTCODE.fullmatch(" ".join(_words(name))) is not None


def named_like_date(name: str) -> bool:
    return _words(name)[-1] in ("date", "dob", "birthdate") and "to" not in _words(name)


def named_like_code(name: str) -> bool:
    """`batch_no` may be an id, but `education-num` and `Platelet number` are not."""
    words = _words(name)
    return words[-1] in _CODE_WORDS or _INDEX_NAME.fullmatch(" ".join(words)) is not None


def named_like_time(name: str) -> bool:
    return not _TIME_WORDS.isdisjoint(_words(name))
