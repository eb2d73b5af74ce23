"""The `inspect` command."""

from dataclasses import replace

from cksmote_cli.cli.job import start_job
from cksmote_cli.cli.printing import print_result
from cksmote_cli.cli.report_files import ReportFiles
from cksmote_cli.cli.request import Request
from cksmote_cli.cli.run_record import run_record
from cksmote_cli.cli.save_config import config_text
from cksmote_cli.errors import UsageError
from cksmote_cli.options.files import PrintOptions, SaveOptions, WriteOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.report.inspection import inspect_table


def run_inspect(
    request: Request, methods: list[MethodOptions], printing: PrintOptions, saving: SaveOptions
) -> None:
    with start_job(request) as job:
        files = ReportFiles.claim(job.outputs, request.running)
        config = job.outputs.claim(saving.save_config) if saving.save_config else None
        dataset = job.open_dataset()
        inspection = inspect_table(
            dataset,
            methods,
            request.settings,
            job.next_command(dataset),
            test_size=WriteOptions.from_values(request.values).test_size,
            in_full=printing.json or files.need_full_report,
        )
        run = run_record("inspect", request, dataset.table, inspection.report.table.label)
        report = replace(inspection.report, run=run)
        job.check_strict(report.warnings)
        files.plot_new_rows(inspection.plans, report)
        files.write_report(report)
        if config is not None:
            if not inspection.plans:
                raise UsageError("--save-config needs a --label, and a method that would not fail.")
            with config.open() as stream:
                stream.write(config_text(request, inspection.plans[0].prepared).encode())
        job.commit()
    print_result(report, as_json=printing.json, is_also_in_a_file=bool(files.reports))
