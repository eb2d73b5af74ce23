"""Read what the name of a column hints at: an id, a quantity, a code or a date."""

import re
from functools import lru_cache

_ID_WORDS = {"id", "uuid", "guid"}
# These end the names of ids (`home_phone`) and of measurements (`seconds_on_phone`) alike.
_WEAK_ID_WORDS = {"ids", "phone", "sku", "ssn"}
_NUMBER_WORDS = {"no", "nr", "nbr", "num", "number"}
_CODE_WORDS = {"code", "key", "idx", "ref"} | _NUMBER_WORDS
_POSTCODE = re.compile(r"(.* )?(zip\d?|zip ?code|post(al)? ?code|plz)")
_INDEX_NAME = re.compile(r"index|unnamed 0|level 0|row ?names?")
_THING = (
    r"(user|cust|customer|client|account|acct|member|patient|employee|person|subject|student|"
    r"order|invoice|item|product|record|row|case|sample|session|transaction|loan|policy|store|"
    r"movie|card|cc|serial|ticket|phone)"
)
_NUMBERED_THING = re.compile(rf"(.* )?{_THING} ?(id|no|nr|nbr|num|number|key)|[uprs]id")
_WEAK_ID_OF_A_THING = re.compile(rf"(({_THING}|home|work|mobile|cell) )?(ids|phone|sku|ssn)")
_ROW_COUNTER = re.compile(
    rf"{_THING}|obs|observation|seq|sequence|instance|entry|line|participant|respondent|"
    r"s[lr]? ?n[or]?|.*id|"
)
_MAX_ABBREVIATION_LETTERS = 4
_CODE_SYSTEM = re.compile(r"code|icd\d*|diag\d*|diagnosis|dx\d*|version|release|section|clause")
# Systems whose codes may all be numbers. `dx` is left out, as it is often a difference.
_CLASSIFICATION = re.compile(
    r"((primary|secondary|principal|main|admit|admitting|ms) )?"
    r"(icd ?\d*( ?cm)?|diag ?\d+|diagnosis|drg|cpt|hcpcs|naics)( ?\d+)?"
)
# `final_weight`, `case_weight` and `person_weight` are left out: they may be in kilograms.
_SAMPLE_WEIGHT = re.compile(
    r"(sample|sampling|survey|instance|observation|obs|row|class|importance|ipw|iptw)"
    r" ?(weights?|wgt|wght|wt)( ?\d+)?"
    r"|fnlwgt|fnlwt|finalwgt|perwt|hhwt|pweight|pspwght|ipw|iptw"
)
_AGGREGATE = re.compile(r"n|num|number|count|cnt|total|sum|avg|average|mean|median|pct|percent")
# What can be measured of an id itself, as in `id_length`. `id_area` is the id of an area.
_OF_AN_ID = re.compile(r"count|cnt|total|length|len|size|age|frequency|score|mm|cm")
_QUANTITY = re.compile(
    rf"({_AGGREGATE.pattern}|{_OF_AN_ID.pattern}|min|max|ratio|share|"
    r"time|year|yr|quarter|month|week|day|hour|hr|minute|second|sec|ms|tenure|duration|period|"
    r"epoch|step|amount|price|cost|fee|spend|spent|revenue|income|salary|balance|value|qty|"
    r"quantity|width|height|depth|distance|weight|mass|volume|area|speed|rate|rank|level|grade|"
    r"dose|temperature|temp|pressure|usage|bmi|iq|km|kg|mg|ml|usd|eur)s?|"
    r"calls|visits|clicks|sales|orders|views"
)
_NAME_PART = r"(first|last|full|given|family|middle|maiden|sur|fore|nick|user)"
_NAMED_PERSON = r"(\w*holder|owner|contact|person|guest|passenger|buyer|sender|recipient|payee)"
_PERSONAL = re.compile(
    rf"(.* )?(({_NAME_PART}|{_NAMED_PERSON}) ?name|name {_NAME_PART}|e ?mail|iban|"
    r"(e ?mail|home|street|billing|shipping|ip) address|"
    r"((tele)?phone|mobile|passport)( number| no)?|(card|cc) ?(number|num|no))|name|address"
)
_COORDINATES = {"t", "x", "y", "z"}
_PREPOSITIONS = {"on", "per", "by", "with", "without", "of", "in", "for", "from", "since", "via"}
_TIME_WORDS = {"date", "time", "timestamp", "datetime", "at", "ts", "epoch", "month", "period"}
_DATE_WORDS = {"date", "dob", "birthdate"}
# `joined` or `account_closed` is when it happened. `paid` and `staff_hired` may be amounts.
_EVENT = re.compile(
    rf"({_THING} )?((first|last) )?(joined|created|updated|modified|opened|closed|started|ended|"
    r"hired|born|registered|enrolled|admitted|discharged|signed up|sign ?up|expires|expiry|since|"
    r"last (login|seen|active|visit))"
)
# `shipped_on` and `paid_at` are moments whatever comes before them. `odometer_at` is not.
_STAMP = re.compile(
    r"(.* )?([a-z]+ed (at|on)|(paid|sent|sold|seen|born|due|login|(start|end|expire)s?) at|"
    r"dt|timestamp|datetime)|date( .*)?"
)
_SPAN_WORDS = {"diff", "difference", "delta", "range", "offset", "gap", "lag", "span"}


