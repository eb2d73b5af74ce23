"""A declared rule is parsed as arithmetic, and never run as code."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cksmote_cli.errors import UsageError
from cksmote_cli.rules.expression import evaluate, parse_rule


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a + b * 2", 14),
        ("(a + b) * 2", 20),
        ("-a ** 2", -36),
        ("2 ** -b", 1 / 16),
        ("a / b", 1.5),
        ("a // b + a % b", 3),
        ("1e2 - .5 - 007", 92.5),
        ("`odd [name]` + class + größe + `tick``s`", 4),
    ],
)
def test_arithmetic_follows_the_usual_precedence(text, value):
    right_side = parse_rule(f"y = {text}").sides[1]
    assert evaluate(right_side, lambda name: np.array({"a": 6.0, "b": 4.0}.get(name, 1.0))) == value


def test_comparisons_may_be_chained():
    rule = parse_rule("0 < paid <= `loan amount`")
    assert (rule.comparisons, rule.names) == (("<", "<="), ("paid", "loan amount"))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("y = open('made', 'w')", "is not arithmetic"),
        ("y = exit(1)", "only numbers, columns"),
        ("y = a.real", "is not arithmetic"),
        ("y = a[0]", "is not arithmetic"),
        ("y = a if b else c", "backticks"),
        ("y = (a < b)", "only numbers, columns"),
        ("y = ()", "only numbers, columns"),
        ("y = a ^ 2", "Write \\*\\* for a power"),
        ("loan amount > 0", "backticks"),
        ("a + b", "compares nothing"),
        ("1 < 2", "names no column"),
        ("", "write arithmetic"),
        ("y = " + "(" * 900 + "a" + ")" * 900, "write arithmetic"),
        ("y = " + "-" * 900 + "a", "operations in a row"),
        ("y = " + "a + " * 900 + "a", "limit of 2,000"),
    ],
)
def test_anything_else_is_refused(text, told):
    with pytest.raises(UsageError, match=told):
        parse_rule(text)
    assert not Path("made").exists()


@given(st.text("ab1.e `()+-*/%<>=!\n\0,", max_size=14))
def test_any_text_is_a_rule_that_can_be_computed_or_a_usage_error(text):
    try:
        rule = parse_rule(f"y <= {text}")
    except UsageError:
        return
    with np.errstate(all="ignore"):
        sides = [evaluate(side, lambda name: np.ones(2)) for side in rule.sides]
    assert all(np.asarray(side).dtype == float for side in sides)
