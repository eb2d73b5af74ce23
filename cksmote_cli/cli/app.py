"""The commands and their help."""

import gc
import sys
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from cksmote_cli import __version__, memory_cap
from cksmote_cli.cli import process, streams
from cksmote_cli.cli.groups import with_groups
from cksmote_cli.cli.options import (
    CanopyFlags,
    Json,
    KMeansFlags,
    RunFlags,
    TableFlags,
    TrialFlags,
    TuneFlags,
    WriteFlags,
)
from cksmote_cli.errors import UsageError
from cksmote_cli.settings import MethodOptions

app = typer.Typer(
    name="cksmote",
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    epilog="Start with: cksmote inspect churn.csv",
)


def _print_version(asked: bool) -> None:
    if asked:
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


def _check_memory(flags: RunFlags, *, trains_models: bool) -> None:
    """Call before the numeric libraries are imported: short of memory, they hang or abort."""
    uses_extras = flags.plot is not None or flags.scheduler is not None
    memory_cap.check_enough_to_start(loads_more=trains_models or uses_extras)


def _balance(
    table: TableFlags, method: MethodOptions, write: WriteFlags, tuning: TuneFlags, flags: RunFlags
) -> None:
    settings, writing = table.settings(write.group, write.no_group), write.options()
    if write.output is None and sys.stdout.isatty():
        raise UsageError("Name the output with -o FILE, or redirect standard output.")
    if write.group is not None and write.test_size is None and not tuning.tune:
        raise UsageError("--group only matters to a split. Add --test-size or --tune, or drop it.")
    if not tuning.tune and tuning != TuneFlags():
        raise UsageError("--classifier and --metric only matter to --tune. Add it, or drop them.")
    _check_memory(flags, trains_models=tuning.tune)
    from cksmote_cli.cli.balance import run_balance

    run_balance(table, settings, method, writing, tuning.trial(), flags)


@app.command(
    "kmeans-smote", epilog="Example: cksmote kmeans-smote churn.csv -l Churn -o balanced.csv"
)
@with_groups
def kmeans_smote(
    table: TableFlags, method: KMeansFlags, write: WriteFlags, tuning: TuneFlags, flags: RunFlags
) -> None:
    """Add rows between neighbours, in clusters where the class is at home.

    The original rows come first, untouched. The report goes to standard error.
    """
    _balance(table, method.options(), write, tuning, flags)


@app.command(
    "ck-smote",
    epilog="Example: zcat events.csv.gz | cksmote ck-smote - -l fraud --ratio 0.25 -q > out.csv",
)
@with_groups
def ck_smote(
    table: TableFlags, method: CanopyFlags, write: WriteFlags, tuning: TuneFlags, flags: RunFlags
) -> None:
    """Add rows between each row and the centre of its cluster.

    The original rows come first, untouched. The report goes to standard error.
    """
    _balance(table, method.options(), write, tuning, flags)


@app.command(epilog="Example: cksmote inspect churn.csv -l Churn")
@with_groups
def inspect(
    table: TableFlags, kmeans: KMeansFlags, canopy: CanopyFlags, flags: RunFlags, json: Json = False
) -> None:
    """Describe a table and what each method would do. Writes no table."""
    settings, methods = table.settings(), (kmeans.options(), canopy.options())
    _check_memory(flags, trains_models=False)
    from cksmote_cli.cli.job import job_for, print_result
    from cksmote_cli.pipeline.inspection import inspect_table

    with job_for(table, flags) as job:
        dataset = job.open()
        suggest = partial(table.suggest, dataset.table.untyped)
        report, plans = inspect_table(dataset, list(methods), settings, suggest)
        job.draw_plans(plans)
        job.commit(report)
    print_result(report, flags, as_json=json)


@app.command(epilog="Example: cksmote evaluate churn.csv -l Churn --plot scores.png")
@with_groups
def evaluate(
    table: TableFlags,
    trial: TrialFlags,
    kmeans: KMeansFlags,
    canopy: CanopyFlags,
    flags: RunFlags,
    json: Json = False,
) -> None:
    """Find out whether balancing trains a better model on this table.

    Cross-validates both methods, plain SMOTE, no resampling and a tuned decision threshold.
    """
    settings = table.settings(trial.group, trial.no_group)
    methods = (kmeans.options(), canopy.options())
    scoring = trial.trial()
    _check_memory(flags, trains_models=True)
    from cksmote_cli.cli.job import job_for, print_result
    from cksmote_cli.evaluation import compare
    from cksmote_cli.pipeline.growth_limits import check_scorable

    with job_for(table, flags) as job:
        dataset = job.open()
        check_scorable(dataset, settings)
        # The group was no feature here, so it is none in the suggested command.
        as_scored = (
            replace(table, carry=[*(table.carry or []), trial.group]) if trial.group else table
        )
        suggest = partial(as_scored.suggest, dataset.table.untyped)
        report = compare.evaluate(dataset, methods, settings, scoring, suggest)

        def picture(suffix: str) -> bytes:
            from cksmote_cli.report.plots import draw_scores

            return draw_scores(report, suffix)

        job.draw(picture)
        job.commit(report)
    print_result(report, flags, as_json=json)


def run(arguments: list[str]) -> int:
    """Run a command line and give its exit code."""
    return process.exit_code_of(
        lambda: app(arguments or ["--help"], prog_name="cksmote", standalone_mode=False), arguments
    )


def main() -> None:
    process.prepare()
    code = run(sys.argv[1:])
    streams.finish()
    gc.freeze()  # spares the interpreter a last search for garbage
    sys.exit(code)
