"""What a column's name says about its part in a split."""

import re

from cksmote_cli.columns.names import as_phrase, named_like_code, named_like_id

_SUBJECTS = (
    "patient|pat|subject|subj|participant|person|individual|respondent|user|customer|cust|client|"
    "member|employee|student|account|acct|household|family|donor|speaker|author|reviewer|player|"
    "driver|borrower|applicant|subscriber|visitor|animal"
)
# A `patient_number` names someone, but a `family_number` or a `visitor_num` may count them.
_NUMBERED_SUBJECTS = "patient|subject|participant|user|customer|cust|client|member|employee|account"
_SUBJECT_NAME = re.compile(
    rf"(.* )?({_SUBJECTS}) ?(id|uuid|guid|no|nr|nbr|key|code|ref|hash|identifier|name|e ?mail)"
    rf"|(.* )?({_NUMBERED_SUBJECTS}) ?(num|number)"
    rf"|(id )?({_SUBJECTS})|(.* )?(mrn|ssn|usubjid)|e ?mail( address)?|[ups]id"
)
# The id of a kind of thing, such as `admission_type_id`, is a category however many values it has.
_CATEGORY_ID_NAME = re.compile(
    r"(.* )?(type|kind|category|class|status|source|disposition|reason|level|code|diagnosis|"
    r"country|state|region|language|currency) ?id"
)
# With fewer values, a column is a category. A name such as `patient_id` needs less support
# from the values than `shop_id` or a bare `subject` does.
_MIN_CLEARLY_NAMED_SUBJECTS = 8
_MIN_OTHER_SUBJECTS = 30
_MARKER_NAME = re.compile(r"(is )?(synthetic|synth|smote|oversampled)( row| flag)?")


def names_a_subject(name: str) -> bool:
    """Return whether `name` is like `patient_id` or `customer`: it says whose row it is."""
    return _SUBJECT_NAME.fullmatch(as_phrase(name)) is not None


def min_subjects(name: str) -> int:
    """Return how many values a column of this name needs to be taken for one of subjects."""
    is_clearly_named = names_a_subject(name) and (named_like_id(name) or named_like_code(name))
    return _MIN_CLEARLY_NAMED_SUBJECTS if is_clearly_named else _MIN_OTHER_SUBJECTS


def names_a_marker(name: str) -> bool:
    """Return whether `name` is like `is_synthetic`."""
    return _MARKER_NAME.fullmatch(as_phrase(name)) is not None


def names_a_category_id(name: str) -> bool:
    """Return whether `name` is like `admission_type_id`: it is a category, despite its ending."""
    return _CATEGORY_ID_NAME.fullmatch(as_phrase(name)) is not None