@lru_cache  # one name is asked about many times in a row
def split_words(name: str) -> tuple[str, ...]:
    """Return the words of `customerID` or `customer_id` in lower case. `#` has one, empty word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W_]+", spaced.casefold())) or ("",)


def as_phrase(name: str) -> str:
    """Return the words of a name with single spaces between them."""
    return " ".join(split_words(name))


def _is_quantity(word: str) -> bool:
    return _QUANTITY.fullmatch(word) is not None


def named_like_quantity(name: str) -> bool:
    """Return whether a name speaks of something measured or counted.

    `age`, `id_length`, `total_order_num` and `visits_per_user_id` do. `price_id`, `order_number`
    and `created_by_id` do not. Nor is a column of an array, which has a number for a name, an id.
    """
    words = split_words(name)
    *before, last = words
    if not before:
        return (
            last.isdigit()
            or last in _COORDINATES
            or (_is_quantity(last) and last not in _NUMBER_WORDS)
        )
    if name.startswith("__index_level_") or _INDEX_NAME.fullmatch(" ".join(words)):
        return False
    if words[0] == "id":
        return _OF_AN_ID.fullmatch(last) is not None
    if last not in _ID_WORDS | _CODE_WORDS:
        return any(map(_is_quantity, words))
    if last in _NUMBER_WORDS and _is_quantity(before[-1]):
        return True  # week_number
    is_aggregate = len(before) > 1 and _AGGREGATE.fullmatch(before[0]) is not None
    is_rate = not _PREPOSITIONS.isdisjoint(before) and any(map(_is_quantity, before))
    return is_aggregate or is_rate


def named_like_id(name: str) -> bool:
    """Return whether a name such as `customerID`, `id_client` or `account_number` is an id's."""
    words = split_words(name)
    phrase = " ".join(words)
    return not named_like_quantity(name) and bool(
        words[-1] in _ID_WORDS
        or words[0] == "id"
        or _NUMBERED_THING.fullmatch(phrase)
        or _WEAK_ID_OF_A_THING.fullmatch(phrase)
    )


def named_like_possible_id(name: str) -> bool:
    """Return whether a name such as `spouse_phone` is an id's, provided that its cells agree."""
    words = split_words(name)
    return words[-1] in _WEAK_ID_WORDS | _ID_WORDS or bool(
        _NUMBERED_THING.fullmatch(" ".join(words))
    )


def named_like_row_counter(name: str) -> bool:
    """Return whether a name such as `obs`, `S.No` or `#` suits a column that numbers the rows."""
    return _ROW_COUNTER.fullmatch(as_phrase(name)) is not None


def says_nothing(name: str) -> bool:
    """Return whether a name is an abbreviation such as `UDI`, or stands in for a missing one."""
    return name == "column1" or (name.isupper() and 1 < len(name) <= _MAX_ABBREVIATION_LETTERS)


def named_like_code_system(name: str) -> bool:
    """Return whether a name such as `icd9` or `version` suits codes that look like decimals."""
    return any(map(_CODE_SYSTEM.fullmatch, split_words(name)))


def named_like_classification(name: str) -> bool:
    """Return whether a name such as `icd9` or `diag_1` is only ever that of codes."""
    return _CLASSIFICATION.fullmatch(as_phrase(name)) is not None


def named_like_sample_weight(name: str) -> bool:
    """Return whether a name such as `sample_weight` or `fnlwgt` says how much a row counts."""
    return _SAMPLE_WEIGHT.fullmatch(as_phrase(name)) is not None


def named_like_personal_detail(name: str) -> bool:
    """Return whether a name such as `surname` or `email` is that of text that points to someone."""
    return _PERSONAL.fullmatch(as_phrase(name)) is not None


def named_like_postcode(name: str) -> bool:
    return _POSTCODE.fullmatch(as_phrase(name)) is not None


def named_like_date(name: str) -> bool:
    """Return whether a name such as `start_date` is a date's. `sales_to_date` is not."""
    return split_words(name)[-1] in _DATE_WORDS and "to" not in split_words(name)


def named_like_moment(name: str) -> bool:
    """Return whether a name such as `joined`, `created_at` or `date_of_sale` says when.

    `amount_closed`, `days_since` and `date_diff` say how much.
    """
    words = split_words(name)
    if any(map(_is_quantity, words)) or "to" in words or not _SPAN_WORDS.isdisjoint(words):
        return False
    phrase = as_phrase(name)
    return bool(_EVENT.fullmatch(phrase) or _STAMP.fullmatch(phrase))


def named_like_code(name: str) -> bool:
    """Return whether a name ends as `batch_no` does. So do quantities like `Platelet number`."""
    words = split_words(name)
    return words[-1] in _CODE_WORDS or _INDEX_NAME.fullmatch(" ".join(words)) is not None


def named_like_time(name: str) -> bool:
    """Return whether a name may be that of a date, or else of a length of time."""
    return not _TIME_WORDS.isdisjoint(split_words(name)) or named_like_moment(name)
