"""The commands and their help. Each checks its options, and only then imports its work."""

import gc
import sys
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

import typer

from cksmote_cli import __version__
from cksmote_cli.cli import process, streams
from cksmote_cli.cli.flags import with_flags
from cksmote_cli.cli.request import COMMON_OPTIONS, Request
from cksmote_cli.core.registry import METHODS
from cksmote_cli.errors import UsageError
from cksmote_cli.options.files import PrintOptions, WriteOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import CrossValidationOptions, TuneOptions

app = typer.Typer(
    name="cksmote",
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


def _balance(method: type[MethodOptions], inputs: list[str], values: Mapping[str, Any]) -> None:
    request, options = Request.from_values(inputs, values), method.from_values(values)
    writing, tuning = WriteOptions.from_values(values), TuneOptions.from_values(values)
    if writing.output is None and sys.stdout.isatty():
        raise UsageError("Name the output with -o FILE, or redirect standard output.")
    if writing.test_size is None and not tuning.tune:
        for name in ("group", "time"):
            if values[name] is not None:
                raise UsageError(
                    f"--{name} only matters to a split. Add --test-size or --tune, or leave it out."
                )
    request.check_memory(trains_models=tuning.tune)
    from cksmote_cli.cli.balance import run_balance

    run_balance(request, options, writing, tuning)


def _inspect(inputs: list[str], values: Mapping[str, Any]) -> None:
    request = Request.from_values(inputs, values)
    methods = [method.from_values(values) for method in METHODS]
    request.check_memory(trains_models=False)
    from cksmote_cli.cli.inspect import run_inspect

    run_inspect(request, methods, PrintOptions.from_values(values))


def _evaluate(inputs: list[str], values: Mapping[str, Any]) -> None:
    request = Request.from_values(inputs, values)
    methods = [method.from_values(values) for method in METHODS]
    cross_validation = CrossValidationOptions.from_values(values)
    request.check_memory(trains_models=True)
    from cksmote_cli.cli.evaluate import run_evaluate

    run_evaluate(request, methods, cross_validation, PrintOptions.from_values(values))


def _add_commands() -> None:
    for method in METHODS:
        app.command(
            method.command,
            help=f"{method.summary}\n\n"
            "The original rows come first, untouched. The report goes to standard error.",
            epilog=f"Example: {method.example}",
        )(
            with_flags(
                partial(_balance, method), [*COMMON_OPTIONS, method, WriteOptions, TuneOptions]
            )
        )
    app.command(
        "inspect",
        help="Describe a table and what each method would do. Writes no table.",
        epilog="Example: cksmote inspect churn.csv -l Churn",
    )(with_flags(_inspect, [*COMMON_OPTIONS, *METHODS, PrintOptions]))
    app.command(
        "evaluate",
        help="Find out whether balancing trains a better model on this table.\n\n"
        "Cross-validates each method, plain SMOTE, no resampling and a tuned decision threshold.",
        epilog="Example: cksmote evaluate churn.csv -l Churn --plot scores.png",
    )(with_flags(_evaluate, [*COMMON_OPTIONS, *METHODS, CrossValidationOptions, PrintOptions]))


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
