"""The commands and their help. Each checks its options, and only then imports its work."""

import gc
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any

import typer

from cksmote_cli import __version__
from cksmote_cli.cli import process, streams
from cksmote_cli.cli.flags import PlainCommand, PlainGroup, with_flags
from cksmote_cli.cli.request import COMMON_OPTIONS, CONFIG_OPTIONS, Groups, Request
from cksmote_cli.core.registry import METHODS
from cksmote_cli.errors import UsageError
from cksmote_cli.options.files import ConfigOptions, PrintOptions, SaveOptions, WriteOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions, TuneOptions
from cksmote_cli.options.value_types import AUTO

app = typer.Typer(
    name="cksmote",
    cls=PlainGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    epilog="Start with: cksmote inspect churn.csv",
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"cksmote {__version__}")
        raise typer.Exit


@app.callback()
def cksmote(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Balance the classes of a CSV or Parquet table by adding rows to the small ones."""


def _balance(method: type[MethodOptions], request: Request) -> None:
    options, writing = method.from_values(request.values), WriteOptions.from_values(request.values)
    writing.check_writable()
    tuning = TuneOptions.from_values(request.values)
    trains_models = tuning.tune or request.settings.ratio == AUTO
    if not trains_models:
        _check_none_typed_in_vain(request, is_split=writing.test_size is not None)
    if writing.output is None and sys.stdout.isatty():
        raise UsageError("Name the output with -o FILE, or redirect standard output.")
    request.check_memory(trains_models=trains_models)
    from cksmote_cli.cli.balance import run_balance

    run_balance(request, options, writing, tuning)


def _check_none_typed_in_vain(request: Request, *, is_split: bool) -> None:
    """Refuse a flag that would do nothing. A config file may have it for another command."""
    TuneOptions.from_values(request.typed).check_needed(request.settings)
    for name in ("group", "time"):
        if request.typed[name] is not None and not is_split:
            raise UsageError(
                f"--{name} only matters to a split. Add --test-size or --tune, or leave it out."
            )


def _inspect(request: Request) -> None:
    values = request.values
    methods = [method.from_values(values) for method in METHODS]
    for group in (WriteOptions, CrossValidationOptions):
        group.from_values(values)  # a wrong value would fail the next command, so it fails now
    printing, saving = PrintOptions.from_values(values), SaveOptions.from_values(values)
    request.check_memory(trains_models=False)
    from cksmote_cli.cli.inspect import run_inspect

    run_inspect(request, methods, printing, saving)


def _evaluate(request: Request) -> None:
    values = request.values
    methods = [method.from_values(values) for method in METHODS]
    cross_validation = CrossValidationOptions.from_values(values)
    request.check_memory(trains_models=True)
    from cksmote_cli.cli.evaluate import run_evaluate

    run_evaluate(request, methods, cross_validation, PrintOptions.from_values(values))


def _add_command(
    name: str,
    command: Callable[[Request], None],
    groups: Groups,
    *,
    help: str,
    example: str,
    writes_tables: bool = False,
) -> None:
    def with_config(inputs: list[str], typed: Mapping[str, Any]) -> None:
        request = Request.of(inputs, typed, groups, writes_tables=writes_tables)
        with process.hiding_secrets_of(request.config.texts):
            command(request)

    register = app.command(name, cls=PlainCommand, help=help, epilog=f"Example: {example}")
    register(with_flags(with_config, groups))


def _add_commands() -> None:
    for method in METHODS:
        _add_command(
            method.command,
            partial(_balance, method),
            [*COMMON_OPTIONS, method, WriteOptions, TuneOptions],
            help=f"{method.summary}\n\n"
            "The original rows come first, untouched. The report goes to standard error.",
            example=method.example,
            writes_tables=True,
        )
    _add_command(
        "inspect",
        _inspect,
        [*CONFIG_OPTIONS, ConfigOptions, SaveOptions],
        help="Describe a table and what each method would do with it.\n\n"
        "It takes the options of every other command, and can save them for --config. "
        "It writes no table and trains no model.",
        example="cksmote inspect churn.csv -l Churn --save-config churn.toml",
    )
    _add_command(
        "evaluate",
        _evaluate,
        [*COMMON_OPTIONS, *METHODS, CrossValidationOptions, PrintOptions],
        help="Find out whether adding rows gives a better model on this table.\n\n"
        "Trains a model in several ways, scores each on rows that it has not seen, and says what "
        "to do next. It compares both methods with leaving the table alone, moving the decision "
        "threshold, class weights, duplicating rows and plain SMOTE.",
        example="cksmote evaluate churn.csv -l Churn --plot scores.png",
    )


_add_commands()


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit code."""
    return process.exit_code_of(
        lambda: app(arguments or ["--help"], prog_name="cksmote", standalone_mode=False), arguments
    )


def main() -> None:
    process.prepare()
    code = run(sys.argv[1:])
    streams.finish()
    gc.freeze()  # spares the interpreter a last search for garbage
    sys.exit(code)
