"""The command of each method, such as `kmeans-smote`: plan the new rows, write, and report."""

from contextlib import nullcontext
from dataclasses import replace

from cksmote_cli import api
from cksmote_cli.cli import streams
from cksmote_cli.cli.job import start_job
from cksmote_cli.cli.printing import print_report, print_warnings
from cksmote_cli.cli.report_files import ReportFiles
from cksmote_cli.cli.request import Request
from cksmote_cli.cli.run_record import run_record
from cksmote_cli.errors import UsageError
from cksmote_cli.evaluation.tuning import choose_plan
from cksmote_cli.options.files import WriteOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.options.scoring import TuneOptions
from cksmote_cli.pipeline.write.destinations import Destinations
from cksmote_cli.pipeline.write.disk_space import check_disk_space
from cksmote_cli.pipeline.write.tables import new_rows_in_input_types, write_tables
from cksmote_cli.report.build import balance_report, with_repeats


def run_balance(
    request: Request, options: MethodOptions, writing: WriteOptions, tuning: TuneOptions
) -> None:
    with start_job(request) as job:
        destinations = Destinations.claim(job.outputs, writing, request.settings)
        files = ReportFiles.claim(job.outputs, request.running)
        dataset = job.open_dataset()
        destinations.check(dataset, request.settings)

        prepared = api.prepare(dataset, request.settings, test_size=writing.test_size)
        chosen = choose_plan(prepared, options, tuning)
        plan = chosen.plan
        check_disk_space(plan, destinations)
        new_rows = new_rows_in_input_types(plan, destinations)
        report = balance_report(
            plan,
            output_name=destinations.main_name,
            grouping=chosen.grouping,
            tuned_flags=chosen.tuned_flags,
            in_full=files.need_full_report,
            new_rows=new_rows,
        )

        # Both checks come before a pipe gets any row.
        job.check_strict(report.warnings)
        is_table_on_stderr = any(
            streams.is_standard_error(output.descriptor) for output in destinations.outputs
        )
        if is_table_on_stderr and report.warnings:
            raise UsageError(
                "Standard error goes to the same place as the table, so this warning would land "
                f"in it. Use -o FILE, or drop 2>&1.\n{report.warnings[0]}"
            )

        files.plot_new_rows([plan], report)
        report = with_repeats(report, write_tables(plan, destinations, new_rows))
        run = run_record(options.command, request, dataset.table, report.table.label)
        files.write_report(replace(report, run=run))
        job.commit()

    if is_table_on_stderr:
        return
    # With -o the work is done and in place, whether or not anyone is left to hear of it.
    with nullcontext() if writing.output in (None, "-") else streams.ignoring_failure():
        if request.running.quiet:
            print_warnings(report)
        else:
            print_report(report, stderr=True)
