"""The `inspect` command."""

from cksmote_cli.cli.job import start_job
from cksmote_cli.cli.printing import print_result
from cksmote_cli.cli.report_files import ReportFiles
from cksmote_cli.cli.request import Request
from cksmote_cli.options.files import PrintOptions
from cksmote_cli.options.methods import MethodOptions
from cksmote_cli.report.inspection import inspect_table


def run_inspect(request: Request, methods: list[MethodOptions], printing: PrintOptions) -> None:
    with start_job(request) as job:
        files = ReportFiles.claim(job.outputs, request.running)
        dataset = job.open_dataset()
        inspection = inspect_table(dataset, methods, request.settings, job.next_command(dataset))
        job.check_strict(inspection.report.warnings)
        files.plot_new_rows(inspection.plans)
        files.write_report(inspection.report)
        job.commit()
    print_result(inspection.report, as_json=printing.json, is_also_in_a_file=bool(files.reports))
