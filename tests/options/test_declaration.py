import pytest
import typer
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from cksmote_cli.cli.flags import with_flags
from cksmote_cli.core.registry import METHODS
from cksmote_cli.errors import UsageError
from cksmote_cli.options import value_types as types
from cksmote_cli.options.declaration import as_arguments, given_values
from cksmote_cli.options.files import PrintOptions, ReadOptions, RunOptions, WriteOptions
from cksmote_cli.options.methods import CanopyOptions, KMeansOptions
from cksmote_cli.options.scoring import CrossValidationOptions, TuneOptions
from cksmote_cli.options.settings import Settings

GROUPS = [
    Settings,
    ReadOptions,
    WriteOptions,
    RunOptions,
    PrintOptions,
    CrossValidationOptions,
    TuneOptions,
    *METHODS,
]
WORDS = st.text("ab =-,é", max_size=5)


def valid_values(value_type):
    match value_type:
        case types.OnOff():
            return st.booleans()
        case types.Switch():
            return st.just(True)
        case types.ClassCounts():
            return st.dictionaries(WORDS, st.integers(0, types.MAX_ROWS), min_size=1, max_size=3)
        case types.Repeated():
            return st.lists(WORDS, min_size=1, max_size=3)
        case types.Choice():
            return st.sampled_from(value_type.choices)
        case types.Number(minimum=minimum, maximum=maximum):
            words = [st.just(word) for word in value_type.words]
            if value_type.is_whole:
                return st.one_of(st.integers(minimum, maximum), *words)
            return st.one_of(st.floats(minimum, min(maximum, 10**15)), *words)
    return WORDS


def command_line_parser(group):
    app = typer.Typer(add_completion=False)
    parsed = []
    app.command()(with_flags(lambda _, values: parsed.append(values), [group]))
    command = typer.main.get_command(app)

    def parse(arguments):
        command.main(["in.csv", *arguments], standalone_mode=False)
        return group.from_values(parsed.pop())

    return parse


@pytest.mark.parametrize("group", GROUPS)
def test_options_come_back_from_their_arguments(group):
    parse = command_line_parser(group)
    strategies = {each.name: valid_values(each.value_type) for each in group.declared()}

    @settings(max_examples=25)
    @given(st.fixed_dictionaries({}, optional=strategies))
    def check(values):
        try:
            options = group.from_values(values)
        except UsageError:  # they contradict each other
            reject()
        assert vars(parse(as_arguments(options))) == vars(options)

    check()


def test_defaults_are_written_only_on_request():
    options = CanopyOptions.from_values({"t1": "auto", "t2": "0.5", "of another group": 1})
    assert given_values(options) == {"t2": 0.5}
    assert as_arguments(options) == ["--t2", "0.5"]
    assert as_arguments(options, with_defaults=True) == ["--t1", "auto", "--t2", "0.5"]


def test_zero_is_a_value_and_not_the_default():
    assert as_arguments(KMeansOptions.from_values({"threshold": 0})) == ["--threshold", "0"]


@pytest.mark.parametrize(
    ("group", "values", "message"),
    [
        (CanopyOptions, {"t1": 1, "t2": 1}, "must be above --t2"),
        (Settings, {"group": "patient", "no_group": True}, "contradict"),
        (WriteOptions, {"test_size": 1, "test_output": "t.csv"}, "below 1"),
        (WriteOptions, {"output": ""}, "is empty"),
    ],
)
def test_options_that_contradict_each_other_are_refused(group, values, message):
    with pytest.raises(UsageError, match=message):
        group.from_values(values)
