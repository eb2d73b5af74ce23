"""Keep the credentials and query of a URI out of everything that is shown."""

import re
from collections.abc import Iterable

# One slash is enough, because path libraries collapse the two of `s3://`.
_URI_START = re.compile(r"(?<=[a-zA-Z0-9]{2}):/+")
_USER_AND_PASSWORD = re.compile(r"[^@/]*:.*@", re.DOTALL)
_PASSWORD_IN_TEXT = re.compile(r"(?<=://)[^\s@/]*:[^@\n]*@(\S*@)?")
# In running text, a question mark is a query if it touches the URI or if `name=` follows it.
_QUERY_IN_TEXT = re.compile(r"(://(?:[^\s?]*|[^\n?]*(?=\?[^\s=]+=)))\?[^\s'\"]*")


def public_address(address: str) -> str:
    """Return a path or URI as it may be shown: without a URI's credentials and query."""
    start = _URI_START.search(address)
    if start is None:
        return address
    scheme = address[: start.end()]
    host_and_path, _, query = address[start.end() :].partition("?")
    credentials = _USER_AND_PASSWORD.match(host_and_path)
    if credentials:
        return scheme + host_and_path[credentials.end() :]
    if "@" in query and ":" in host_and_path.partition("/")[0]:
        return scheme + "..."  # either a password holds the "?", or the query holds the "@"
    return scheme + host_and_path


def without_secrets(text: str, addresses: Iterable[str] = ()) -> str:
    """Remove the credentials and query of every URI in a message.

    Where a URI ends cannot always be told from the text, so pass the `addresses` it may quote.
    """
    for address in sorted(addresses, key=len, reverse=True):
        if start := _URI_START.search(address):
            # The message may quote the value of `--output=URI` alone, and as Python writes it.
            value = address[address.rfind("=", 0, start.start()) + 1 :]
            for spelling in (value, repr(value)[1:-1]):
                text = text.replace(spelling, public_address(spelling))
            if query := value.partition("?")[2]:
                text = text.replace(f"?{query}", "")
    return _PASSWORD_IN_TEXT.sub("", _QUERY_IN_TEXT.sub(r"\1", text))
