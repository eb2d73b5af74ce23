"""The one definition of a missing cell, and the one grammar of numbers.

The functions here read one cell; `notation` reads whole columns with the same tables and patterns.
Each pattern is valid in both Python's `re` and Arrow's RE2, and none has two unbounded repeats
that can match the same digits, so `re` takes linear time on a long cell.
"""

import re
from decimal import Decimal

# The sets of markers hold what `marker_form` returns.
SPREADSHEET_ERRORS = frozenset(
    # Excel and Google Sheets
    {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#error!", "#spill!"}
    | {"#calc!", "#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#external!"}
    | {"#python!", "#timeout!", "#getting_data"}
    # Excel in German, French, Spanish, Portuguese, Italian and Dutch
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#nul!", "#n/d"}
    | {"#¡div/0!", "#¡valor!", "#¡ref!", "#¡num!", "#¿nombre?", "#¡nulo!", "#valor!", "#nome?"}
    | {"#núm!", "#nulo!", "#valore!", "#rif!", "#n/b", "#deel/0!", "#waarde!", "#verw!"}
    | {"#naam?", "#getal!", "#leeg!"}
    # LibreOffice
    | {f"err:{code}" for code in range(501, 541)}
    # A column too narrow for its number, saved as shown
    | {"#" * width for width in range(5, 256)}
)
# These say "no value" wherever they stand.
MISSING_SYMBOLS = SPREADSHEET_ERRORS | {"", "?", "\\n", "<na>"}
# These usually do, but among words one may be a value: a "null" result, a "nan" bread.
MISSING_WORDS = frozenset({"null", "nan", "-nan", "n/a", "n.a."})
INFINITIES = frozenset(sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞"))
_DASHES = {"-", "--", "\u2013", "\u2014"}
# These do among numbers, but among words they are often values: "NA" is North America.
MISSING_AMONG_NUMBERS = INFINITIES | {"na", "none", "nil", "missing", "."} | _DASHES
MISSING = MISSING_SYMBOLS | MISSING_WORDS | MISSING_AMONG_NUMBERS

CURRENCIES = "$€£¥₹"
UNITS = CURRENCIES + "%"
SPACES = " \t\n\r\v\f"
# Other forms of the characters in a number. Unicode's own folding goes too far: 10² is not 102.
PLAIN_FORMS = {
    **dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " "),
    **{chr(ord(plain) + 0xFEE0): plain for plain in "0123456789+-.,%$"},  # full width
    "\uffe1": "£",
    "\uffe5": "¥",
    "\u2212": "-",
    "\u2019": "'",
}
_TO_PLAIN_FORMS = str.maketrans(PLAIN_FORMS)
_SWAP_MARKS = str.maketrans(".,", ",.")

# The patterns are written for a decimal point. For a decimal comma, swap the marks in the text.
_UNGROUPED = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?0*[0-9]{1,4})?"
_GROUPS = r"(?:,[0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3}|(?: [0-9]{3})+|(?:'[0-9]{3})+"
_DIGITS = rf"(?:{_UNGROUPED}|[1-9][0-9]{{0,2}}(?:{_GROUPS})(?:\.[0-9]*)?)"
_SIGN_AND_CURRENCY = rf"(?:[-+]?(?:[{CURRENCIES}] ?)?|[{CURRENCIES}] ?[-+])"
# A number as programs write it: -1234.5 or 1e-3.
BARE_NUMBER = rf"[-+]?{_UNGROUPED}"
# A number as people write it, once tidied: also -$1,234.50, 12,34,567, 1'234 or 5 %.
NUMBER = rf"{_SIGN_AND_CURRENCY}{_DIGITS}(?: ?[{UNITS}])?"
# Taking these characters out of a NUMBER leaves a BARE_NUMBER.
DECORATIONS = UNITS + ", '"
# Ledgers write -$5 as ($5), $(5) or $5-. The groups are what follows the minus sign.
ACCOUNTING_NEGATIVES = (
    rf"([{CURRENCIES}]?) *\(([{CURRENCIES}]? ?[0-9][0-9.,' ]*[{UNITS}]?)\)",
    rf"([{CURRENCIES}]?) ?([0-9][0-9.,' ]*)-",
)

_NUMBER = re.compile(NUMBER)
_DROP_DECORATIONS = str.maketrans("", "", DECORATIONS)


def tidy(text: str) -> str:
    """Return `text` with plain digits, signs and spaces, and without outer spaces."""
    return (text if text.isascii() else text.translate(_TO_PLAIN_FORMS)).strip(SPACES)


def marker_form(text: str) -> str:
    """Return `text` in the form in which it is compared with the markers of a missing cell."""
    return tidy(text).lower()


def is_missing(text: str) -> bool:
    """Return whether `text` stands for no value in a column of numbers, as `N/A` and `inf` do."""
    return marker_form(text) in MISSING


def with_leading_minus(text: str) -> str:
    """Return a ledger's `(5.00)` or `5.00-` as `-5.00`, and any other text as it is."""
    if ")" not in text and "-" not in text:
        return text
    for pattern in ACCOUNTING_NEGATIVES:
        if match := re.fullmatch(pattern, tidy(text)):
            return f"-{match[1]}{match[2]}"
    return text


def is_number(text: str) -> bool:
    """Return whether `text` is a number with either decimal mark."""
    text = tidy(text)
    return bool(_NUMBER.fullmatch(text) or _NUMBER.fullmatch(text.translate(_SWAP_MARKS)))


def parse_number(text: str, decimal_mark: str) -> Decimal | None:
    """Return the exact value of `text`, or None if it is no number with this decimal mark.

    A unit is passed over, so `5%` is 5.
    """
    text = tidy(text)
    if decimal_mark == ",":
        text = text.translate(_SWAP_MARKS)
    if not _NUMBER.fullmatch(text):
        return None
    return Decimal(text.translate(_DROP_DECORATIONS))
