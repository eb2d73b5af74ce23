"""Turn declared options into the flags of a Typer command."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from cksmote_cli.options.declaration import Option, Options, Panel
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.value_types import OnOff, Repeated, Switch

INPUTS_HELP = (
    "CSV, Parquet, ARFF or KEEL: files, a zip, a folder, a URI such as s3://, or - for standard "
    "input."
)
# A method's own section of the help comes after this one.
_PANEL_BEFORE_METHODS = Panel.READING

# Takes the inputs, and what was typed for each option, which is None if nothing was.
Command = Callable[[list[str], Mapping[str, Any]], None]


class _PlainHelp:
    """Keeps Python's types, such as `<list[str]>` and `<bool>`, out of the help."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            metavar = parameter.metavar if parameter.param_type_name == "option" else None
            parameter.display_type_rich = lambda ctx, metavar=metavar: metavar
        return parameters


class PlainCommand(_PlainHelp, TyperCommand):
    pass


class PlainGroup(_PlainHelp, TyperGroup):
    pass


def with_flags(command: Command, groups: Sequence[type[Options]]) -> Callable[..., None]:
    """Return a function whose signature shows Typer the inputs and the options of `groups`."""

    def typer_command(inputs: list[str], **values: Any) -> None:
        command(inputs, values)

    # Methods that have an option of the same name share its flag.
    by_name: dict[str, tuple[Option, type[Options]]] = {}
    for group in groups:
        for option in group.declared():
            by_name.setdefault(option.name, (option, group))
    options = sorted(by_name.values(), key=lambda pair: _place_in_help(pair[0]))
    inputs = typer.Argument(metavar="INPUT", show_default=False, help=INPUTS_HELP)
    parameters = [
        inspect.Parameter(
            "inputs", inspect.Parameter.KEYWORD_ONLY, annotation=Annotated[list[str], inputs]
        ),
        *(_parameter(option, group) for option, group in options),
    ]
    typer_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    typer_command.__annotations__ = {each.name: each.annotation for each in parameters}
    return typer_command


def _place_in_help(option: Option) -> tuple[int, bool]:
    return list(Panel).index(option.panel or _PANEL_BEFORE_METHODS), option.panel is None


def _parameter(option: Option, group: type[Options]) -> inspect.Parameter:
    """Values stay text here. The option's own type converts them, with our own messages."""
    flag, kind = option.flag, option.value_type
    python_type: Any = str | None
    if isinstance(kind, Switch):
        python_type = bool | None
    elif isinstance(kind, Repeated):
        python_type = list[str] | None
    if isinstance(kind, OnOff):
        flag = f"{flag}/{kind.off_flag(flag)}"
    declaration = typer.Option(
        *filter(None, (flag, option.short_flag)),
        help=option.help,
        metavar=kind.metavar,
        rich_help_panel=group.title if issubclass(group, MethodOptions) else option.panel,
        show_default=False,
    )
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[python_type, declaration],
    )
