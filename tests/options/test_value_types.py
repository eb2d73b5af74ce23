import pytest

from cksmote_cli.errors import UsageError
from cksmote_cli.options.scoring import Metric
from cksmote_cli.options.value_types import (
    Choice,
    ClassCounts,
    Number,
    OnOff,
    Repeated,
    Switch,
    Text,
)

WHOLE = Number(minimum=2, maximum=10, is_whole=True, words=("auto", "all"))
SHARE = Number(maximum=1, excludes_minimum=True)


@pytest.mark.parametrize(
    ("value_type", "given", "expected"),
    [
        (Switch(), 1, True),
        (OnOff(), 0, False),
        (Text(), " 07 ", " 07 "),
        (Repeated(), "age", ("age",)),
        (Repeated(), ["age", 3], ("age", 3)),
        (Choice(choices=tuple(Metric)), "g-mean", Metric.G_MEAN),
        (WHOLE, "2", 2),
        (WHOLE, 10, 10),
        (WHOLE, "auto", None),
        (WHOLE, "all", "all"),
        (SHARE, "1e-3", 0.001),
        (SHARE, "1", 1.0),
        (ClassCounts(), ["<=50K=70", "b=0"], {"<=50K": 70, "b": 0}),
        (ClassCounts(), {1: 70}, {1: 70}),
    ],
)
def test_a_valid_value_is_converted(value_type, given, expected):
    converted = value_type.convert("--flag", given)
    assert (converted, type(converted)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("value_type", "given", "message"),
    [
        (Choice(choices=("a", "b")), "c", "'a' or 'b', not 'c'"),
        (WHOLE, "1", "at least 2, not 1"),
        (WHOLE, 11, "The limit is 10"),
        (WHOLE, 2.5, "a whole number"),
        (WHOLE, "many", "a whole number or auto or all, not 'many'"),
        (SHARE, 0, "above 0"),
        (SHARE, "nan", "not nan"),
        (SHARE, "auto", "a number, not 'auto'"),
        (ClassCounts(), ["70"], "CLASS=N"),
        (ClassCounts(), ["a=-1"], "CLASS=N"),
        (ClassCounts(), ["a=" + "9" * 13], "the limit"),
        (ClassCounts(), {"a": 1.5}, "a whole number"),
    ],
)
def test_an_invalid_value_is_refused_with_its_flag(value_type, given, message):
    with pytest.raises(UsageError, match=f"^--flag .*{message}"):
        value_type.convert("--flag", given)


@pytest.mark.parametrize(
    ("value_type", "value", "words"),
    [
        (Switch(), True, ["--flag"]),
        (Switch(), False, []),
        (OnOff(), True, ["--flag"]),
        (OnOff(), False, ["--no-flag"]),
        (WHOLE, None, ["--flag", "auto"]),
        (Repeated(), ("a b", 3), ["--flag", "a b", "--flag", "3"]),
        (ClassCounts(), {"<=50K": 70}, ["--flag", "<=50K=70"]),
    ],
)
def test_a_value_is_written_as_its_flags(value_type, value, words):
    assert value_type.as_arguments("--flag", value) == words
