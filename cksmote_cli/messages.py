"""Put users' text into messages so that it stays harmless text."""

from cksmote_cli.redaction import public_address

_MAX_QUOTED_LENGTH = 60


def quoted(text: str) -> str:
    """Return a name or cell for a message: on one line, short, with control characters escaped."""
    text = public_address(text)
    return repr(text if len(text) <= _MAX_QUOTED_LENGTH else text[:_MAX_QUOTED_LENGTH] + "...")


def in_a_sentence(column_name: str) -> str:
    """Return a column's name, in backticks if it could be taken for a number, as in `--rule`."""
    return f"`{column_name}`" if column_name.lstrip("-+.")[:1].isdigit() else column_name


def printable(text: str) -> str:
    """Return `text` with line breaks, escape codes and other invisible characters spelled out."""
    if text.isprintable():
        return text
    return "".join(
        character if character.isprintable() else repr(character)[1:-1] for character in text
    )
