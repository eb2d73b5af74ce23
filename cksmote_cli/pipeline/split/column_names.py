"""What a column's name says about its part in a split."""

import re

from cksmote_cli.columns.names import as_phrase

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
_MARKER_NAME = re.compile(r"(is )?(synthetic|synth|smote|oversampled)( row| flag)?")


def names_a_subject(name: str) -> bool:
    """Return whether `name` is like `patient_id` or `customer`: it says whose row it is."""
    return _SUBJECT_NAME.fullmatch(as_phrase(name)) is not None


def names_a_marker(name: str) -> bool:
    """Return whether `name` is like `is_synthetic`."""
    return _MARKER_NAME.fullmatch(as_phrase(name)) is not None


def names_a_category_id(name: str) -> bool:
    """Return whether `name` is like `admission_type_id`: it is a category, despite its ending."""
    return _CATEGORY_ID_NAME.fullmatch(as_phrase(name)) is not None
