"""`kmeans-smote` and `ck-smote`."""

from dataclasses import asdict, replace

from cksmote_cli.cli.job import job_for, print_report, print_warnings
from cksmote_cli.cli.options import RunFlags, TableFlags
from cksmote_cli.pipeline.balance import Destinations, plan_balance, write_balance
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
        if trial:
            from cksmote_cli.evaluation.tuning import tune

            plan = tune(dataset, plan, settings, trial)
        job.check_warnings(plan.warnings)  # before a pipe gets any row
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
    if flags.quiet:
        print_warnings(report)
    else:
        print_report(report, stderr=True)
