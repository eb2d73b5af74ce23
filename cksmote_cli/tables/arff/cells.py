"""How ARFF spells a value, and a list of values. A token is a value as it is spelled."""

import re

from cksmote_cli.arrays import text_bytes
from cksmote_cli.arrow_types import Array

QUOTES = "'\""
# Only without quotes do these stand for no value. The last is KEEL's.
MISSING_TOKENS = ("?", "", "<null>")
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# For Arrow's RE2: a line that splits at every comma, as it has no comment and no quoted comma.
_PLAIN_CELL = r"""[ \t]*(?:'(?:[^',\\]|\\[^,])*'|"(?:[^",\\]|\\[^,])*"|[^ \t,'"%{][^,%]*)?[ \t]*"""
PLAIN_LINE = rf"{_PLAIN_CELL}(?:,{_PLAIN_CELL})*"

_WORD = r"""[^ \t,'"%][^ \t,]*+"""
_COMMENT = r"[ \t]*+(?:%.*)?\Z"
_UP_TO_COMMA = re.compile(
    rf"[ \t]*+({QUOTED}|(?:{_WORD}(?:[ \t]++{_WORD})*+)?)(?:[ \t]*+(,)|{_COMMENT})"
)
_UP_TO_SPACE = re.compile(rf"[ \t,]*+({QUOTED}|{_WORD})(?:[ \t,]*+{_COMMENT}|([ \t,]))")
_NEEDS_NO_QUOTES = re.compile(r"""[^\s,'"%{}\\]+""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROL_CHARACTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def split_at_commas(text: str) -> list[str]:
    """Return the tokens before any comment, or none if a quote is out of place."""
    return _split(text, _UP_TO_COMMA)


def split_at_spaces(text: str) -> list[str]:
    """Return the tokens as Weka finds them, for which spaces and tabs also separate."""
    return _split(text, _UP_TO_SPACE)


def split_row(line: str, width: int) -> list[str]:
    """Return a data line's tokens: `width` of them, if either way of splitting gives that."""
    tokens = split_at_commas(line)
    if len(tokens) != width and len(by_spaces := split_at_spaces(line)) == width:
        return by_spaces
    return tokens


def _split(text: str, pattern: re.Pattern[str]) -> list[str]:
    tokens, position = [], 0
    while match := pattern.match(text, position):
        token, separator = match.groups()
        tokens.append(token)
        if not separator:
            return tokens
        position = match.end()
    return []


def is_quoted(token: str) -> bool:
    return token.startswith(tuple(QUOTES))


def value_of(token: str) -> str:
    """Return a token without its quotes and escapes."""
    return _ESCAPE.sub(_unescaped, token[1:-1]) if is_quoted(token) else token


def _unescaped(escape: re.Match[str]) -> str:
    text = escape[1]
    return chr(int(text, 8)) if text[0] in "01234567" else _CONTROL_CHARACTERS.get(text, text)


def are_all_bare(numbers: Array) -> bool:
    """Return whether a column of text has only the characters of numbers, which need no quotes."""
    return not text_bytes(numbers).to_pybytes().translate(None, b"0123456789+-.eE")


def token_for(value: str, quote: str = "'", *, is_always_quoted: bool = False) -> str:
    """Return a token that reads back as `value`."""
    if not is_always_quoted and _NEEDS_NO_QUOTES.fullmatch(value) and value not in MISSING_TOKENS:
        return value
    return quote + value.translate(_ESCAPES).replace(quote, "\\" + quote) + quote
