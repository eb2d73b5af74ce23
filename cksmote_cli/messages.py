"""Put users' text into messages so that it stays harmless text."""

from cksmote_cli.redaction import public_address

_SHOWN_CHARACTERS = 60


def quoted(text: str) -> str:
    """Return a name or cell for a message: on one line, short, with control characters escaped."""
    text = public_address(text)
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "...")


def printable(text: str) -> str:
    """Return `text` with line breaks, escape codes and other invisible characters spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
