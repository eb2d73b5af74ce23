"""The failures that a user can mend. Each message says what is wrong, where, and what to change."""

import re

_SHOWN_CHARACTERS = 60
_URI_PASSWORD = re.compile(r"(?<=://)[^\s@/]*:[^@\n]*@(\S*@)?")
_URI_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")


class CksmoteError(ValueError):
    exit_code = 1


class DataError(CksmoteError):
    """The data or the disk is at fault."""


class UsageError(CksmoteError):
    """The options are at fault."""

    exit_code = 2


def quoted(text: str) -> str:
    """A name or cell for a message: on one line, short, with control characters escaped."""
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "...")


def printable(text: str) -> str:
    """`text` with line breaks, escape codes and other invisible characters spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def without_secrets(text: str) -> str:
    """Remove the credentials and query of every URI in `text`."""
    return _URI_QUERY.sub(r"\1", _URI_PASSWORD.sub("", text))
