"""Options are declared once, as fields of dataclasses that commands take as parameters."""

import inspect
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and hand `command` the dataclasses."""
    groups: dict[str, Any] = {}
    flat = []
    for parameter in inspect.signature(command).parameters.values():
        if not is_dataclass(parameter.annotation):
            flat.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        groups[parameter.name] = parameter.annotation
        for field in fields(parameter.annotation):
            default = parameter.empty if field.default is MISSING else field.default
            flat.append(
                inspect.Parameter(
                    field.name, parameter.KEYWORD_ONLY, default=default, annotation=field.type
                )
            )

    @wraps(command)
    def grouped(**given: Any) -> None:
        built = {
            name: group(*(given.pop(f.name) for f in fields(group)))
            for name, group in groups.items()
        }
        command(**built, **given)

    grouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped


def as_arguments(group: Any, *, without: tuple[str, ...] = ()) -> list[str]:
    """The flags that give the fields of `group` their values."""
    words = []
    for field in fields(group):
        value, flag = getattr(group, field.name), field.name.replace("_", "-")
        if value is None or value == field.default or field.name in without:
            continue
        if isinstance(value, bool):
            words.append(f"--{'' if value else 'no-'}{flag}")
        else:
            for each in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", str(each)]
    return words
