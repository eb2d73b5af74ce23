"""`kmeans-smote` and `ck-smote`."""

from contextlib import nullcontext
from dataclasses import asdict, replace

from cksmote_cli.cli import streams
from cksmote_cli.cli.job import job_for, print_report, print_warnings
from cksmote_cli.cli.options import RunFlags, TableFlags
from cksmote_cli.errors import UsageError
from cksmote_cli.pipeline.balance import Destinations, plan_balance, write_balance
from cksmote_cli.pipeline.disk_space import check_disk_space
from cksmote_cli.pipeline.growth_limits import check_new_cells, check_scorable
from cksmote_cli.settings import MethodOptions, Settings, Trial, WriteOptions


def run_balance(
    table: TableFlags,
    settings: Settings,
    method: MethodOptions,
    writing: WriteOptions,
    trial: Trial | None,
    flags: RunFlags,
) -> None:
    with job_for(table, flags) as job:
        destinations = Destinations.claim(job.outputs, writing)
        dataset = job.open()
        destinations.check(dataset)
        plan = plan_balance(dataset, method, settings, writing.test_size)
        check_disk_space(dataset, plan, destinations)
        check_new_cells(plan)
        if trial:
            check_scorable(dataset, settings)
            from cksmote_cli.evaluation.tuning import tune

            plan = tune(dataset, plan, settings, trial)
        job.check_warnings(plan.warnings)  # before a pipe gets any row
        is_table_on_stderr = _shares_standard_error(destinations)
        if is_table_on_stderr and plan.warnings:
            raise UsageError(
                "Standard error goes to the same place as the table, so this warning would land "
                f"in it. Use -o FILE, or drop 2>&1.\n{plan.warnings[0]}"
            )
        job.draw_plans([plan])
        report = write_balance(dataset, plan, settings, destinations)
        if trial:
            chosen = {
                name: "auto" if value is None else value
                for name, value in asdict(plan.options).items()
            }
            report = replace(
                report,
                tuned=" ".join(
                    f"--{name.replace('_', '-')} {value}" for name, value in chosen.items()
                ),
            )
        job.commit(report)
    if is_table_on_stderr:
        return
    # With -o the work is done and in place, whether or not anyone is left to hear of it.
    with nullcontext() if writing.output == "-" else streams.ignoring_failure():
        if flags.quiet:
            print_warnings(report)
        else:
            print_report(report, stderr=True)


def _shares_standard_error(destinations: Destinations) -> bool:
    targets = filter(None, (destinations.main, destinations.test, destinations.provenance))
    return any(streams.is_standard_error(target.output.descriptor) for target in targets)
