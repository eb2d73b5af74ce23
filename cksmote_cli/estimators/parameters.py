"""Turn a sampler's parameters into the pipeline's settings, or raise `UsageError`.

The options check their own ranges. This checks what only Python can pass, such as a wrong type.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from cksmote_cli.errors import UsageError
from cksmote_cli.execution.executor import available_cpus
from cksmote_cli.frames.inputs import Inputs
from cksmote_cli.options.declaration import Option
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.roles import ROLE_OPTIONS
from cksmote_cli.options.settings import Settings
from cksmote_cli.options.value_types import Choice, Number, OnOff, Switch
from cksmote_cli.pipeline.shrink import kept_sizes
from cksmote_cli.report.python_words import PythonWords

# A seed that is drawn from a random state is below this.
_SEED_LIMIT = 2**31
# imbalanced-learn's words for growing every class to the size of the largest.
_GROW_ALL = ("auto", "all", "not majority")
_GROW_SOME = ("minority", "not minority")
# Options that a sampler takes in another way.
_OTHER_NAMES = {
    "--seed": "random_state",
    "--jobs": "n_jobs",
    "--label": "y",
    "--all-real": "ratio as a number",
    "--weight-column": "weights=True",
}


def settings_of(parameters: Mapping[str, Any], inputs: Inputs, y: Any) -> Settings:
    """Return the settings for a table whose last column is the label."""
    values = _checked(parameters, Settings.declared())
    for name in ROLE_OPTIONS.values():
        values[name] = _column_positions(name, values[name], inputs.X.names)
    values["rules"] = _as_list("rules", values["rules"])
    if not all(isinstance(rule, str) for rule in values["rules"]):
        raise _wrong_type("rules", "a list of strings", parameters["rules"])
    if not _is_bool(parameters["weights"]):
        raise _wrong_type("weights", "True or False", parameters["weights"])
    values["weight_column"] = "weight" if parameters["weights"] else None
    values |= _sizes(parameters, inputs, y)
    values["counts"] = _counts_by_name(values["counts"], inputs)
    values["seed"] = _seed(parameters["random_state"])
    values.update(label=len(inputs.X.names), exact_labels=True)
    return replace(Settings.from_values(values), labels_as_given=True)


def method_options_of(parameters: Mapping[str, Any], method: type[MethodOptions]) -> MethodOptions:
    return method.from_values(_checked(parameters, method.declared()))


def n_threads_of(n_jobs: Any) -> int:
    """Return the number of threads. As in joblib, -1 is every CPU and -2 all but one."""
    if n_jobs is None:
        return available_cpus()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise _wrong_type("n_jobs", "None or a whole number other than 0", n_jobs)
    return int(n_jobs) if int(n_jobs) > 0 else max(available_cpus() + 1 + int(n_jobs), 1)


def python_words(parameters: Mapping[str, Any], method: type[MethodOptions]) -> PythonWords:
    """Return what puts a sampler's parameters in the place of the flags that a message names."""
    names = dict(_OTHER_NAMES)
    for option in [*Settings.declared(), *method.declared()]:
        if option.name in parameters:
            is_switch = isinstance(option.value_type, Switch)
            names[option.flag] = f"{option.name}=True" if is_switch else option.name
            if isinstance(option.value_type, OnOff):
                names[OnOff.off_flag(option.flag)] = f"{option.name}=False"
    return PythonWords(names)


def _checked(parameters: Mapping[str, Any], options: list[Option]) -> dict[str, Any]:
    """Return the parameters that are among `options`, unless one would be misread."""
    values = {each.name: parameters[each.name] for each in options if each.name in parameters}
    for option in options:
        if (value := values.get(option.name)) is None:
            continue
        if isinstance(option.value_type, Switch) and not _is_bool(value):
            raise _wrong_type(option.name, "True or False", value)
        if isinstance(option.value_type, Number) and _is_bool(value):
            raise _wrong_type(option.name, "a number", value)
        if isinstance(option.value_type, Choice) and not isinstance(value, str):
            raise _wrong_type(option.name, "a string", value)
    return values


def _sizes(parameters: Mapping[str, Any], inputs: Inputs, y: Any) -> dict[str, Any]:
    """Return the `ratio` or `counts` that imbalanced-learn's `sampling_strategy` stands for."""
    strategy = parameters["sampling_strategy"]
    if isinstance(strategy, str) and strategy == "auto":
        return {}
    if parameters["ratio"] is not None or parameters["counts"] is not None:
        raise UsageError("sampling_strategy stands for ratio and counts. Give one or the other.")
    if callable(strategy):
        return {"counts": strategy(y)}
    if isinstance(strategy, Mapping):
        return {"counts": strategy}
    if isinstance(strategy, Real) and not _is_bool(strategy) and 0 < float(strategy) <= 1:
        return {"ratio": strategy}
    if not isinstance(strategy, str) or strategy not in (*_GROW_ALL, *_GROW_SOME):
        words = ", ".join(map(repr, (*_GROW_ALL, *_GROW_SOME)))
        allowed = f"a ratio above 0 and up to 1, a dict, a function or one of {words}"
        raise _wrong_type("sampling_strategy", allowed, strategy)
    sizes = inputs.class_sizes()
    if strategy in _GROW_ALL or not sizes:
        return {}
    smallest = min(sizes, key=sizes.__getitem__)
    growing = [smallest] if strategy == "minority" else sizes.keys() - {smallest}
    shrink = Settings.from_values({"shrink": parameters["shrink"]}).shrink
    (largest,) = kept_sizes(np.array([max(sizes.values())]), shrink).tolist()
    return {"counts": dict.fromkeys(growing, largest)}


def _counts_by_name(counts: Any, inputs: Inputs) -> dict[str, Any]:
    if counts is None:
        return {}
    if not isinstance(counts, Mapping | pd.Series):
        raise _wrong_type("counts", "a dict from class to size", counts)
    return {inputs.class_names.get(label, str(label)): count for label, count in counts.items()}


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(_SEED_LIMIT))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(_SEED_LIMIT))
    raise _wrong_type("random_state", "a whole number, a random state or None", random_state)


def _column_positions(parameter: str, given: Any, names: list[Any]) -> list[int]:
    """Return the positions of columns that are given by name, by position or as a mask."""
    wanted = _as_list(parameter, given)
    if wanted and all(map(_is_bool, wanted)):
        if len(wanted) != len(names):
            raise UsageError(
                f"{parameter} is a mask of {len(wanted):,} columns, and X has {len(names):,}."
            )
        return [position for position, is_wanted in enumerate(wanted) if is_wanted]
    positions = []
    for name in wanted:
        if isinstance(name, Hashable) and name in names:
            positions.append(names.index(name))
        elif isinstance(name, Integral) and 0 <= int(name) < len(names):
            positions.append(int(name))
        else:
            raise UsageError(f"{parameter}: X has no column {name!r}.")
    return positions


def _as_list(parameter: str, given: Any) -> list[Any]:
    if given is None:
        return []
    if np.isscalar(given):
        return [given]
    if not isinstance(given, Iterable):
        raise _wrong_type(parameter, "a list", given)
    return list(given)


def _is_bool(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _wrong_type(parameter: str, allowed: str, value: Any) -> UsageError:
    return UsageError(f"{parameter} must be {allowed}, not {value!r}.")
